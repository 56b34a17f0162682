"""Stray quotation marks, between which many rows of a text file become one cell."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.header import Header
from preplab.reading.rows import BLANKS, is_value

MOST_LINES_TRIED = 50
FEWEST_LINES_OF_TEXT = 4  # With no values to go by, a short address could pass for rows.


def swallowing_row(cells: pd.DataFrame, separator: str, header: Header) -> int | None:
    """The first row that falls apart into whole rows of the table at its line breaks."""
    suspects = np.zeros(len(cells), dtype=bool)
    for _, column in cells.items() if header.width > 1 else ():
        if _has_line_break(text := column.array.__arrow_array__()):
            breaks = pc.count_substring_regex(text, r"[\r\n]+").fill_null(0).to_numpy()
            marks = pc.count_substring(text, separator).fill_null(0).to_numpy()
            suspects |= (breaks > 0) & (marks >= 0.8 * breaks * (header.width - 1))
    rows = cells[suspects].to_numpy(dtype=object, na_value="") if suspects.any() else []
    for place, row in zip(cells.index[suspects], rows, strict=True):
        if _is_several_rows(separator.join(row), separator, header):
            return int(place)
    return None


def _has_line_break(text: pa.ChunkedArray) -> bool:
    """By the raw bytes, which is many times quicker than cell by cell."""
    buffers = (chunk.buffers()[2] for chunk in text.chunks)
    return any(b"\n" in (raw := data.to_pybytes()) or b"\r" in raw for data in buffers if data)


def _is_several_rows(text: str, separator: str, header: Header) -> bool:
    lines = re.split(r"[\r\n]+", text, maxsplit=MOST_LINES_TRIED)[:MOST_LINES_TRIED]
    rows = [[cell.strip() for cell in line.split(separator)] for line in lines]
    typed = header.body.typed

    def fits(row: list[str]) -> bool:
        if len(row) < header.width or any(row[header.width :]):
            return False
        return all(row[place] in BLANKS or is_value(row[place]) for place in typed)

    return sum(map(fits, rows)) > 0.7 * len(rows) and bool(
        typed or len(rows) >= FEWEST_LINES_OF_TEXT
    )
