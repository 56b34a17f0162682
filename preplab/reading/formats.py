"""The formats, behind one interface: a header, and cells as a whole or in blocks."""

import zipfile
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError

from preplab.reading.delimited import SAMPLE_ROWS, Delimited
from preplab.reading.footer import text_rows
from preplab.reading.header import Header
from preplab.reading.loading import from_arrow, under_header
from preplab.reading.options import Note, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.source import (
    Source,
    check_unpacked_size,
    check_width,
    find_packing,
    refusing_damage,
)
from preplab.runtime.errors import PrepError
from preplab.runtime.words import listing, quote


class Workbook:
    """One sheet of an Excel or OpenDocument workbook."""

    summary = {"Format": "workbook"}

    def __init__(self, source: Source, options: ReadOptions, like: Precedent) -> None:
        self.notes: list[Note] = []
        with refusing_damage(CalamineError), pd.ExcelFile(source.path, engine="calamine") as book:
            self.choices = tuple(book.sheet_names)
            if options.sheet is not None and options.sheet not in self.choices:
                raise PrepError(
                    f"The workbook has no sheet {quote(options.sheet)}. It has "
                    f"{listing(self.choices)}."
                )
            self._sheet = pd.DataFrame()
            wanted = options.sheet or like.options.sheet
            for name in [wanted] if wanted in self.choices else self.choices:
                sheet = pd.read_excel(book, name, header=None, dtype="str", na_filter=False)
                if sheet.size >= self._sheet.size:
                    self.sheet, self._sheet = name, sheet
                if min(sheet.shape) > 1 and len(sheet) > 10:
                    break  # The first sheet that is more than a cover.
        check_width(self._sheet.shape[1])
        depth = options.header_row or like.options.header_row or 0
        top = text_rows(self._sheet.head(depth + SAMPLE_ROWS))
        self.header = like.find_header(top, options.header_row)

    def cells(self) -> pd.DataFrame:
        cells = under_header(self._sheet, self.header.skip, self.header.present)
        return cells.mask(cells == "")

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        yield self.cells(), 1.0

    def release(self) -> None:
        """Let go of the cells, since the layout is remembered for longer than they are."""
        self._sheet = pd.DataFrame()


class Parquet:
    """A Parquet file, or some of its row groups."""

    summary = {"Format": "Parquet"}
    choices: tuple[str, ...] = ()
    sheet = None

    def __init__(self, source: Source, whole: bool) -> None:
        self.path = source.path
        self.notes: list[Note] = []
        with refusing_damage(pa.ArrowException, ValueError), pq.ParquetFile(self.path) as file:
            names, self.rows = file.schema_arrow.names, file.metadata.num_rows
            groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
            self.groups = [place for place, group in enumerate(groups) if group.num_rows]
            stored = sum(group.total_byte_size for group in groups)
        check_width(len(names))
        if whole:
            check_unpacked_size(max(stored, self.rows * len(names) * 4))
        self.header = Header(0, True, tuple(names), ())

    def cells(self) -> pd.DataFrame:
        with refusing_damage(pa.ArrowException, ValueError), pq.ParquetFile(self.path) as file:
            return from_arrow(file.read())

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        rows, done = max(1, cells // max(1, self.header.width)), 0
        with refusing_damage(pa.ArrowException, ValueError), pq.ParquetFile(self.path) as file:
            for group in self.groups:
                for batch in file.iter_batches(rows, row_groups=[group]):
                    done += len(batch)
                    yield from_arrow(pa.table(batch)), done / self.rows


Format = Delimited | Workbook | Parquet


def open_format(source: Source, options: ReadOptions, like: Precedent, whole: bool) -> Format:
    """Find out how a file is laid out, reading little of it."""
    found: Format
    with refusing_damage(zipfile.LargeZipFile, UnicodeDecodeError):
        packing = find_packing(source.path, options.sheet)
        if options.sheet is None and like.options.sheet in packing.members:
            packing = find_packing(source.path, like.options.sheet)
        if packing.kind == "parquet":
            return Parquet(source, whole)
        if packing.kind == "workbook":
            found = Workbook(source, options, like)
        else:
            found = Delimited(source, packing, options, like, whole)
    if len(found.choices) > 1 and options.sheet is None:
        others = [name for name in found.choices if name != found.sheet]
        if like.header:  # The rows of a new file must all come back, or be missed aloud.
            left = f"and left out {listing(others)}. State the sheet to read another"
            found.notes.append(Note(f"Read only {quote(found.sheet)}, {left}.", doubt=True))
        else:
            also = f"The file also has {listing(others)}"
            found.notes.append(Note(f"Read {quote(found.sheet)}. {also}."))
    return found


def contents(source: Source) -> tuple[str, tuple[str, ...]]:
    """The kind of file, and its sheets or packed files, without reading a table."""
    with refusing_damage(CalamineError, zipfile.LargeZipFile, UnicodeDecodeError):
        packing = find_packing(source.path, None)
        if packing.kind != "workbook":
            return packing.kind, packing.members
        with pd.ExcelFile(source.path, engine="calamine") as book:
            return packing.kind, tuple(book.sheet_names)
