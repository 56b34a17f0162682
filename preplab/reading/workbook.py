"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any

import pandas as pd

from preplab.portable.rows import fill_merged
from preplab.reading.delimited import SAMPLE_ROWS
from preplab.reading.isolated import stream
from preplab.reading.options import Note, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.sheet import Sheet, receive_sheet
from preplab.reading.sheet_cells import read_sheets
from preplab.reading.sheet_choice import FEWEST_ROWS, Outline, choose_sheet
from preplab.reading.source import Source, check_unpacked_size, reader_memory
from preplab.reading.xlsx import is_zip
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, listing, quote, size


class Workbook:
    """One sheet of a workbook. `merged` are the ranges whose values were copied down."""

    summary = {"Format": "workbook"}

    def __init__(self, source: Source, options: ReadOptions, like: Precedent) -> None:
        self.notes: list[Note] = []
        self.choices: tuple[str, ...]
        sheet, self.choices = source.unpacked or (None, ())
        if not (sheet and like.header and options.sheet in (None, sheet.facts.name)):
            sheet = self._choose(source, options, like)
        if source.is_read_again:
            source.unpacked = sheet, self.choices
        self.sheet, self.facts = sheet.facts.name, sheet.facts
        tall = [(first, last) for first, last in self.facts.merged if last[0] > first[0]]
        self.merged = tall if options.fill_merged and len(sheet.cells) else []
        check_unpacked_size(sheet.merged_bytes(self.merged), file_size=source.size)
        sheet = Sheet(fill_merged(sheet.cells, self.merged), self.facts)
        spans = {first: last[1] for first, last in self.facts.merged if last[1] > first[1]}
        self.spanned_rows = frozenset(row for row, _ in spans)
        depth = options.header_row or like.options.header_row or 0
        self.header = like.find_header(sheet.top(depth + SAMPLE_ROWS), options, spans)
        start = self.header.first_data_row
        self._cells = sheet.cells.loc[start:].set_axis(self.header.names(), axis=1)
        self.empty_rows = max(0, sheet.cells.index[-1] + 1 - start - len(self._cells))
        self.notes += self._cell_notes()

    def _choose(self, source: Source, options: ReadOptions, like: Precedent) -> Sheet:
        first = options.sheet or like.options.sheet
        sheets: dict[str, Sheet] = {}
        outlines: list[Outline] = []
        with closing(_messages(source, first, only=options.sheet is not None)) as messages:
            visible = next(messages)
            self.choices = tuple(visible)
            if options.sheet is not None and options.sheet not in visible:
                raise PrepError(
                    f"The workbook has no sheet {quote(options.sheet)}. It has {listing(visible)}."
                )
            for name in messages:
                has_table = any(outline.rows > 1 for outline in outlines)
                if has_table and not visible[name] and not like.names:
                    break
                try:
                    sheets[name] = _receive(messages, name, source)
                except PrepError as error:
                    if not any(outline.rows >= FEWEST_ROWS for outline in outlines):
                        raise
                    self.notes.append(Note(f"Looked no further than {quote(name)}. {error}", True))
                    break
                if options.sheet or len(visible) == 1:
                    return sheets[name]
                outlines.append(outline := Outline.of(sheets[name], visible[name]))
                if name == first and (outline.share_of(like.names) > 0.5 or not outline.names):
                    return sheets[name]
                if outline.settles(like.names):
                    break
        if not outlines:
            raise PrepError("The workbook has no sheet with cells.")
        return sheets[choose_sheet(outlines, like.names).name]

    def _cell_notes(self) -> list[Note]:
        notes, errors = [], self.facts.errors
        if merged := sum(last[0] >= self.header.first_data_row for _, last in self.merged):
            notes.append(Note(f"Gave the value of {count(merged, 'merged cell')} to each row."))
        if errors:
            cells = f"{count(errors.total(), 'error cell')} ({listing(sorted(errors))})"
            notes.append(Note(f"Read {cells} as missing."))
        return notes

    def cells(self) -> pd.DataFrame:
        return self._cells

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        yield self._cells, 1.0

    def release(self) -> None:
        """Let go of the cells, since the layout is remembered for longer than they are."""
        self._cells = pd.DataFrame()


def sheet_names(source: Source) -> tuple[str, ...]:
    with closing(_messages(source, None, only=True)) as messages:
        return tuple(next(messages))


def _memory(source: Source) -> int:
    if not is_zip(source.path):
        return reader_memory(source.size)
    with zipfile.ZipFile(source.path) as archive:
        return reader_memory(sum(entry.file_size for entry in archive.infolist()))


def _messages(source: Source, first: str | None, only: bool) -> Generator[Any]:
    return stream(read_sheets, source.path, first, only, memory=_memory(source))


def _receive(messages: Iterator[Any], name: str, source: Source) -> Sheet:
    try:
        return receive_sheet(messages, source.size)
    except MemoryError:
        raise PrepError(
            f"The sheet {quote(name)} unpacks to more than {size(_memory(source))}, the limit for "
            "a workbook of this size. Look for a stray cell far from the table (Ctrl+End goes "
            "to it) or a long text in many cells, choose another sheet, or raise "
            "PREPLAB_MAX_UNPACKED_MB."
        ) from None
