"""A workbook's cells, from calamine. This runs in a process of its own, so it imports little."""

import gc
import zipfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, timedelta
from math import nan
from pathlib import Path
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from preplab.portable.sheets import duration_text, per_cent_text
from preplab.reading.cell_formats import ods_formats, xls_per_cent
from preplab.reading.xlsx import Range, RowsByColumn, Xlsx, is_zip

CHUNK_CELLS = 100_000


@dataclass
class Chunk:
    """Rows, cell after cell. Where `numbers` has NaN, the cell is the next of `words`."""

    rows: list[int]
    numbers: array
    words: list[str]


@dataclass
class SheetFacts:
    """It follows a sheet's chunks. These lack the empty rows, and the `left` empty columns."""

    name: str
    left: int
    merged: list[Range]
    per_cent: RowsByColumn
    xlsx: Xlsx | None
    errors: Counter[str] = field(default_factory=Counter)
    has_durations: bool = False


def read_sheets(
    path: Path, first: str | None, only: bool
) -> Iterator[dict[str, bool] | str | Chunk | SheetFacts]:
    """Whether each sheet is visible. Then each one's name, chunks and facts, hidden ones last."""
    gc.disable()  # It would go over millions of cells, again and again.
    try:
        yield from _read_sheets(path, first, only)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise MemoryError from None
        raise


def _read_sheets(
    path: Path, first: str | None, only: bool
) -> Iterator[dict[str, bool] | str | Chunk | SheetFacts]:
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        visible = {
            sheet.name: sheet.visible == SheetVisibleEnum.Visible
            for sheet in book.sheets_metadata
            if sheet.typ != SheetTypeEnum.ChartSheet
        }
        yield visible
        order = sorted(visible, key=lambda name: (name != first, not visible[name]))
        xlsx = Xlsx.open(path)
        for name in [name for name in order if name == first or not only]:
            yield name
            yield from _read_sheet(path, book, name, xlsx)


def _read_sheet(
    path: Path, book: CalamineWorkbook, name: str, xlsx: Xlsx | None
) -> Iterator[Chunk | SheetFacts]:
    sheet, styled, merged = _formatted_sheet(path, book, name, xlsx)
    left = sheet.start[1] if sheet.start else 0
    facts = SheetFacts(name, left, merged, styled, xlsx)
    per_cent = defaultdict(list)
    for column, rows in styled.items():
        for row in rows:
            per_cent[row].append(column - left)
    places, cells = [], []
    for place, values in _filled_rows(sheet):
        for column in per_cent.get(place, ()):
            if 0 <= column < len(values) and type(values[column]) in (int, float):
                values[column] = per_cent_text(str(values[column]))
        places.append(place)
        cells += values
        if len(cells) >= CHUNK_CELLS:
            yield _chunk(places, cells, facts)
            places, cells = [], []
    if cells:
        yield _chunk(places, cells, facts)
    yield facts


def _formatted_sheet(
    path: Path, book: CalamineWorkbook, name: str, xlsx: Xlsx | None
) -> tuple[CalamineSheet, RowsByColumn, list[Range]]:
    """With its cells in per cent and its merged ranges, which each format stores in its own way."""
    if xlsx:
        with ThreadPoolExecutor(1) as pool:
            formats = pool.submit(lambda: (xlsx.per_cent_rows(name), xlsx.merged(name)))
            return book.get_sheet_by_name(name, load_merged_cells=False), *formats.result()
    if is_zip(path) and zipfile.Path(path, "content.xml").exists():
        return book.get_sheet_by_name(name, load_merged_cells=False), *ods_formats(path, name)
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    return sheet, {} if is_zip(path) else xls_per_cent(path, name), sheet.merged_cell_ranges


def _filled_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    empty = [""] * sheet.width
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True) if sheet.start else iter(())
    return ((place, row) for place, row in enumerate(rows) if row != empty)


def _chunk(rows: list[int], cells: Sequence[Any], facts: SheetFacts) -> Chunk:
    numbers = array("d", [cell if type(cell) is float else nan for cell in cells])
    words = [
        cell if type(cell) is str else _text(cell, facts)
        for cell in cells
        if type(cell) is not float or cell != cell
    ]
    return Chunk(rows, numbers, words)


def _text(cell: Any, facts: SheetFacts) -> str:
    """As pandas writes it for the script, except for durations."""
    if isinstance(cell, CellError):
        facts.errors[cell.value] += 1
        return ""
    if isinstance(cell, timedelta):
        facts.has_durations = True
        return duration_text(cell)
    return f"{cell} 00:00:00" if type(cell) is date else str(cell)
