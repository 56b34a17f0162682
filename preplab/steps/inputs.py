"""What a step may know, and the checks that several steps make of it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from preplab.reading.options import ColumnType
from preplab.reading.source import Source
from preplab.runtime import limits
from preplab.runtime.cache import Cache, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, join, number, quote, size

Task = Literal["classification", "regression"]
MOST_OUTPUT_COLUMNS = 20_000
SQUARABLE = (1e-150, 1e150)
# scikit-learn leaves a column unscaled if what it would divide by is nearly 0.
DIVISIBLE = (1e-14, 1e300)


@dataclass(frozen=True)
class StepInput:
    """The training rows as they reach a step, and the recipe's shared choices.

    `types` has the features as they were read, and `taken` the names that no new column may have.
    `key` changes whenever `table` does. `earlier` has the operations that were fitted before.
    """

    table: pd.DataFrame
    types: Mapping[str, ColumnType]
    taken: frozenset[str]
    y: pd.Series | None
    task: Task | None
    seed: int
    source: Source
    key: str
    cache: Cache
    earlier: tuple[Any, ...] = ()

    def remember[Result](self, what: object, compute: Callable[[], Result]) -> Result:
        return self.cache.get(key_of(self.key, what), compute)

    @property
    def classes(self) -> int:
        return self.y.nunique() if self.y is not None and self.task == "classification" else 0

    def sources(self, kind: ColumnType) -> list[str]:
        """The columns that were read as one type, in the order that they have here."""
        dtypes = self.table.dtypes.items()
        return [name for name, dtype in dtypes if self.types.get(name) == kind and dtype != "uint8"]

    def only(self, names: Iterable[str]) -> Self:
        chosen = list(names)
        return replace(self, table=self.table[chosen], key=key_of(self.key, chosen))

    def with_outputs(self, names: Sequence[str]) -> list[str]:
        """Those of these columns that are here, and the dummies or parts that others became."""
        stems = tuple(f"{name}_" for name in names if name not in self.table)
        return [
            name
            for name in self.table
            if name in names or (name.startswith(stems) and name not in self.types)
        ]

    def need_target(self, what: str) -> Task:
        if self.task is None:
            raise PrepError(f"{what} needs a target. Choose one on the Data page.")
        return self.task

    def need_room(self, widths: Mapping[str, int], itemsize: int, remedy: str) -> None:
        """Refuse an output that is too large, naming the column that is most to blame."""
        total = sum(widths.values())
        needed = len(self.table) * total * itemsize
        if needed > limits.memory_budget() or total > MOST_OUTPUT_COLUMNS:
            widest = max(widths, key=widths.__getitem__)
            raise PrepError(
                f"The result would have {count(total, 'column')} and take {size(needed)}, and "
                f"{quote(widest)} alone gives {widths[widest]:,}. The limits are "
                f"{MOST_OUTPUT_COLUMNS:,} columns and {size(limits.memory_budget())}. {remedy}"
            )


def count_gaps(table: pd.DataFrame) -> dict[str, int]:
    """The gaps in each column that has any."""
    gaps = table.select_dtypes(exclude="uint8").isna()
    return gaps.loc[:, gaps.any()].sum().to_dict()


def need_complete(
    table: pd.DataFrame, what: str, remedy: str = "Fill them on the Impute page."
) -> None:
    if gaps := count_gaps(table):
        worst = sorted(gaps, key=gaps.__getitem__, reverse=True)
        evidence = join(f"{quote(name)} has {count(gaps[name], 'gap')}" for name in worst)
        raise PrepError(f"{what} needs complete rows, but {evidence}. {remedy}")


def need_sizes(table: pd.DataFrame, what: str, sizes: tuple[float, float] = SQUARABLE) -> None:
    """Refuse numbers so large or small that they would overflow or vanish in the arithmetic."""
    for name, column in table.select_dtypes("float64").items():
        values = column.to_numpy()
        largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        if largest > sizes[1] or 0 < largest < sizes[0]:
            raise PrepError(
                f"{what} works with sizes from {sizes[0]:g} to {sizes[1]:g}, and {quote(name)} "
                f"reaches {number(largest)}. If that stands for a gap, name it as a gap marker on "
                "the Data page. Otherwise give the column in other units."
            )
