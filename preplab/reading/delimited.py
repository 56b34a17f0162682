"""Delimited text: its encoding, separator and header, and its cells."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pandas as pd
from chardet.registry import lookup_encoding

from preplab.reading.aligned import is_spaced, with_titles_whole
from preplab.reading.loading import TEXT
from preplab.reading.options import Note, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.quotes import swallowing_row
from preplab.reading.source import Packing, Source, check_packing, check_unpacked_size, check_width
from preplab.runtime import limits
from preplab.runtime.errors import LongRowError, PrepError, StrayQuoteError
from preplab.runtime.words import count, quote

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
ENCODINGS = (*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949")
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe"}
SPACES = "spaces"
SEPARATOR_TITLES = {**SEPARATORS, " ": "space", SPACES: "runs of spaces"}
# A letter with an accent among plain ones, or a sign such as `£` or `°`.
LONE_ACCENT = re.compile(
    rb"(?<![\x80-\xff])(?:[\x80\xa0-\xbf]|(?<=[A-Za-z])[\xc0-\xff]|[\xc0-\xff](?=[a-z]))"
    rb"(?![\x80-\xff])"
)
OTHER_FORMATS = re.compile(
    r'(?i)\s*(?:<\?xml|<!doctype|<html|<table|%PDF|\{\\rtf|(?:\[\s*)?\{\s*")'
)
CONTROL_CODES = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
NO_TABLE = (
    "PrepLab reads delimited text (also in .gz or .zip) and, unpacked, Excel, Parquet, "
    "JSON records, ARFF, Stata and SPSS."
)
SAMPLE_ROWS = 200
BLOCK = 2**20

csv.field_size_limit(2**31 - 1)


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
        self.encoding = options.encoding or _detect_encoding(evidence, like.options.encoding)
        with self._text() as file:
            start = file.read(BLOCK)
        _refuse_other_formats(start)
        self.first_lines = start[: BLOCK // 16].splitlines()[:SAMPLE_ROWS]
        depth = options.header_row or like.options.header_row or 0
        self.separator = (
            options.separator or _known_separator(start, like, depth) or _detect_separator(start)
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
            note = _encoding_note(evidence.decode(self.encoding, "replace"), self.encoding)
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
        return telling or first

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
        return _records(file, self.separator, self.padded_quotes, self.quotes is not False)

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


def _detect_encoding(evidence: bytes, trained: str | None) -> str:
    """A recipe's older encoding stands in for the others, which a short file cannot tell apart."""
    if trained and not lookup_encoding(trained):
        return trained  # chardet cannot weigh an encoding that it does not know.
    older = trained if trained and lookup_encoding(trained) not in UNICODE else None
    legacy = [older] if older else ["cp1252"] if _is_latin(evidence) else ENCODINGS[len(UNICODE) :]
    found = chardet.detect(
        evidence,
        include_encodings=("ascii", *UNICODE, *legacy),
        no_match_encoding=older or "cp1252",
        max_bytes=len(evidence) or 1,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise PrepError(f"This file is not text, so it holds no table. {NO_TABLE}")
    return "utf-8" if found == "ascii" else found


def _is_latin(evidence: bytes) -> bool:
    """chardet can take a few accents for Cyrillic or Japanese, whose letters come in runs."""
    if evidence.isascii():
        return False
    return len(LONE_ACCENT.findall(evidence)) > 0.7 * len(re.findall(rb"[\x80-\xff]+", evidence))


def _encoding_note(text: str, encoding: str) -> Note:
    """Older encodings carry no mark, so the user gets a word to judge the guess by."""
    word = re.search(r"[A-Za-z]{0,20}[^\x00-\x7f][^\x00-\x40|]{0,20}", text)
    example = f", which gives {quote(word[0])}" if word else ""
    odd = encoding != "cp1252" or re.search(r"[^\x00-\x7f]{3}", text) is not None
    return Note(
        f"Read the text as {encoding}{example}. If that looks wrong, set the encoding.", odd
    )


def _refuse_other_formats(start: str) -> None:
    if OTHER_FORMATS.match(start):
        raise PrepError(f"This looks like HTML, XML, PDF or packed JSON. {NO_TABLE}")
    if "\x00" in start or len(CONTROL_CODES.findall(start)) > len(start) / 50:
        raise PrepError(
            "This file holds NUL bytes or control codes: it is binary, "
            "damaged or in another encoding. " + NO_TABLE
        )


def _records(lines: Iterable[str], separator: str, padded: bool, quoted: bool = True) -> Any:
    if separator == SPACES:
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        separator, padded = " ", True
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, quoting=quoting)


def _count_lines(block: bytes) -> int:
    ending = b"\n" if b"\n" in block else b"\r"
    return int(np.count_nonzero(np.frombuffer(block, "uint8") == ord(ending)))


def _known_separator(start: str, like: Precedent, depth: int) -> str | None:
    """The recipe's separator, if it brings out the training file's columns."""
    if not (mark := like.options.separator):
        return None
    text = io.StringIO(start, newline="")
    reader = _records(text, mark, f'{mark} "' in start)
    return None if like.header_rows(list(islice(reader, depth + SAMPLE_ROWS))) is None else mark


def _detect_separator(start: str) -> str:
    if stated := re.match(r'(?i)"?sep=([\t,;|])', start):
        return stated[1]
    lines = [
        line[:2000] for line in re.split(r"\r\n?|\n", start, maxsplit=100)[:100] if line.strip()
    ]
    rows = [line for line in lines if not line.startswith("#")] or lines
    if rows[1:] and not set(rows[0]) & set(SEPARATORS):
        commas = [line for line in rows[1:] if re.fullmatch(r"-?[\d.]+(,\d+)?", line.strip())]
        if len(commas) == len(rows) - 1:
            return ";"  # One named column of numbers with decimal commas.
    if is_spaced(rows):
        return SPACES
    present = [mark for mark in SEPARATORS if any(mark in line for line in rows)]
    if len(present) < 2:
        scarce = present and sum(present[0] in line for line in rows) <= len(rows) / 4
        return "," if not present or (scarce and present[0] not in rows[-1]) else present[0]
    import clevercsv  # Slow to import, and most files have only one of the separators.

    dialect = clevercsv.Sniffer().sniff("\n".join(rows[:40]) + "\n", delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else ","
