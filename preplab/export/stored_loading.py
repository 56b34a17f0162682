"""The script's lines for a file that names and types its own columns, such as Parquet."""

from dataclasses import dataclass

import pandas as pd
import pyarrow.parquet as pq

from preplab.codegen.printer import Printer
from preplab.export.spellings import CELLS
from preplab.reading.formats import Parquet, SelfDescribing, Stored
from preplab.reading.stored import FIXED_WIDTH
from preplab.runtime.names import tidy_names

CALLS = {
    "ARFF": "read_arff(path)",
    "Stata": "pd.read_stata(path)",
    "SPSS": "pd.read_spss(path)",
}


@dataclass(frozen=True)
class StoredReading:
    """`code` gives `frame`, whose columns have PrepLab's names."""

    code: str
    frame: pd.DataFrame


def stored_reading(stored: SelfDescribing, printer: Printer) -> StoredReading:
    if isinstance(stored, Parquet):
        code, frame, names = _parquet(stored)
    else:
        code, frame, names = _call(stored, printer), stored.frame(), stored.header.names()
    if list(frame.columns) != names:
        code += f".set_axis({printer.constant('NAMES', repr(names))}, axis=1)"
    return StoredReading(code, frame.set_axis(names, axis=1))


def _call(stored: Stored, printer: Printer) -> str:
    given = "".join(f", {key}={printer.code(value)}" for key, value in stored.arguments.items())
    if stored.kind == FIXED_WIDTH:
        return f"pd.read_fwf(path{given}, dtype=str, na_filter=False)"
    return CALLS.get(stored.kind) or f"pd.json_normalize(json_records(path){given})"


def _parquet(stored: Parquet) -> tuple[str, pd.DataFrame, list[str]]:
    index, cells = stored.index, stored.header.cells
    kept = [name for name in [*index.stored, *index.ranges] if name in cells]
    if len(set(cells)) < len(cells) or (kept and index.row_numbers):
        code = "pq.ParquetFile(path).read()"  # pandas cannot read these as they are.
        code += f".drop_columns({index.row_numbers!r})" if index.row_numbers else ""
        code += ".to_pandas(ignore_metadata=True)"
        order = list(cells)
    else:
        code = "pd.read_parquet(path)"
        if kept:
            code += ".reset_index(allow_duplicates=True)" if index.stored else ".reset_index()"
        elif not index.is_plain:
            code += ".reset_index(drop=True)"
        order = [*kept, *(name for name in cells if name not in kept)]
    own = dict(zip(cells, tidy_names(cells), strict=True))
    names = stored.header.names() if order == list(cells) else [own[name] for name in order]
    return code, eval(code, {"pd": pd, "pq": pq, "path": stored.path}), names


def plain_cells(column: pd.Series, is_number: bool) -> str:
    """An expression in CELLS that gives the column a type which the conversions take."""
    kind = column.dtype
    if isinstance(kind, pd.PeriodDtype):
        return f"{CELLS}.dt.start_time"
    if kind.kind == "m" and not is_number:
        return f"{CELLS}.map(duration_text, na_action='ignore').astype(str)"
    if kind.kind == "f" and kind.itemsize < 8:
        return f"{CELLS}.astype('float32').astype(str).astype(float)"
    is_text = kind.kind in "OUS" and kind != "str"
    return f"{CELLS}.astype(str)" if is_text else CELLS
