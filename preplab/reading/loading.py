"""From a file's rows to the rows of its table."""

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.runtime.names import tidy_names

TEXT = pd.ArrowDtype(pa.string())  # pandas reads this twenty times faster than "str".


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
