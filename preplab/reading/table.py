"""The typed table, with every decision that made it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.reading.cells import to_text
from preplab.reading.columns import Column, judge
from preplab.reading.delimited import Delimited
from preplab.reading.formats import SelfDescribing
from preplab.reading.grid import Grid, Layout, read_grid
from preplab.reading.judgement import FileConventions
from preplab.reading.layout_notes import layout_notes
from preplab.reading.numbers import decimal_evidence
from preplab.reading.options import ColumnOptions, Note, ReadOptions
from preplab.reading.source import Source
from preplab.runtime.cache import Cache, key_of
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report
from preplab.runtime.words import listing

UNSTATED = ColumnOptions()


@dataclass(frozen=True)
class Table:
    """Numbers are float64, categories are categorical text, and rows are numbered from 0.

    `written` has the cells as text, unless they are plain numbers, for the script's `load`.
    """

    key: str
    frame: pd.DataFrame
    columns: dict[str, Column]
    layout: Layout
    written: dict[str, pd.Series]

    @property
    def notes(self) -> list[Note]:
        return [*layout_notes(self.layout), *column_notes(self.columns.values())]


def column_notes(columns: Iterable[Column]) -> list[Note]:
    """The columns' notes, with those that say the same joined."""
    shared = defaultdict(list)
    for column in columns:
        for note in column.notes:
            shared[note].append(column.name)
    return [Note(f"{listing(names)}: {note.text}.", note.doubt) for note, names in shared.items()]


def table_key(source: Source, options: ReadOptions, stated: Mapping[str, ColumnOptions]) -> str:
    reading = {
        name: column.model_dump(exclude={"role"}, exclude_defaults=True)
        for name, column in stated.items()
    }
    return key_of(source.key, options, [item for item in sorted(reading.items()) if item[1]])


def read_table(
    source: Source, options: ReadOptions, stated: Mapping[str, ColumnOptions], cache: Cache
) -> Table:
    def read() -> Table:
        report("Reading the file")
        layout_options = options.model_copy(update={"decimal": None, "date_order": None})
        grid = cache.get(
            key_of("grid", source.key, layout_options), lambda: read_grid(source, layout_options)
        )
        return type_grid(key, grid, options, stated)

    key = table_key(source, options, stated)
    table = cache.get(key, read)
    pa.default_memory_pool().release_unused()  # Arrow would keep the room that the text took.
    return table


def type_grid(
    key: str, grid: Grid, options: ReadOptions, stated: Mapping[str, ColumnOptions]
) -> Table:
    conventions = conventions_of(grid, options)
    judged = in_threads(
        lambda cells: judge(cells, stated.get(cells.name, UNSTATED), conventions),
        [cells for _, cells in grid.cells.items()],
        "Finding the columns' types",
    )
    frame = pd.DataFrame({column.name: values for column, values in judged}, copy=False)
    columns = {column.name: column for column, _ in judged}
    return Table(key, frame, columns, grid.layout, _written(grid, columns))


def conventions_of(grid: Grid, options: ReadOptions) -> FileConventions:
    """What the file as a whole says about a column such as `1,234` that fits two readings."""
    if not isinstance(grid.layout.format, Delimited):
        return FileConventions(options.decimal or ".", date_order=options.date_order)
    corner = grid.cells.iloc[:100, :100].to_numpy(dtype=object, na_value=np.nan).ravel()
    mark, _ = decimal_evidence(to_text(pd.Series(corner)).dropna())
    semicolons = grid.layout.format.separator == ";"
    return FileConventions(options.decimal or mark, "," if semicolons else ".", options.date_order)


def _written(grid: Grid, columns: dict[str, Column]) -> dict[str, pd.Series]:
    if isinstance(grid.layout.format, SelfDescribing):
        return {}
    has_commas = any(column.convert.keywords.get("decimal") == "," for column in columns.values())
    return {
        name: cells for name, cells in grid.cells.items() if has_commas or not columns[name].bare
    }
