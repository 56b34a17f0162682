"""The script's lines for what pandas leaves out of a sheet: merges, per cent and durations."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from preplab.codegen.printer import Printer
from preplab.export.spellings import CELLS
from preplab.reading.formats import Workbook
from preplab.reading.grid import Layout

PLAIN_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]\d+)?"
LONG_DURATION = r"(?:-\d+|2[4-9]|[3-9]\d|\d{3,}):\d\d:\d\d(?:\.\d+)?"  # Python writes days.
AS_PER_CENT = ".map(per_cent_text, na_action='ignore')"
AS_HOURS = (
    r""".str.replace(r"^-?\d+ days?, .*", """
    "lambda found: duration_text(pd.Timedelta(found[0])), regex=True)"
)


@dataclass(frozen=True)
class SheetMending:
    """`edits` are expressions in CELLS, for whole columns, such as those in `per_cent`.

    The rest goes by the cells' places.
    """

    book: Workbook | None = None
    edits: dict[str, str] = field(default_factory=dict)
    per_cent: Collection[str] = ()
    has_mixed_column: bool = False

    @classmethod
    def of(cls, layout: Layout, cells: Mapping[str, pd.Series]) -> Self:
        """`cells` has the distinct cells of each column that holds more than plain numbers."""
        if not isinstance(book := layout.format, Workbook):
            return cls()
        per_cent = [
            name
            for place, name in enumerate(layout.header.names())
            if place in book.facts.per_cent
            and name in cells
            and cells[name].str.endswith("%").any()
        ]
        is_mixed = any(cells[name].str.fullmatch(PLAIN_NUMBER).any() for name in per_cent)
        edits = {} if is_mixed else dict.fromkeys(per_cent, CELLS + AS_PER_CENT)
        for name in cells if book.facts.has_durations else ():
            if cells[name].str.fullmatch(LONG_DURATION).any():
                edits[name] = edits.get(name, CELLS) + AS_HOURS
        return cls(book, edits, () if is_mixed else per_cent, is_mixed)

    @property
    def needs_places(self) -> bool:
        """Whether the sheet must be read from its first cell, and its columns named afterwards."""
        if not self.book:
            return False
        header = self.book.header
        has_merges = any(last[0] >= header.skip for _, last in self.book.merged)
        has_formatted_names = any(re.search(r"^-?[\d.]+%$|:\d\d:", cell) for cell in header.cells)
        return has_merges or has_formatted_names or self.has_mixed_column

    def lines(self, printer: Printer) -> list[str]:
        """From `table` as the whole sheet, to its rows of data under their names."""
        assert self.book
        book, header, lines = self.book, self.book.header, []
        xlsx, table = book.facts.xlsx, "table"
        if self.has_mixed_column:
            if xlsx:
                styled = f"styled_rows(path, {xlsx.parts[book.sheet]!r}, {xlsx.per_cent})"
            else:
                styled = printer.constant("PER_CENT_ROWS", repr(dict(book.facts.per_cent)))
            lines.append(
                f"for column, rows in {styled}.items():\n"
                f"    table.loc[table.index.isin(rows), column] = table[column]{AS_PER_CENT}"
            )
        if any(last[0] >= header.first_data_row for _, last in book.merged):
            if xlsx:
                sheet = f"get_sheet_by_name({book.sheet!r}, load_merged_cells=True)"
                opening = "with pd.ExcelFile(path, engine='calamine') as file:"
                lines.append(f"{opening}\n    sheet = file.book.{sheet}")
            ranges = (
                "sheet.merged_cell_ranges"
                if xlsx
                else printer.constant("MERGED", repr(book.merged))
            )
            table = f"fill_merged(table, {ranges})"
        names = printer.constant("NAMES", repr(header.names()))
        return [*lines, f"table = {table}.loc[{header.first_data_row}:].set_axis({names}, axis=1)"]
