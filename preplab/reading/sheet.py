"""One sheet of a workbook as a grid of text, put together from what `sheet_cells` sends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.rows import text_rows
from preplab.reading.sheet_cells import Chunk, SheetFacts
from preplab.reading.source import check_unpacked_size, check_width
from preplab.reading.xlsx import Range


@dataclass(frozen=True)
class Sheet:
    """Rows and columns keep their numbers, from 0. Empty rows are left out."""

    cells: pd.DataFrame
    facts: SheetFacts

    def top(self, rows: int) -> list[list[str]]:
        """The first rows, with the empty ones."""
        last = self.cells.index[-1] if len(self.cells) else -1
        return text_rows(self.cells.head(rows).reindex(range(min(rows, last + 1))))

    def merged_bytes(self, ranges: Sequence[Range]) -> int:
        """How much text it takes to give each row of these ranges its own copy."""
        amount, (tops, lefts, bottoms, _) = 0, np.array(ranges, dtype=int).reshape(-1, 4).T
        for column in self.cells.columns.intersection(np.unique(lefts)):
            own, index = lefts == column, self.cells.index
            starts, stops = index.searchsorted(tops[own]), index.searchsorted(bottoms[own] + 1)
            lengths = pc.binary_length(pa.array(self.cells[column])).fill_null(0).to_numpy()
            amount += int(np.pad(lengths, (0, 1))[starts] @ (stops - starts))
        return amount


def receive_sheet(messages: Iterator[Any], file_size: int) -> Sheet:
    rows: list[int] = []
    chunks, width, text = [], 0, 0
    while isinstance(message := next(messages), Chunk):
        width = len(message.numbers) // len(message.rows)
        rows += message.rows
        chunks.append(_by_column(message, width))
        text += chunks[-1].buffers()[2].size
        check_width(width)
        check_unpacked_size(text, len(rows) * width, file_size)
    check_width(message.left + width)
    blanks = [pa.nulls(len(rows), pa.string())] * message.left
    columns = blanks + [_column(chunks, place, width) for place in range(width)]
    arrays = dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns)))
    return Sheet(pd.DataFrame(arrays, pd.Index(rows, dtype="int64"), copy=False), message)


def _column(chunks: list[pa.Array], place: int, width: int) -> pa.ChunkedArray:
    heights = [len(chunk) // width for chunk in chunks]
    pieces = [chunk.slice(place * rows, rows) for chunk, rows in zip(chunks, heights, strict=True)]
    return pa.chunked_array(pieces)


def _by_column(chunk: Chunk, width: int) -> pa.Array:
    """The chunk's cells as text, one column after another."""
    numbers = np.frombuffer(chunk.numbers)
    is_word = np.isnan(numbers)
    words = pa.array(chunk.words, pa.string())
    pool = [_number_text(numbers[~is_word]), pc.if_else(pc.equal(words, ""), None, words)]
    places = np.where(is_word, len(pool[0]) + is_word.cumsum(), (~is_word).cumsum()) - 1
    return pa.concat_arrays(pool).take(places.reshape(-1, width).T.ravel())


def _number_text(numbers: np.ndarray) -> pa.Array:
    """As pandas writes them. Arrow is quicker, and differs only for the very large and small."""
    text, sizes = pa.array(numbers + 0.0).cast(pa.string()), np.abs(numbers)
    far = (sizes >= 1e10) | ((sizes < 1e-4) & (sizes > 0))
    if not far.any():
        return text
    own = [str(int(number) if number.is_integer() else number) for number in numbers[far].tolist()]
    return pc.replace_with_mask(text, pa.array(far), pa.array(own))
