"""Which sheet of a workbook holds the data."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from preplab.reading.header import find_header
from preplab.reading.sheet import Sheet
from preplab.reading.table_start import DWARFED
from preplab.runtime.errors import PrepError

ABOUT = re.compile(
    r"(?i)read.?me|\b(?:about|cover|contents|intro\w*|info|instructions?|notes?|legende?|lists?"
    r"|look.?ups?|descriptions?|dictionary|code.?book|metadata|glossary|definitions)\b"
)
LOOK_ROWS = 200
FEWEST_ROWS = 11  # Less than this is a cover, if there is anything larger.
PLAINLY_DATA_ROWS = 500


@dataclass(frozen=True)
class Outline:
    """What it takes to compare a sheet with the others."""

    name: str
    visible: bool
    rows: int
    cells: int
    names: frozenset[str]
    words: frozenset[str]

    @classmethod
    def of(cls, sheet: Sheet, visible: bool) -> Self:
        top = sheet.top(LOOK_ROWS)
        try:
            header = find_header(top, None)
            names, below = header.cells, top[header.first_data_row :]
        except PrepError:
            names, below = (), []
        words = frozenset(cell.casefold() for row in below for cell in row[:3])
        folded = frozenset(name.casefold() for name in names if name)
        cells = int(sheet.cells.count().sum())
        return cls(sheet.facts.name, visible, len(sheet.cells), cells, folded, words)

    def share_of(self, wanted: Collection[str]) -> float:
        return sum(name.casefold() in self.names for name in wanted) / max(1, len(wanted))

    def describes(self, other: Outline) -> bool:
        """Whether it lists the other's columns, as a codebook does."""
        return len(self.words & other.names - self.names) > max(1, len(other.names) / 2)

    def settles(self, wanted: Collection[str]) -> bool:
        """Whether the later sheets need not be read."""
        if wanted:
            return self.share_of(wanted) == 1 and self.rows > 1
        is_large = self.rows >= PLAINLY_DATA_ROWS and len(self.names) > 2
        return is_large and self.visible and not ABOUT.search(self.name)


def choose_sheet(outlines: Sequence[Outline], wanted: Collection[str]) -> Outline:
    """The first sheet that no test puts behind another. `wanted` are a recipe's columns."""
    left = list(outlines)
    most = max(outline.share_of(wanted) for outline in outlines)
    tests = [
        lambda sheet: sheet.rows > 1,
        lambda sheet: most <= 0.5 or sheet.share_of(wanted) == most,
        lambda sheet: sheet.visible,
        lambda sheet: not any(map(sheet.describes, outlines)),
        lambda sheet: not ABOUT.search(sheet.name) or sheet.cells > DWARFED * _rest(sheet, left),
    ]
    for test in tests:
        left = list(filter(test, left)) or left
    largest = max(left, key=lambda sheet: sheet.cells)
    return next(sheet for sheet in left if sheet is largest or _holds_its_own(sheet, largest))


def _rest(sheet: Outline, sheets: Sequence[Outline]) -> int:
    return sum(other.cells for other in sheets if other is not sheet)


def _holds_its_own(sheet: Outline, largest: Outline) -> bool:
    """A sheet with the largest one's columns is another part of the same data."""
    if sheet.names == largest.names and sheet.rows >= FEWEST_ROWS:
        return True
    is_table = sheet.rows >= FEWEST_ROWS and sheet.cells > 1.5 * sheet.rows
    return is_table and sheet.cells * DWARFED >= largest.cells
