"""From a file's rows to the rows of its table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.portable.names import tidy_names

TEXT = pd.ArrowDtype(pa.string())  # pandas reads this twenty times faster than "str".


def header_names(file: Any, width: int, **dialect: Any) -> list[str]:
    """The names in a text file's header, made tidy, with spare ones for trailing separators."""
    header = pd.read_csv(file, header=None, nrows=1, dtype="str", na_filter=False, **dialect)
    return tidy_names(header.iloc[0], width)


def under_header(sheet: pd.DataFrame, skip: int, header: bool) -> pd.DataFrame:
    """The table in a sheet of text, after `skip` rows of titles."""
    names = tidy_names(sheet.iloc[skip].fillna("") if header else [], sheet.shape[1])
    return sheet.iloc[skip + header :].set_axis(names, axis=1)


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Fractions as float64 and all else as text, in which long whole numbers stay whole."""
    columns = []
    for column in table.columns:
        if pa.types.is_floating(column.type):
            columns.append(column.cast(pa.float64()))
        elif pa.types.is_nested(column.type) or "binary" in str(column.type):
            cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
            columns.append(pa.array(cells, pa.large_string()))
        else:
            columns.append(column.cast(pa.large_string()))
    return pa.table(columns, tidy_names(table.column_names)).to_pandas(split_blocks=True)


def is_blank(column: pd.Series) -> np.ndarray:
    blank = column.isna()
    if column.dtype != "float64" and not blank.all():
        blank |= column.str.strip().eq("")
    return blank.to_numpy(dtype=bool)


def empty_rows(table: pd.DataFrame) -> np.ndarray:
    """Which rows have nothing in any cell."""
    empty = np.ones(len(table), dtype=bool)
    for _, column in table.items():
        if not empty.any():
            break
        empty[empty] = is_blank(column if empty.all() else column[empty])
    return empty


def drop_empty_rows(table: pd.DataFrame) -> pd.DataFrame:
    empty = empty_rows(table)
    return table[~empty] if empty.any() else table


def drop_long_rows(table: pd.DataFrame, width: int) -> pd.DataFrame:
    """Skip the rows that have more values than the header has names."""
    spare = table.iloc[:, width:].apply(lambda cells: cells.fillna("").str.strip())
    return table[spare.eq("").all(axis=1)]


def drop_rows_like(table: pd.DataFrame, cells: Sequence[str]) -> pd.DataFrame:
    """Skip a row of units, or the copies of the header that joining several exports leaves."""
    copies = table
    for place, cell in enumerate(cells):
        if len(copies):
            copies = copies[copies.iloc[:, place].fillna("").str.strip() == cell]
    return table.drop(index=copies.index) if len(copies) else table


def drop_footer(table: pd.DataFrame, rows: int, starts: str) -> pd.DataFrame:
    """Skip the notes or totals below the table, if this file has them too."""
    text = "".join(str(cell).strip() for cell in table.tail(rows).iloc[0].dropna())
    return table.iloc[:-rows] if text.startswith(starts) else table
