"""One scale for a column in which some numbers have a per cent sign and others do not."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from preplab.reading.cells import to_number
from preplab.reading.options import Note, PlainPercent
from preplab.reading.unit_cells import to_unit
from preplab.reading.units import FRACTION

ADVICE = "If that is wrong, say what its plain numbers are in the Columns tab"


@dataclass(frozen=True)
class Reach:
    """The size of the largest number with a per cent sign, and of the largest without."""

    signed: float = 0
    plain: float = 0

    @classmethod
    def of(cls, cells: pd.Series, values: pd.Series) -> Reach:
        sizes = values.abs().fillna(0).to_numpy()
        if cells.dtype == "float64":
            return cls(0, sizes.max(initial=0))
        signed = cells.astype("str").str.contains("%", regex=False).to_numpy()
        return cls(sizes[signed].max(initial=0), sizes[~signed].max(initial=0))

    def __or__(self, other: Reach) -> Reach:
        return Reach(max(self.signed, other.signed), max(self.plain, other.plain))

    @property
    def has_fractions(self) -> bool:
        """Whether the plain numbers are more like the others once multiplied by 100."""
        return 0 < self.plain <= max(1, self.signed / 50) and self.plain < self.signed / 10


def in_per_cent(
    reach: Reach, stated: PlainPercent | None, arguments: dict[str, Any]
) -> tuple[partial, list[Note]]:
    """For a column in which 31% is 31. `arguments` are the converter's others."""
    advice = "" if stated else f". {ADVICE}"
    if stated == "fractions" or (not stated and reach.has_fractions):
        how = "took numbers with no per cent sign as fractions, so 0.31 is 31 as 31% is"
        notes = [Note(how + advice, doubt=not stated)] if reach.plain else []
        return partial(to_unit, unit="%", plain=100, **arguments), notes
    how = "took numbers with no per cent sign as per cent, so 0.5 is 0.5%"
    is_unsure = not stated and reach.plain <= max(1, reach.signed / 10)
    notes = [Note(how + advice if is_unsure else how, is_unsure)] if reach.plain else []
    return partial(to_number, **arguments), notes


def as_trained_without_signs(
    reach: Reach, stated: PlainPercent | None, arguments: dict[str, Any]
) -> tuple[partial, list[Note]]:
    """For per cent signs in a new file, where the training file's numbers had none."""
    advice = "" if stated else f". {ADVICE}"
    were_fractions = 0 < reach.plain <= max(1, reach.signed / 50) and reach.signed > 1
    if stated == "fractions" or (not stated and were_fractions):
        how = "has per cent signs where the training file had fractions, so 31% was read as 0.31"
        return partial(to_unit, unit=FRACTION, **arguments), [Note(how + advice, not stated)]
    how = "has per cent signs where the training file had none, and 31% was read as 31"
    return partial(to_number, **arguments), [Note(how + advice, not stated)]
