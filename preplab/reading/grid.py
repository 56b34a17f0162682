"""A file's cells, less the rows and columns that are not part of its table."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from preplab.portable.loading import (
    drop_empty_rows,
    drop_footer,
    drop_long_rows,
    drop_rows_like,
    is_blank,
)
from preplab.reading.delimited import Delimited
from preplab.reading.footer import count_footer_rows, text_rows
from preplab.reading.formats import Format, Parquet, Workbook, open_format
from preplab.reading.header import Header, filled
from preplab.reading.options import Note, ReadOptions
from preplab.reading.source import Source, refusing_damage
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, join, listing, quote

BLOCK_CELLS = 5_000_000


@dataclass
class Layout:
    """How a file was read, apart from its columns' types. The script repeats these decisions."""

    format: Format
    options: ReadOptions
    cleanups: dict[str, partial] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    footer: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    has_rows_of_spaces: bool = False

    @property
    def header(self) -> Header:
        return self.format.header

    @property
    def names(self) -> list[str]:
        return [name for name in self.header.names() if name not in self.unused]

    def tidy(self, cells: pd.DataFrame, last: bool = True) -> pd.DataFrame:
        """Keep the table's rows of a block. Only the last block can have a footer."""
        if isinstance(self.format, Parquet):
            return cells
        width = self.header.width
        cells = self._clean(cells, "empty row", partial(drop_empty_rows))
        if last and len(cells):
            cells = self._drop_footer(cells)
        if self.header.present and width > 1 and not any(map(str.isdigit, self.header.cells)):
            names = [cell.strip() for cell in self.header.cells]
            cells = self._clean(cells, "repeated header", partial(drop_rows_like, cells=names))
        if self.header.units:
            cells = self._clean(
                cells, "units row", partial(drop_rows_like, cells=self.header.units)
            )
        if isinstance(self.format, Delimited) and cells.iloc[:, width:].notna().any(axis=None):
            cells = self._clean(cells, "over-long row", partial(drop_long_rows, width=width))
            if self.skipped["over-long row"] and not self.options.skip_long_rows:
                raise self.format.long_row()
        return cells.iloc[:, :width]

    def _clean(self, cells: pd.DataFrame, what: str, cleanup: partial) -> pd.DataFrame:
        kept = cleanup(cells)
        if len(kept) < len(cells):
            self.skipped[what] += len(cells) - len(kept)
            self.cleanups[what] = cleanup
            if what == "empty row":
                self.has_rows_of_spaces |= cells.drop(index=kept.index).notna().any(axis=None)
        return kept

    def _drop_footer(self, cells: pd.DataFrame) -> pd.DataFrame:
        rows = self.options.footer_rows
        rows = min(
            len(cells), count_footer_rows(cells, self.header.width) if rows is None else rows
        )
        if not rows:
            return cells
        self.footer = [" ".join(filled(row)) for row in text_rows(cells.tail(rows))]
        label = filled(text_rows(cells.tail(rows).head(1))[0])[0].split()[0]
        starts = "" if any(map(str.isdigit, label)) else label
        return self._clean(cells, "footer", partial(drop_footer, rows=rows, starts=starts))

    def rewound(self) -> "Layout":
        """The same layout for another pass, with nothing counted yet."""
        return Layout(self.format, self.options)

    def blocks(self) -> Iterator[tuple[pd.DataFrame, float]]:
        """The table's rows in blocks, each with the share of the file read so far."""
        with refusing_damage():
            held = None
            for block, done in self.format.blocks(BLOCK_CELLS):
                if held is not None and len(block) < min(200, len(held)):
                    block = pd.concat([held, block])  # A footer is judged with the rows above it.
                elif held is not None:
                    yield self.tidy(held, last=False), min(done, 0.99)
                held = block
            if held is not None:
                yield self.tidy(held), 1.0

    @property
    def notes(self) -> list[Note]:
        notes = [*self.format.notes, *self.header.notes]
        if rows := [count(n, what) for what, n in self.skipped.items() if n and what != "footer"]:
            notes.append(Note(f"Skipped {join(rows)}."))
        if self.footer:
            lines = count(len(self.footer), "line")
            notes.append(Note(f"Skipped {lines} below the table: {listing(self.footer, 3)}."))
        if self.unused:
            notes.append(Note(f"Skipped {count(len(self.unused), 'empty column')} with no name."))
        renamed = [
            f"{quote(cell) if cell.strip() else 'a blank name'} (column {place}) to {quote(name)}"
            for place, (cell, name) in enumerate(
                zip(self.header.cells, self.header.names(), strict=True), 1
            )
            if self.header.present and name != cell.strip() and name not in self.unused
        ]
        return [*notes, Note(f"Renamed {join(renamed)}.")] if renamed else notes

    @property
    def summary(self) -> dict[str, str]:
        """The decisions, by name, for people to read."""
        found = self.format.summary | ({"Sheet": self.format.sheet} if self.format.sheet else {})
        if not isinstance(self.format, Parquet):
            found["Header"] = f"row {self.header.skip + 1}" if self.header.present else "none"
        return found


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    layout: Layout


def open_layout(source: Source, options: ReadOptions, known: Collection[str] = ()) -> Layout:
    """A layout for reading in blocks, which has no limit on size."""
    return Layout(open_format(source, options, known, whole=False), options)


def read_grid(source: Source, options: ReadOptions, known: Collection[str] = ()) -> Grid:
    layout = Layout(open_format(source, options, known), options)
    with refusing_damage():
        return finish_grid(layout.tidy(layout.format.cells()), layout)


def finish_grid(cells: pd.DataFrame, layout: Layout) -> Grid:
    if cells.empty:
        raise PrepError("The file has a header but no rows of values below it.")
    unnamed = [
        name for name, cell in zip(cells, layout.header.cells, strict=True) if not cell.strip()
    ]
    layout.unused = [name for name in unnamed if is_blank(cells[name]).all()]
    if isinstance(layout.format, Workbook):
        layout.format.release()
    return Grid(cells.drop(columns=layout.unused).reset_index(drop=True), layout)
