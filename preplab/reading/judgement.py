"""What the judges of numbers and dates take and give."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.reading.cells import CURRENCY, NUMBER_GAPS, to_number
from preplab.reading.options import ColumnOptions, DateOrder, Decimal, Note
from preplab.reading.rows import BLANKS
from preplab.runtime.words import count, listing

NO_STRAYS = pd.Series(dtype="int64")
AMOUNT = rf"{CURRENCY}? ?(-?\d[\d.,]*)"
UNIT = r"(?: ?[^\d]{1,15})?"
LIMIT = re.compile(rf"(?:[<>≤≥~≈]=?|ca\.|approx\.?) ?{AMOUNT}{UNIT}|{AMOUNT} ?\+{UNIT}")
RANGE = re.compile(rf"{AMOUNT} ?(?:[-–~]|to) ?{AMOUNT}{UNIT}")
# Not `12A` or `15056BL`, which are codes.
IN_ANOTHER_UNIT = re.compile(rf"{AMOUNT}(?: [^\d]{{2,15}}|[A-Z°]?[a-z][^\d]{{1,15}})")


@dataclass(frozen=True)
class FileConventions:
    """How to read a column that fits two conventions, and whether that is known or a guess."""

    decimal: Decimal | None = None
    likely_decimal: Decimal = "."
    date_order: DateOrder | None = None
    likely_date_order: DateOrder | None = None


def outweighs(rival: int, trained: int) -> bool:
    """Whether the cells that need another convention are too many for the training file's."""
    return rival > 4 * trained


@dataclass
class Reading:
    """One way to read a column. `bare` numbers need no converter in the script."""

    values: pd.Series
    convert: partial
    notes: list[Note] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
    strays: pd.Series = field(default_factory=lambda: NO_STRAYS)
    bare: bool = False
    is_code: bool = False
    unit: str | None = None
    currencies: tuple[str, ...] = ()
    largest_percentage: float = 0
    latest_year: int | None = None

    def account_for_gaps(self, cells: pd.Series, stated: ColumnOptions) -> None:
        """Sort the cells that became gaps into gap markers and stray values."""
        lost = self.values.isna().to_numpy()
        if lost.sum() == cells.isna().sum():
            return
        counts = cells[lost].dropna().astype("str").str.strip().value_counts()
        known = counts.index.isin([*NUMBER_GAPS, *stated.missing])
        if self.convert.keywords.get("missing"):  # `-200.0` is the marker `-200` too.
            known |= self.convert(counts.index.to_series(), missing=()).notna().to_numpy()
        self.markers, self.strays = [cell for cell in counts.index[known] if cell], counts[~known]
        self.notes += self.stray_notes

    @property
    def stray_notes(self) -> list[Note]:
        strays = f"{count(self.strays.sum(), 'stray value')} ({listing(self.strays.index)})"
        return [Note(f"turned {strays} into gaps", doubt=True)] if len(self.strays) else []

    @property
    def convincing(self) -> bool:
        """Whether the strays are few enough to be slips, not levels or codes."""
        if not len(self.strays):
            return True
        read = self.values.count()
        slips = self.strays[~self._inexact_amounts(read)]
        with_digits = slips[slips.index.str.contains(r"\d")].sum()
        if len(slips) > 20 or with_digits > max(read / 100, read >= 20):
            return False
        many_values = read and self.values.nunique() > 10
        allowed = max(read / (5 if many_values else 20), read >= 3 and self._varied(read))
        return slips.sum() <= allowed

    def _inexact_amounts(self, read: int) -> pd.Series:
        """Which strays are limits, ranges or in another unit, as measurements have them.

        Among a few whole numbers, `3+` and `5-9` are levels instead.
        """
        found = pd.Series(False, self.strays.index)
        if self.values.dtype != "float64" or self.strays.sum() > read:
            return found
        has_fractions = (self.values % 1 > 0).any()
        if self.values.nunique() <= (5 if has_fractions else 20):
            return found
        cells = pd.Series(self.strays.index, self.strays.index, dtype=object)
        ends = cells.str.extract(f"^{RANGE.pattern}$")
        low, high = to_number(ends[0]), to_number(ends[1])
        # `12345-6789` is a postcode and `555-1234` a phone number.
        is_range = (low < high) & low.between(self.values.min() / 2, self.values.max() * 2)
        bounds = cells.str.fullmatch(LIMIT).astype(bool) | is_range
        others = cells.str.fullmatch(IN_ANOTHER_UNIT).astype(bool) & ~bounds
        for kind, most in ((bounds, read / 2), (others, read / 8)):
            if self.strays[kind].sum() <= most:
                found |= kind
        return found

    def _varied(self, read: int) -> bool:
        return self.values.nunique() > read / 2


def spaced(cells: pd.Series, rows: int = 60) -> list[str]:
    """Evenly spaced cells, trimmed and without gap markers: a quick look at a column."""
    text = pa.array(cells)
    look = text.take(np.arange(0, len(text), max(1, len(text) // rows))).drop_null()
    if len(look) < rows / 4:
        look = text.drop_null()
        look = look.take(np.arange(0, len(look), max(1, len(look) // rows)))
    return [cell for cell in map(str.strip, look.to_pylist()) if cell not in BLANKS]
