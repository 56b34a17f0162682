"""Routes: which estimator gets which columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import pandas as pd
from sklearn.compose import make_column_selector
from sklearn.pipeline import Pipeline

from preplab.codegen.printer import Printer
from preplab.fast.moments import Moments
from preplab.portable.picking import except_for

# Dummies and flags are uint8. Every other number column is a measure.
MEASURES = make_column_selector(dtype_include="number", dtype_exclude="uint8")
NUMERIC = make_column_selector(dtype_include="number")
DROP, PASS = "drop", "passthrough"


def measures(table: pd.DataFrame) -> list[str]:
    return MEASURES(table.head(0))


def numeric(table: pd.DataFrame) -> list[str]:
    return NUMERIC(table.head(0))


def picking(selector: Any, without: Sequence[str]) -> Any:
    return partial(except_for, list(without), selector) if without else selector


def steps_of(estimator: Any) -> list[Any]:
    """The estimators that one is made of, in order."""
    if isinstance(estimator, Pipeline):
        return [inner for _, step in estimator.steps for inner in steps_of(step)]
    return [] if estimator == PASS else [estimator]


@dataclass(frozen=True)
class Route:
    """An estimator, or DROP or PASS, and its columns in the order that they have in the table.

    `label` is a word to name them by in the script, and `pick` finds them again at a refit; without
    it they are found by name. A `joint` estimator looks at its columns together, so they cannot be
    split into groups, and if it `mixes` them, every output comes from all. `reason` says why the
    fitted estimator dropped a column. `needs_complete` names an estimator that takes no gaps.
    `evidence` is whatever the step's charts need beyond the estimator, and `moments` are the
    columns' means and products, if the step has worked them out.
    """

    estimator: Any
    columns: list[str]
    label: str
    pick: Any = None
    comment: str = ""
    joint: bool = False
    mixes: bool = False
    reason: Callable[[Any, str], str] | None = None
    needs_complete: str = ""
    evidence: Any = None
    moments: Moments | None = None

    def narrowed(self, columns: list[str]) -> Self:
        """The same treatment for some of the columns."""
        return replace(self, columns=columns)

    def estimator_code(self, printer: Printer) -> list[str]:
        """The source of each estimator."""
        return [printer.code(step) for step in steps_of(self.estimator)]


def leaving_out(reasons: dict[str, str]) -> list[Route]:
    """For columns that are known to be of no use, before anything is fitted."""
    route = Route(DROP, list(reasons), "unused", reason=lambda _, name: reasons[name])
    return [route] if reasons else []
