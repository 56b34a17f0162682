"""A file's cells, less the rows and columns that are not part of its table."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from preplab.portable.rows import (
    drop_footer,
    drop_labelled,
    drop_long_rows,
    drop_rows_like,
    drop_second_table,
    drop_titles,
)
from preplab.reading.asides import NOTHING, Asides, Survey, table_beside
from preplab.reading.delimited import Delimited
from preplab.reading.footer import TAIL_ROWS, count_footer_rows
from preplab.reading.formats import Format, SelfDescribing, Stored, Workbook, open_format
from preplab.reading.header import Header
from preplab.reading.options import ReadOptions
from preplab.reading.precedent import NO_PRECEDENT, Precedent
from preplab.reading.rows import drop_empty_rows, filled, is_blank, text_rows
from preplab.reading.source import Source, refusing_damage
from preplab.runtime.errors import PrepError

# The kinds of row that are skipped, as a note calls them.
EMPTY, OVER_LONG, REPEATED_HEADER, FOOTER = (
    "empty row",
    "over-long row",
    "repeated header",
    "footer",
)
SUBTOTAL, TITLE, SECOND_TABLE, LEGEND = "subtotal", "title or note", "second table", "legend"
BLOCK_CELLS = 5_000_000


@dataclass
class Layout:
    """How a file was read, apart from its columns' types. The script repeats these decisions.

    `cleanups` are the calls that dropped rows, and `skipped` counts those rows by kind.
    """

    format: Format
    options: ReadOptions
    like: Precedent = NO_PRECEDENT
    survey: Survey = field(default_factory=Survey)
    cleanups: dict[str, partial] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    footer: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    beside: list[str] = field(default_factory=list)  # A second table's columns; `unused` too.
    has_rows_of_spaces: bool = False
    _past_table: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.format, Workbook) and self.format.empty_rows:
            self.skipped[EMPTY] = self.format.empty_rows
            self.cleanups[EMPTY] = partial(drop_empty_rows)

    @property
    def header(self) -> Header:
        return self.format.header

    @property
    def names(self) -> list[str]:
        return [name for name in self.header.names() if name not in self.unused]

    def tidy(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Keep the table's rows of a whole file."""
        if isinstance(self.format, SelfDescribing):
            return cells
        rows = self._drop_empty(cells)
        self._look_for_asides(rows, lambda: [rows])
        self.survey.found = self.survey.found or NOTHING
        return self._table_rows(self._drop_footer(self._first_table(rows)))

    def _drop_empty(self, cells: pd.DataFrame) -> pd.DataFrame:
        return self._clean(cells, EMPTY, partial(drop_empty_rows))

    def _look_for_asides(
        self, cells: pd.DataFrame, blocks: Callable[[], Iterable[pd.DataFrame]]
    ) -> Asides:
        if self.options.keep_all_rows:
            return NOTHING
        spanned = self.format.spanned_rows if isinstance(self.format, Workbook) else ()
        ends_known = self.options.footer_rows is not None
        return self.survey.asides(cells, blocks, self.header, spanned, ends_known)

    def _first_table(self, cells: pd.DataFrame) -> pd.DataFrame:
        if self._past_table:
            self.skipped[SECOND_TABLE] += len(cells)
            return cells.iloc[:0]
        if starts := self._look_for_asides(cells, self._all_rows).second_table:
            cells = self._clean(cells, SECOND_TABLE, partial(drop_second_table, starts=starts))
            self._past_table = SECOND_TABLE in self.cleanups
        return cells

    def _all_rows(self) -> Iterator[pd.DataFrame]:
        return (drop_empty_rows(block) for block, _ in self.format.blocks(BLOCK_CELLS))

    def _drop_asides(self, cells: pd.DataFrame) -> pd.DataFrame:
        header, found = self.header, self.survey.found or NOTHING
        for which, row in enumerate(header.rows):
            could_be_data = header.depth == 1 and any(map(str.isdigit, row))
            if header.width > 1 and any(row) and not could_be_data:
                cleanup = partial(drop_rows_like, cells=row)
                cells = self._clean(cells, REPEATED_HEADER, cleanup, which)
        for which, row in enumerate(header.legends):
            if len(row) <= cells.shape[1]:
                cells = self._clean(cells, LEGEND, partial(drop_rows_like, cells=row), which)
        for column, labels in found.totals.items():
            cleanup = partial(drop_labelled, column=column, labels=labels)
            cells = self._clean(cells, SUBTOTAL, cleanup, column)
        if found.titles:
            cleanup = partial(drop_titles, column=header.body.used[0], labels=found.titles)
            cells = self._clean(cells, TITLE, cleanup)
        return cells

    def _table_rows(self, cells: pd.DataFrame) -> pd.DataFrame:
        width = self.header.width
        if not self.options.keep_all_rows:
            cells = self._drop_asides(cells)
        if isinstance(self.format, Delimited) and cells.iloc[:, width:].notna().any(axis=None):
            cells = self._clean(cells, OVER_LONG, partial(drop_long_rows, width=width))
            if self.skipped[OVER_LONG] and not self.options.skip_long_rows:
                raise self.format.long_row()
        return cells.iloc[:, :width]

    def _clean(
        self, cells: pd.DataFrame, what: str, cleanup: partial, which: int = 0
    ) -> pd.DataFrame:
        """`which` tells apart several cleanups of one kind."""
        kept = cleanup(cells)
        if len(kept) < len(cells):
            self.skipped[what] += len(cells) - len(kept)
            self.cleanups[f"{what} {which}" if which else what] = cleanup
            if what == EMPTY:
                self.has_rows_of_spaces |= cells.drop(index=kept.index).notna().any(axis=None)
        return kept

    def _drop_footer(self, cells: pd.DataFrame, start: int = 0) -> pd.DataFrame:
        """`start` is the first of these rows, if they are only the end of the file."""
        if cells.empty:
            return cells
        rows = self.options.footer_rows
        if rows is None and self.like.options.footer_rows is not None:
            rows = self.like.footer_rows(text_rows(cells.tail(self._tail_rows)))
        if rows is None and not self.options.keep_all_rows:
            earlier = partial(self._rows_before, start)
            rows = count_footer_rows(cells, self.header.width, self.header.body.decimal, earlier)
        rows = min(len(cells), rows or 0)
        if not rows:
            return cells
        self.footer = [" ".join(filled(row)) for row in text_rows(cells.tail(rows))]
        label = filled(text_rows(cells.tail(rows).head(1))[0])[0].split()[0]
        starts = "" if any(map(str.isdigit, label)) else label
        return self._clean(cells, FOOTER, partial(drop_footer, rows=rows, starts=starts))

    @property
    def _tail_rows(self) -> int:
        """How many last rows it takes to judge a footer."""
        return TAIL_ROWS + (self.options.footer_rows or self.like.options.footer_rows or 0)

    def _rows_before(self, row: int) -> Iterator[pd.DataFrame]:
        if not row:
            return
        for block, _ in self.format.blocks(BLOCK_CELLS):
            if block.index[0] >= row:
                return
            yield drop_empty_rows(block.loc[: row - 1])

    def rewound(self) -> Layout:
        """The same layout for another pass, with nothing counted yet."""
        return Layout(self.format, self.options, self.like, self.survey)

    def blocks(self, cells: int = 0) -> Iterator[tuple[pd.DataFrame, float]]:
        """The rows that `tidy` keeps, in blocks, each with the share of the file read so far."""
        blocks = self.format.blocks(cells or BLOCK_CELLS)
        with refusing_damage():
            if isinstance(self.format, SelfDescribing):
                yield from blocks
                return
            held, tail, start = None, self._tail_rows, 0
            for block, done in blocks:
                ready, held = held, self._first_table(self._drop_empty(block))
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
    def summary(self) -> dict[str, str]:
        """The decisions, by name, for people to read."""
        found = self.format.summary | ({"Sheet": self.format.sheet} if self.format.sheet else {})
        if not isinstance(self.format, SelfDescribing):
            first, last = self.header.skip + 1, self.header.first_data_row
            rows = f"rows {first} to {last}" if last > first else f"row {first}"
            found["Header"] = rows if self.header.present else "none"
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
    options = like.complete(options)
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
    if not layout.options.keep_all_rows and not isinstance(layout.format, SelfDescribing):
        layout.beside = table_beside(cells, layout.unused)
        layout.unused += layout.beside
    if isinstance(layout.format, Workbook | Stored):
        layout.format.release()
    return Grid(cells.drop(columns=layout.unused).reset_index(drop=True), layout)
