"""Formats that a library reads whole, names and all: JSON, ARFF, Stata, SPSS and fixed widths."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from preplab.portable.formats import json_records, read_arff
from preplab.reading.aligned import column_starts, is_fixed_width
from preplab.reading.arrow_cells import from_arrow
from preplab.reading.delimited import Delimited
from preplab.reading.header import Header
from preplab.reading.isolated import stream
from preplab.reading.options import Note
from preplab.reading.source import Source, check_unpacked_size, check_width, reader_memory
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote

FIXED_WIDTH = "fixed-width text"
OBJECT_BYTES = 5  # How many times larger a table is as Python's objects than in its file.


def _read_json(path: Path, record_path: str | None = None) -> pd.DataFrame:
    return pd.json_normalize(json_records(path), record_path)


READERS: dict[str, Callable[..., pd.DataFrame]] = {
    "JSON": _read_json,
    "ARFF": read_arff,
    "Stata": pd.read_stata,
    "SPSS": pd.read_spss,
    FIXED_WIDTH: partial(pd.read_fwf, dtype=str, na_filter=False),
}


@dataclass
class Stored:
    """`arguments` are those of its reader in READERS, which the script calls too."""

    kind: str
    path: Path
    arguments: dict[str, Any]
    header: Header
    _cells: pd.DataFrame
    notes: list[Note] = field(default_factory=list)
    choices: tuple[str, ...] = ()
    sheet: None = None

    @classmethod
    def read(cls, source: Source, kind: str, **arguments: Any) -> Self:
        check_unpacked_size(source.size)
        memory = reader_memory(OBJECT_BYTES * source.size)
        [(table, arguments)] = stream(_read, source, kind, arguments, memory=memory)
        header = Header.of_names(table.column_names)
        found = cls(kind, source.path, arguments, header, from_arrow(table))
        if key := arguments.get("record_path"):
            found.notes.append(Note(f"Read the records under {quote(key)}."))
        return found

    @property
    def summary(self) -> dict[str, str]:
        return {"Format": self.kind}

    def frame(self) -> pd.DataFrame:
        """The table as the script gets it. The file has been read once, so this is safe."""
        return READERS[self.kind](self.path, **self.arguments)

    def cells(self) -> pd.DataFrame:
        return self._cells

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        rows, total = max(1, cells // max(1, self.header.width)), len(self._cells)
        for start in range(0, total, rows):
            yield self._cells.iloc[start : start + rows], min(1, (start + rows) / total)

    def release(self) -> None:
        """Let go of the cells, since the layout is remembered for longer than they are."""
        self._cells = pd.DataFrame()


def aligned_text(source: Source, text: Delimited) -> Stored | None:
    """A text file as columns of fixed width, if no separator divides it."""
    if text.header.width > 1 or text.packing.compression or not is_fixed_width(text.first_lines):
        return None
    check_unpacked_size(source.size)
    with source.path.open(encoding=text.encoding) as file:
        starts = column_starts(file)
    if len(starts) < 2:
        return None
    places = list(zip(starts, [*starts[1:], None], strict=True))
    encoding = {} if text.encoding == "utf-8" else {"encoding": text.encoding}
    found = Stored.read(source, FIXED_WIDTH, colspecs=places, **encoding)
    found.notes += text.notes
    return found


def _read(
    source: Source, kind: str, arguments: dict[str, Any]
) -> Iterator[tuple[pa.Table, dict[str, Any]]]:
    if kind == "ARFF" and re.search(rb"(?m)^ *\{", source.path.read_bytes()):
        raise PrepError("This ARFF file is sparse. Save it from Weka in the dense form, or as CSV.")
    if kind == "JSON":
        records = json_records(source.path)
        arguments = _record_path(records)
        frame = pd.json_normalize(records, **arguments)
    else:
        frame = READERS[kind](source.path, **arguments)
    check_width(frame.shape[1])
    check_unpacked_size(0, frame.size, source.size)
    columns = [_plain(column) for _, column in frame.items()]
    table = pa.table(columns, [str(name) for name in frame])
    check_unpacked_size(table.nbytes, file_size=source.size)
    yield table, arguments


def _record_path(records: list[Any]) -> dict[str, str]:
    """Where the records are, if one object wraps them, as in `{"data": [...]}`."""
    if not all(isinstance(record, dict) for record in records):
        raise PrepError("This JSON list mixes records with other values. Keep only the records.")
    if len(records) != 1:
        return {}
    lists = {
        key: len(value)
        for key, value in records[0].items()
        if isinstance(value, list) and value and all(isinstance(item, dict) for item in value)
    }
    if lists:
        return {"record_path": max(lists, key=lists.__getitem__)}
    if sum(isinstance(value, list | dict) for value in records[0].values()) > len(records[0]) / 2:
        raise PrepError(
            "This JSON holds no list of records. Save it with one object for each row, "
            'as pandas does with `orient="records"`.'
        )
    return {}


def _plain(column: pd.Series) -> pa.Array:
    """Labels and mixed objects as text, which Arrow can hold."""
    return pa.array(column.astype("str") if column.dtype in ("object", "category") else column)
