"""The cells of a typed Arrow table, as a text file would have them."""

import json
from datetime import timedelta

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.portable.sheets import duration_text
from preplab.runtime.names import tidy_names


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """Fractions as float64, and all else as the text that a person would write for it."""
    columns = [
        _as_written(column, field)
        for column, field in zip(table.columns, table.schema, strict=True)
    ]
    return pa.table(columns, tidy_names(table.column_names)).to_pandas(split_blocks=True)


def _as_written(column: pa.ChunkedArray, field: pa.Field) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_dictionary(column.type) and "string" in str(column.type.value_type):
        return column.cast(pa.large_string())
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if frequency := _period_frequency(field):
        column = _period_starts(column, frequency)
    kind = column.type
    if pa.types.is_float64(kind):
        return column
    if pa.types.is_floating(kind):  # By its digits: a plain cast makes -999.9 into -999.90002.
        return column.cast(pa.float32()).cast(pa.large_string()).cast(pa.float64())
    if pa.types.is_time(kind):
        return pc.replace_substring_regex(column.cast(pa.large_string()), r"\.0+$", "")
    if pa.types.is_duration(kind):
        lengths = column.cast(pa.duration("us"), safe=False).cast(pa.int64())
        distinct = lengths.unique().drop_null()
        text = [duration_text(timedelta(microseconds=length)) for length in distinct.to_pylist()]
        return pa.array(text, pa.large_string()).take(pc.index_in(lengths, distinct))
    if pa.types.is_nested(kind) or "binary" in str(kind) or isinstance(kind, pa.BaseExtensionType):
        cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.array(cells, pa.large_string())
    return column.cast(pa.large_string())


def _period_frequency(field: pa.Field) -> str | None:
    """Arrow knows pandas' periods as a type only once pandas has used one in this process."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    return getattr(field.type, "freq", None)


def _period_starts(column: pa.ChunkedArray, frequency: str) -> pa.Array:
    ordinals = column.cast(pa.int64()).fill_null(pd.NaT.value).to_numpy()
    periods = pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
    return pa.array(periods.start_time.as_unit("s"))
