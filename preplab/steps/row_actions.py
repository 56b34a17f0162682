"""Actions on the training rows. They run before the Pipeline, and never touch a test row."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from preplab.codegen.printer import Code, Printer
from preplab.steps.inputs import StepInput


@dataclass(frozen=True)
class Removal:
    """Training rows that go, and the code that takes them out of `train`.

    `learner` is the estimator that judged them, if there is one.
    """

    rows: pd.Index
    reason: str
    about: str
    code: Callable[[Printer], Code]
    learner: object = None


@dataclass(frozen=True)
class RowAction:
    find: Callable[[StepInput], Removal]
