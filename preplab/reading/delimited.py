"""Delimited text: its dialect and header, and its cells as a whole or in blocks."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from chardet.registry import lookup_encoding

from preplab.reading.aligned import with_titles_whole
from preplab.reading.encodings import detect_encoding, encoding_note, refuse_other_formats
from preplab.reading.options import Note, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.quotes import swallowing_row
from preplab.reading.separators import SEPARATOR_TITLES, SPACES, detect_separator, record_reader
from preplab.reading.source import Packing, Source, check_packing, check_unpacked_size, check_width
from preplab.runtime import limits
from preplab.runtime.errors import LongRowError, PrepError, StrayQuoteError
from preplab.runtime.words import count, quote

TEXT = pd.ArrowDtype(pa.string())  # pandas reads this twenty times faster than "str".
SAMPLE_ROWS = 200
BLOCK = 2**20


class Delimited:
    """A text file. `whole` says that it will be loaded at once, so the size limit holds."""

    def __init__(
        self,
        source: Source,
        packing: Packing,
        options: ReadOptions,
        like: Precedent,
        whole: bool,
    ) -> None:
        self.path, self.packing, self.size = source.path, packing, source.size
        self.notes: list[Note] = []
        self.choices = packing.members
        self.sheet = packing.member
        self.quotes = options.quotes
        if whole and not packing.compression:
            check_unpacked_size(source.size)
        self._lines = 0  # They are counted only if the file is to be loaded whole.
        evidence = self._telling_bytes(whole)
        self.encoding = options.encoding or detect_encoding(evidence, like.options.encoding)
        with self._text() as file:
            start = file.read(BLOCK)
        refuse_other_formats(start)
        self.first_lines = start[: BLOCK // 16].splitlines()[:SAMPLE_ROWS]
        depth = options.header_row or like.options.header_row or 0
        self.separator = (
            options.separator or _known_separator(start, like, depth) or detect_separator(start)
        )
        self.padded_quotes = f'{self.separator} "' in start
        records = self._first_records(depth)
        self.header = like.find_header(records, options)
        self._make_room(max(self.header.width, *map(len, records[self.header.skip :])))
        self.old_mac = "\r\n" not in start and start.count("\r") > start.count("\n")
        # pandas would skip such a line together with the next one, and so lose a row.
        if not self.old_mac and "\r" in start.splitlines(keepends=True)[: self.header.skip]:
            raise PrepError("The file mixes two kinds of line end above its header. Save it again.")
        if not options.encoding and not self.encoding.startswith("utf"):
            note = encoding_note(evidence.decode(self.encoding, "replace"), self.encoding)
            expected = self.encoding == lookup_encoding(like.options.encoding or "")
            self.notes.append(Note(note.text, note.doubt and not expected))

    def _telling_bytes(self, whole: bool) -> bytes:
        """The first stretch of the file that is not plain ASCII, or else its start."""
        with self.packing.open(self.path) as file:
            first = telling = file.read(BLOCK) + file.readline(BLOCK)
            self._lines = _count_lines(first) if whole else 0
            counting = whole or self.packing.compression
            while (counting or telling.isascii()) and (block := file.read(BLOCK)):
                if telling.isascii() and not block.isascii():
                    block += file.readline(BLOCK)
                    telling = block.lstrip(bytes(range(128, 192)))
                check_packing(file.tell(), self.size)
                if whole:
                    self._lines += _count_lines(block)
                    check_unpacked_size(file.tell())
        return first[:4096] if telling.isascii() else telling

    @contextmanager
    def _text(self) -> Iterator[io.TextIOWrapper]:
        with self._explaining(), self.packing.open(self.path) as file:
            yield io.TextIOWrapper(file, self.encoding, newline="")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise PrepError(
                f"Part of the file is not {quote(self.encoding)} text. Choose its encoding in the "
                "reading options, or save it again as UTF-8."
            ) from None
        except (pd.errors.ParserError, csv.Error) as error:
            if row := re.search(r"EOF inside string starting at row (\d+)", str(error)):
                raise StrayQuoteError(
                    f"A quotation mark near line {int(row[1]) + 1} is never "
                    "closed. Close or remove it."
                ) from None
            raise PrepError(f"The rows cannot be told apart: {quote(error, 200)}.") from None

    @property
    def _mark(self) -> str:
        return " " if self.separator == SPACES else self.separator

    def _reader(self, file: io.TextIOWrapper) -> Any:
        return record_reader(file, self.separator, self.padded_quotes, self.quotes is not False)

    def _first_records(self, beyond: int) -> list[list[str]]:
        records = []
        with self._text() as file:
            for record in islice(self._reader(file), beyond + SAMPLE_ROWS):
                if len(record) > 2 * limits.max_columns():
                    check_width(len(record))
                records.append(record)
        if self.separator == SPACES:
            return with_titles_whole(records)
        if records and re.fullmatch("(?i)sep=.?", self.separator.join(records[0]).strip('"')):
            records[0] = []
            self.notes.append(Note("Took the separator from the `sep=` line."))
        return records

    @property
    def dialect(self) -> dict[str, Any]:
        """The arguments of `pd.read_csv` that say how the text is laid out."""
        dialect: dict[str, Any] = {
            "sep": r"\s+" if self.separator == SPACES else self.separator,
            "encoding": self.encoding,
        }
        dialect |= {"quoting": csv.QUOTE_NONE} if self.quotes is False else {}
        dialect |= {"lineterminator": "\r"} if self.old_mac else {}
        return dialect | ({"skipinitialspace": True} if self.padded_quotes else {})

    @property
    def summary(self) -> dict[str, str]:
        packed = f" in {self.packing.compression}" if self.packing.compression else ""
        return {
            "Format": f"delimited text{packed}",
            "Encoding": self.encoding,
            "Separator": SEPARATOR_TITLES.get(self.separator, self.separator),
        }

    def _read_csv(self, file: Any, **options: Any) -> Any:
        return pd.read_csv(
            file,
            **self.dialect,
            skiprows=self.header.first_data_row,
            header=None,
            names=self.header.names(self.fields),
            index_col=False,
            dtype=TEXT,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            compression=None,
            **options,
        )

    def cells(self) -> pd.DataFrame:
        with self._explaining():
            try:
                cells = self._all_cells()
            except pd.errors.ParserError:
                self._widen()
                cells = self._all_cells()
        return self._checked(cells)

    def _checked(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Refuse a cell that has swallowed rows, unless the quotation marks are vouched for."""
        if self.quotes is not None:
            return cells
        if (row := swallowing_row(cells, self._mark, self.header)) is None:
            return cells
        with self._text() as file:
            reader = self._reader(file)
            deque(islice(reader, self.header.first_data_row + row), maxlen=0)
            first = reader.line_num + 1
            next(reader)
        raise StrayQuoteError(
            f"A quotation mark on line {first} is closed only on line {reader.line_num}, so the "
            "rows between them would be one cell. Remove it, or say whether quotation marks "
            "enclose values in this file (`quotes`)."
        )

    def _widen(self) -> None:
        """Make room for the longest row. `Layout` then decides what becomes of such rows."""
        with self._text() as file:
            self._make_room(max(self.fields, max(map(len, self._reader(file)))))

    def _make_room(self, fields: int) -> None:
        """Short rows are padded, so a few long ones can make a small file into a huge table."""
        check_width(fields)
        check_unpacked_size(0, self._lines * fields, self.size)
        self.fields = fields

    def _all_cells(self) -> pd.DataFrame:
        if not self.packing.compression:
            return self._read_csv(self.path)  # Given a path, pandas reads on every core.
        with self.packing.open(self.path) as file:
            return self._read_csv(file)

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        """Blocks of about this many cells, each with the share of the file read so far."""
        given = 0
        with self._explaining():
            try:
                for block, done in self._blocks(cells):
                    given += len(block)
                    yield block, done
            except pd.errors.ParserError:
                self._widen()
                for block, done in self._blocks(cells):
                    if len(block := block.loc[given:]):
                        yield block, done

    def _blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        rows = max(1, cells // self.fields)
        with self.packing.open(self.path) as file, self._read_csv(file, chunksize=rows) as reader:
            for block in reader:
                done = 0 if self.packing.compression else file.tell() / self.size
                yield self._checked(block), done

    def long_row(self) -> LongRowError:
        """The refusal that names the first row with too many values, and the line it starts on."""
        width, line = self.header.width, 1
        with self._text() as file:
            reader = self._reader(file)
            for place, row in enumerate(reader):
                if place >= self.header.first_data_row and "".join(row[width:]).strip():
                    break
                line = reader.line_num + 1
        return LongRowError(
            f"The header has {count(width, 'name')}, but line {line} has "
            f"{len(row)} values: {quote(self._mark.join(row))}. Put quotation marks round "
            "a value that holds the separator, or skip such rows (`skip_long_rows`)."
        )


def _count_lines(block: bytes) -> int:
    ending = b"\n" if b"\n" in block else b"\r"
    return int(np.count_nonzero(np.frombuffer(block, "uint8") == ord(ending)))


def _known_separator(start: str, like: Precedent, depth: int) -> str | None:
    """The recipe's separator, if it brings out the training file's columns."""
    if not (mark := like.options.separator):
        return None
    text = io.StringIO(start, newline="")
    reader = record_reader(text, mark, f'{mark} "' in start)
    return None if like.header_rows(list(islice(reader, depth + SAMPLE_ROWS))) is None else mark
