"""A column's distinct cells, on which pieces of pandas source are tried."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.codegen.formatting import raw
from preplab.codegen.printer import Printer

CELLS = "cells"  # Stands for the column in a conversion.
TEXT_TYPES = (pd.ArrowDtype, pd.CategoricalDtype)
ONE_DIGIT = bytes.maketrans(b"12345678", b"99999999")
MOST_NAMED_STRAYS = 8
STRIP = ".str.strip()"
LENIENT = ", errors='coerce'"
AS_FLOAT = ".astype(float)"
DECIMAL_COMMA = ".str.replace(',', '.')"


@dataclass(frozen=True)
class Spellings:
    """A column's distinct cells, and the value of each."""

    cells: pd.Series
    values: pd.Series

    @classmethod
    def of(cls, cells: pd.Series, values: pd.Series) -> Spellings:
        is_text = cells.dtype == "object" or isinstance(cells.dtype, TEXT_TYPES)
        first = _first_rows(cells.astype("str") if cells.dtype == "object" else cells)
        cells, values = (each.iloc[first].reset_index(drop=True) for each in (cells, values))
        values = values.astype("str") if values.dtype == "category" else values
        return cls(cells.astype("str") if is_text else cells, values)

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == "str"

    def without(self, gaps: list[str]) -> Spellings:
        return self.where(~self.cells.isin(gaps)) if self.is_text else self

    def where(self, kept: pd.Series) -> Spellings:
        return Spellings(self.cells[kept], self.values[kept])

    def shapes(self) -> pd.Series:
        """A code for each cell, the same for those that differ only in the digits 1 to 9."""
        text = pa.table({CELLS: self.cells})[CELLS].combine_chunks()
        *others, characters = text.buffers()
        alike = pa.py_buffer(characters.to_pybytes().translate(ONE_DIGIT))
        text = pa.Array.from_buffers(text.type, len(text), [*others, alike], offset=text.offset)
        return pd.Series(
            text.dictionary_encode().indices.fill_null(-1).to_numpy(), self.cells.index
        )

    def result(self, code: str) -> pd.Series:
        return eval(code, {"pd": pd, "np": np, CELLS: self.cells})

    def wrong(self, found: pd.Series) -> pd.Series:
        if self.values.dtype == "float64":
            close = np.isclose(found, self.values, rtol=2e-14, atol=0, equal_nan=True)
            return pd.Series(~close, self.values.index)
        return ~((found == self.values) | (found.isna() & self.values.isna()))

    def edited(self, code: str) -> Spellings:
        return Spellings(self.result(code), self.values)


def _first_rows(cells: pd.Series) -> np.ndarray:
    """Where each distinct cell first stands. Codes are given out in that order, from 0."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(pd.factorize(cells)[0]), prepend=-1))


def helpful(
    spellings: Spellings, start: str, edits: list[str], finish: Callable[[str], str] = str
) -> str:
    """`start` with those of the edits without which more cells would come out wrong."""

    def faults(chosen: list[str]) -> int:
        code = finish("".join([start, *chosen]))
        return int(spellings.wrong(spellings.result(code)).sum())

    if not faults([]):
        return start
    fewest = faults(edits)
    for edit in edits:
        if (found := faults(others := [other for other in edits if other != edit])) <= fewest:
            edits, fewest = others, found
    return "".join([start, *edits])


def replacing(fixes: dict[Any, Any], printer: Printer) -> str:
    if not fixes:
        return ""
    if all(pd.isna(value) for value in fixes.values()):
        return f".replace({printer.columns(list(fixes), 'STRAYS')}, np.nan)"
    items = (f"{cell!r}: {'np.nan' if pd.isna(to) else repr(to)}" for cell, to in fixes.items())
    return f".replace({named_if_long('{' + ', '.join(items) + '}', 'SPELLINGS', printer)})"


def named_if_long(code: str, name: str, printer: Printer) -> str:
    return code if len(code) < 50 else printer.constant(name, code)


def regex_edit(pattern: str, replacement: str) -> str:
    return f".str.replace({raw(pattern)}, {raw(replacement)}, regex=True)"
