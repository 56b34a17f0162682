"""The training rows between two steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from preplab.engine.rows import Partition
from preplab.runtime.cache import Cache, key_of
from preplab.steps.operations import FittedOperation
from preplab.steps.row_actions import Removal


@dataclass(frozen=True)
class Stage:
    """The training features after a step, with everything that led to them.

    `beside` has the columns that later steps leave alone, such as the outlier flag. `shapes` and
    `removals` are by step. `key` changes whenever the features do.
    """

    key: str
    cache: Cache
    rows: Partition
    features: pd.DataFrame
    beside: pd.DataFrame
    operations: tuple[FittedOperation, ...] = ()
    removals: tuple[tuple[str, Removal], ...] = ()
    shapes: tuple[tuple[str, tuple[int, int]], ...] = ()

    @property
    def output(self) -> pd.DataFrame:
        """What a model gets."""
        return pd.concat([self.beside, self.features], axis=1)

    def remember[Result](self, what: object, compute: Callable[[], Result]) -> Result:
        """Compute something once for as long as the settings up to here stay the same."""
        return self.cache.get(key_of(self.key, what), compute)

    def recall(self, what: object) -> Any:
        """What `remember` holds, or None."""
        return self.cache.peek(key_of(self.key, what))
