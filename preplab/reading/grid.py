"""A file's cells, less the rows and columns that are not part of its table."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from preplab.portable.rows import drop_footer, drop_long_rows, drop_rows_like
from preplab.reading.delimited import Delimited
from preplab.reading.footer import TAIL_ROWS, count_footer_rows, text_rows
from preplab.reading.formats import Format, Parquet, Workbook, open_format
from preplab.reading.header import Header, filled
from preplab.reading.loading import (
    drop_empty_rows,
    is_blank,
)
from preplab.reading.options import Note, ReadOptions
from preplab.reading.precedent import NO_PRECEDENT, Precedent
from preplab.reading.source import Source, refusing_damage
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, join, listing, quote

BLOCK_CELLS = 5_000_000


@dataclass
class Layout:
    """How a file was read, apart from its columns' types. The script repeats these decisions."""

    format: Format
    options: ReadOptions
    like: Precedent = NO_PRECEDENT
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

    def tidy(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Keep the table's rows of a whole file."""
        if isinstance(self.format, Parquet):
            return cells
        return self._table_rows(self._drop_footer(self._drop_empty(cells)))

    def _drop_empty(self, cells: pd.DataFrame) -> pd.DataFrame:
        return self._clean(cells, "empty row", partial(drop_empty_rows))

    def _table_rows(self, cells: pd.DataFrame) -> pd.DataFrame:
        width = self.header.width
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

    def _drop_footer(self, cells: pd.DataFrame, start: int = 0) -> pd.DataFrame:
        """`start` is the first of these rows, if they are only the end of the file."""
        if cells.empty:
            return cells
        rows = self.options.footer_rows
        if rows is None and self.like.options.footer_rows is not None:
            rows = self.like.footer_rows(text_rows(cells.tail(self._tail_rows)))
        if rows is None:
            rows = count_footer_rows(cells, self.header.width, partial(self._rows_before, start))
        rows = min(len(cells), rows)
        if not rows:
            return cells
        self.footer = [" ".join(filled(row)) for row in text_rows(cells.tail(rows))]
        label = filled(text_rows(cells.tail(rows).head(1))[0])[0].split()[0]
        starts = "" if any(map(str.isdigit, label)) else label
        return self._clean(cells, "footer", partial(drop_footer, rows=rows, starts=starts))

    @property
    def _tail_rows(self) -> int:
        """How many last rows it takes to judge a footer."""
        return TAIL_ROWS + (self.options.footer_rows or self.like.options.footer_rows or 0)

    def _rows_before(self, row: int) -> Iterator[pd.DataFrame]:
        for block, _ in self.format.blocks(BLOCK_CELLS) if row else ():
            if block.index[0] >= row:
                return
            yield drop_empty_rows(block.loc[: row - 1])

    def rewound(self) -> "Layout":
        """The same layout for another pass, with nothing counted yet."""
        return Layout(self.format, self.options, self.like)

    def blocks(self, cells: int = 0) -> Iterator[tuple[pd.DataFrame, float]]:
        """The rows that `tidy` keeps, in blocks, each with the share of the file read so far."""
        blocks = self.format.blocks(cells or BLOCK_CELLS)
        with refusing_damage():
            if isinstance(self.format, Parquet):
                yield from blocks
                return
            held, tail, start = None, self._tail_rows, 0
            for block, done in blocks:
                ready, held = held, self._drop_empty(block)
                if ready is not None and len(held) < tail:
                    ready, held = ready.iloc[:-tail], _joined([ready.iloc[-tail:], held])
                if ready is not None and len(ready):
                    start = ready.index[-1] + 1
                    yield self._table_rows(ready), min(done, 0.99)
            if held is not None:
                yield self._table_rows(self._drop_footer(held, start)), 1.0

    def head(self, rows: int) -> pd.DataFrame:
        """The table's first rows, which are not counted in the notes."""
        pieces = []
        for block, _ in self.rewound().blocks(rows * self.header.width):
            pieces.append(block)
            if sum(map(len, pieces)) >= rows:
                break
        return _joined(pieces).head(rows) if pieces else pd.DataFrame()

    @property
    def notes(self) -> list[Note]:
        notes = [*self.format.notes, *self.header.notes]
        is_new = self.like.header is not None  # Its user expects every row to come back.
        skipped = sorted(self.skipped.items()) if is_new else self.skipped.items()
        if rows := [count(n, what) for what, n in skipped if n and what != "footer"]:
            notes.append(Note(f"Skipped {join(rows)}.", is_new and "over-long row" in self.skipped))
        if self.footer:
            lines = f"{count(len(self.footer), 'line')} below the table"
            notes.append(Note(f"Skipped {lines}: {listing(self.footer, 3)}.", is_new))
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


def _joined(blocks: list[pd.DataFrame]) -> pd.DataFrame:
    """Blocks as one. The last may have spare columns that the first lacks."""
    return pd.concat(blocks).astype(blocks[-1].dtypes) if blocks[1:] else blocks[0]


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame
    layout: Layout


def open_layout(source: Source, options: ReadOptions, like: Precedent = NO_PRECEDENT) -> Layout:
    """A layout for reading in blocks, which has no limit on size."""
    return Layout(open_format(source, options, like, whole=False), options, like)


def read_grid(source: Source, options: ReadOptions) -> Grid:
    layout = Layout(open_format(source, options, NO_PRECEDENT, whole=True), options)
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
