"""The ways in which a column's cells are written: a small summary to which each block adds."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.cells import to_number
from preplab.reading.columns import Column
from preplab.reading.percentages import Reach

MOST_SHAPES = 20_000
DAY_AND_MONTH = r"^\s*(?:[A-Za-z]+[, ]+)?(?P<start>\d\d?[ ./-]+\d\d?)\D"


@dataclass
class Shapes:
    """For each shape, such as `1,111.11`, its first cell and its rows, in the file's order.

    `reach` is taken only where per cent is in play.
    """

    first: dict[str, str] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)
    reach: Reach = field(default_factory=Reach)

    @classmethod
    def in_column(cls, cells: pd.Series, column: Column) -> Self:
        shapes = cls.of(cells, dated=column.type == "date")
        if column.unit is not None and cells.dtype == "float64" and cells.count():
            shapes = cls({"1": "1"}, {"1": cells.count()})  # Stored numbers name no unit.
        if column.type == "number" and (column.unit == "%" or "%" in "".join(shapes.rows)):
            given = column.convert.keywords
            numbers = to_number(cells, given.get("decimal", "."), given.get("missing", ()))
            shapes.reach = Reach.of(cells, numbers)
        return shapes

    @classmethod
    def of(cls, cells: pd.Series, dated: bool) -> Self:
        """The shape of a date includes the two numbers that could be day and month."""
        if cells.dtype == "float64":
            cells = cells.astype("str") if dated else cells.head(0).astype("str")
        text = pa.chunked_array(pa.array(cells)).cast(pa.string()).drop_null().combine_chunks()
        if not len(text):
            return cls()
        shapes = _without_digits(text)
        if dated:
            starts = pc.struct_field(pc.extract_regex(text, DAY_AND_MONTH), 0).fill_null("")
            shapes = pc.binary_join_element_wise(starts, shapes, " ")
        encoded = shapes.dictionary_encode()
        codes, names = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
        # Codes are given in order of appearance, so their running maximum rises at each first.
        firsts = np.searchsorted(np.maximum.accumulate(codes), np.arange(len(names), dtype="int32"))
        return cls(
            dict(zip(names, text.take(firsts).to_pylist(), strict=True)),
            dict(zip(names, np.bincount(codes).tolist(), strict=True)),
        )

    def add(self, other: Shapes) -> None:
        self.reach |= other.reach
        for shape, rows in other.rows.items():
            if shape in self.rows or len(self.rows) < MOST_SHAPES:
                self.first.setdefault(shape, other.first[shape])
                self.rows[shape] = self.rows.get(shape, 0) + rows

    @property
    def examples(self) -> pd.Series:
        return pd.Series(list(self.first.values()), dtype="str")


def _without_digits(text: pa.Array) -> pa.Array:
    """Each digit as `1`, but for a leading zero. On bytes, as a pattern takes ten times as long."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int32)[text.offset :][: len(text) + 1]
    letters = np.frombuffer(data or b"", np.uint8)[: starts[-1]]
    figures = letters - ord("0")
    digit = figures < 10
    inner = np.r_[False, digit]
    inner[starts] = False
    changed = digit & (inner[:-1] | (figures > 0))
    shaped = pa.py_buffer(letters - changed * (figures - 1))
    return pa.Array.from_buffers(text.type, len(text), [None, offsets, shaped], offset=text.offset)
