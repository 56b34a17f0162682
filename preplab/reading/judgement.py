"""What the judges of numbers and dates take and give."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from preplab.reading.cells import NUMBER_GAPS
from preplab.reading.options import ColumnOptions, DateOrder, Decimal, Note
from preplab.runtime.words import count, listing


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
    strays: pd.Series = field(default_factory=lambda: pd.Series(dtype="int64"))
    bare: bool = False
    is_code: bool = False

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
        strays, read = self.strays.sum(), self.values.count()
        if not strays:
            return True
        with_digits = self.strays[self.strays.index.str.contains(r"\d")].sum()
        if len(self.strays) > 20 or with_digits > max(read / 100, read >= 20):
            return False
        many_values = read and self.values.nunique() > 10
        return strays <= max(read / (5 if many_values else 20), read >= 3 and self._varied(read))

    def _varied(self, read: int) -> bool:
        return self.values.nunique() > read / 2


def spaced(cells: pd.Series, rows: int = 60) -> list[str]:
    """Evenly spaced cells, trimmed and without gap markers: a quick look at a column."""
    look = cells.iloc[:: max(1, len(cells) // rows)].dropna()
    if len(look) < rows / 4:
        look = cells.dropna()
        look = look.iloc[:: max(1, len(look) // rows)]
    return [cell for cell in map(str.strip, look.tolist()) if cell not in NUMBER_GAPS]
