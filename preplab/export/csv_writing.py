"""CSV output that is quick to write and safe to open in a spreadsheet."""

import contextlib
from collections.abc import Set
from typing import BinaryIO

import pandas as pd

# Not lazily: scikit-learn, in another thread, would trip over a half-imported polars.
import polars
import pyarrow as pa
import pyarrow.compute as pc

from preplab.portable import guarding
from preplab.runtime.names import unique_names

# As `guarding.FORMULA`, in the dialect of Arrow, whose \w knows only ASCII.
FORMULA = guarding.FORMULA.replace(r"[^\W\d_]", r"\pL")


def for_csv(column: pa.Array, is_timed: bool = False) -> pa.Array:
    """Put an apostrophe before text that a spreadsheet would run; write `7`, not `7.0`."""
    if pa.types.is_floating(column.type):
        shorter = [pa.int64()]
    elif pa.types.is_timestamp(column.type):
        shorter = [pa.timestamp("s") if is_timed else pa.date32()]
    elif pa.types.is_dictionary(column.type):
        return for_csv(column.dictionary).take(column.indices)
    elif pa.types.is_integer(column.type):
        shorter = []
    else:
        return pc.replace_substring_regex(column.cast(pa.large_string()), FORMULA, r"'\1")
    for kind in shorter:
        with contextlib.suppress(pa.ArrowInvalid):  # The cast refuses to lose anything.
            column.slice(0, 8).cast(kind)
            return column.cast(kind)
    return column


def _arrow(column: pd.Series) -> pa.Array:
    """Arrow's own search for NaN takes nearly as long as printing the numbers."""
    is_complete = column.dtype == "float64" and not column.hasnans
    return pa.array(column.to_numpy() if is_complete else column)


def timed_columns(table: pd.DataFrame) -> set[str]:
    """The dates that have a time of day in any row."""
    dates = table.select_dtypes("datetime")
    return {name for name, column in dates.items() if (column > column.dt.normalize()).any()}


def write_csv(
    table: pd.DataFrame, file: BinaryIO, header: bool = True, timed: Set[str] = frozenset()
) -> None:
    """`timed` dates get a time even at midnight. Only numbers go without quotation marks."""
    timed = timed | timed_columns(table)
    names = for_csv(pa.array(table.columns, pa.string())).to_pylist()
    columns = [for_csv(_arrow(column), name in timed) for name, column in table.items()]
    columns = [c.cast(pa.string()) if pa.types.is_temporal(c.type) else c for c in columns]
    # polars prints floats three times as fast as Arrow does.
    polars.DataFrame(pa.table(columns, unique_names(names))).write_csv(
        file,
        include_header=header,
        quote_style="non_numeric",
        null_value="" if len(names) > 1 else '""',  # An empty line would be skipped by readers.
    )
