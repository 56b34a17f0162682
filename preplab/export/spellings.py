"""A column's distinct cells, on which pieces of pandas source are tried."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from preplab.codegen.formatting import raw
from preplab.codegen.printer import Printer

CELLS = "cells"  # Stands for the column in a conversion.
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
    def of(cls, cells: pd.Series, values: pd.Series) -> "Spellings":
        cells = cells.astype("str") if isinstance(cells.dtype, pd.ArrowDtype) else cells
        if cells.dtype == "object" or isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype("str")
        first = (~cells.duplicated() & cells.notna()).to_numpy()
        values = values[first].astype("str") if values.dtype == "category" else values[first]
        return cls(cells[first].reset_index(drop=True), values.reset_index(drop=True))

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == "str"

    def without(self, gaps: list[str]) -> "Spellings":
        kept = ~self.cells.isin(gaps) if self.is_text else slice(None)
        return Spellings(self.cells[kept], self.values[kept])

    def result(self, code: str) -> pd.Series:
        return eval(code, {"pd": pd, "np": np, CELLS: self.cells})

    def wrong(self, found: pd.Series) -> pd.Series:
        if self.values.dtype == "float64":
            close = np.isclose(found, self.values, rtol=2e-14, atol=0, equal_nan=True)
            return pd.Series(~close, self.values.index)
        return ~((found == self.values) | (found.isna() & self.values.isna()))

    def edited(self, code: str) -> "Spellings":
        return Spellings(self.result(code), self.values)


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
