"""Parquet files, as pandas and databases meant them."""

from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from preplab.reading.arrow_cells import from_arrow
from preplab.reading.header import Header
from preplab.reading.options import Note
from preplab.reading.source import (
    Source,
    check_unpacked_size,
    check_width,
    refusing_damage,
)
from preplab.runtime.words import listing

BLOCK_BYTES = 2**27
PREFIXED_ROWS = 1000  # Text that is stored by its prefixes cannot be measured before it is read.
NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


class Parquet:
    """A Parquet file, or some of its row groups.

    `wanted` are the columns that a recipe needs, which may be in the names of the file's folders.
    """

    summary = {"Format": "Parquet"}
    choices: tuple[str, ...] = ()
    sheet = None

    def __init__(self, source: Source, whole: bool, wanted: Collection[str] = ()) -> None:
        self.path, self.size = source.path, source.size
        with refusing_damage(pa.ArrowException, ValueError), pq.ParquetFile(self.path) as file:
            schema, self.rows = file.schema_arrow, file.metadata.num_rows
            check_width(len(schema))
            self._measure(file, whole)
            self.index = PandasIndex(schema, self.rows)
        stored = [name for name in schema.names if name not in self.index.row_numbers]
        stored += self.index.ranges
        folders = _partitions(self.path)
        self.partitions = {n: folders[n] for n in folders if n in wanted and n not in stored}
        self.header = Header.of_names([*stored, *self.partitions])
        self.notes = []
        if self.index.row_numbers:
            self.notes.append(Note("Skipped the row numbers that pandas saved with the table."))
        if self.partitions:
            self.notes.append(Note(f"Took {listing(self.partitions)} from the folders' names."))

    def _measure(self, file: pq.ParquetFile, whole: bool) -> None:
        groups = list(map(file.metadata.row_group, range(file.num_row_groups)))
        self.groups = [place for place, group in enumerate(groups) if group.num_rows]
        self._starts = np.cumsum([0, *(group.num_rows for group in groups)])
        stored = values = 0
        self._coded: list[str] = []
        self._batch_rows = 2**31 - 1
        for place in range(file.metadata.num_columns):
            chunks, leaf = [group.column(place) for group in groups], file.schema.column(place)
            own = sum(chunk.num_values for chunk in chunks)
            stored += max(own * leaf.length, sum(chunk.total_uncompressed_size for chunk in chunks))
            values += own
            encodings = {encoding for chunk in chunks for encoding in chunk.encodings}
            if "DELTA_BYTE_ARRAY" in encodings:
                self._batch_rows = PREFIXED_ROWS
            elif leaf.physical_type == "BYTE_ARRAY" and not any("DELTA" in e for e in encodings):
                self._coded += [leaf.path] if any("DICT" in e for e in encodings) else []
        self._row_cells = max(1, values // max(1, self.rows), stored // max(1, self.rows) // 32)
        check_unpacked_size(0, self._row_cells, self.size)
        if whole:
            check_unpacked_size(stored, values, self.size)

    def _batches(self, rows: int) -> Iterator[tuple[pa.RecordBatch, int]]:
        """Each with its first row's number. Repeated text is still held once, so it is small."""
        with pq.ParquetFile(self.path, read_dictionary=self._coded) as file:
            for group in self.groups:
                start = self._starts[group]
                for batch in file.iter_batches(min(rows, self._batch_rows), row_groups=[group]):
                    yield batch, start
                    start += len(batch)

    def _cells(self, table: pa.Table, start: int) -> pd.DataFrame:
        table = table.drop_columns(self.index.row_numbers)
        for name, labels in self.index.ranges.items():
            own = labels[start : start + len(table)]
            table = table.append_column(name, pa.array(np.arange(own.start, own.stop, own.step)))
        for name, value in self.partitions.items():
            table = table.append_column(name, pa.repeat(pa.scalar(value, pa.string()), len(table)))
        return from_arrow(table)

    def cells(self) -> pd.DataFrame:
        batches, amount = [], 0
        with refusing_damage(pa.ArrowException, ValueError):
            for batch, _ in self._batches(max(1, self.rows)):
                batches.append(batch)
                amount += sum(map(_decoded_bytes, batch.columns))
                check_unpacked_size(amount, file_size=self.size)
            return self._cells(pa.Table.from_batches(batches), 0) if batches else pd.DataFrame()

    def blocks(self, cells: int) -> Iterator[tuple[pd.DataFrame, float]]:
        with refusing_damage(pa.ArrowException, ValueError):
            for batch, start in self._batches(max(1, cells // self._row_cells)):
                amount = sum(map(_decoded_bytes, batch.columns))
                rows = max(1, min(len(batch), len(batch) * BLOCK_BYTES // max(1, amount)))
                for first in range(0, len(batch), rows):
                    piece = pa.table(batch.slice(first, rows))
                    done = (start + first + len(piece)) / self.rows
                    yield self._cells(piece, start + first), done


class PandasIndex:
    """The index that pandas saved. It is data, unless it is an unnamed numbering of the rows.

    `stored` are its columns in the file. pandas saves `ranges` as their ends alone.
    """

    def __init__(self, schema: pa.Schema, rows: int) -> None:
        levels = (schema.pandas_metadata or {}).get("index_columns", [])
        self.stored = [level for level in levels if level in schema.names]
        self.row_numbers = [
            name
            for name in self.stored
            if name.startswith("__index_level_") and pa.types.is_integer(schema.field(name).type)
        ]
        if len(self.row_numbers) == len(schema):
            self.row_numbers = []
        counted = [level for level in levels if isinstance(level, dict)]
        ranges = {
            each["name"]: range(each["start"], each["stop"], each["step"]) for each in counted
        }
        ranges = {name: labels for name, labels in ranges.items() if len(labels) == rows}
        self.ranges = {
            str(name): labels
            for name, labels in ranges.items()
            if name is not None and name not in schema.names
        }
        self.is_plain = not self.stored and ranges in ({}, {None: range(rows)})


def _partitions(path: Path) -> dict[str, str | None]:
    """The values in folder names such as `year=2024/region=North`."""
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = [map(unquote, folder.name.split("=", 1)) for folder in folders]
    return {name: None if value == NO_VALUE else value for name, value in reversed(pairs)}


def _decoded_bytes(cells: pa.Array) -> int:
    """The size once each row has its own copy of its text."""
    if pa.types.is_dictionary(cells.type) and not pa.types.is_primitive(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    if pa.types.is_struct(cells.type):
        return sum(map(_decoded_bytes, cells.flatten()))
    return _decoded_bytes(cells.values) if pa.types.is_nested(cells.type) else cells.nbytes
