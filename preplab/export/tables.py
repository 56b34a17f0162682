"""Data files: CSV, Parquet and xlsx."""

import tempfile
import traceback
import zipfile
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from preplab.export.csv_writing import FORMULA, timed_columns, write_csv
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.progress import Cancelled, report
from preplab.runtime.words import quote

XLSX_ROWS, XLSX_COLUMNS, XLSX_CHARACTERS = 1_048_575, 16_384, 32_767
# Excel has no dates beyond these, and spreadsheets disagree on the first two months of 1900.
XLSX_DATES = pd.Timestamp("1900-03-01"), pd.Timestamp("9999-12-31 23:59:59")
XLSX_OPTIONS: dict[str, Any] = {
    "constant_memory": True,
    "default_date_format": "yyyy-mm-dd hh:mm:ss",
    "nan_inf_to_errors": True,
    "use_zip64": True,  # Comes into play only for a sheet of over 2 GB.
}
Blocks = Iterable[pd.DataFrame]


def in_blocks(table: pd.DataFrame, label: str, cells: int = 10_000_000) -> Blocks:
    rows = max(1, cells // table.shape[1])
    for start in range(0, len(table), rows):
        report(label, start / len(table))
        yield table.iloc[start : start + rows]


def _csv(blocks: Blocks, path: Path, timed: Set[str] = frozenset()) -> None:
    """A column of dates keeps one spelling, unless its first time of day is in a later block."""
    with path.open("wb") as file:
        for place, block in enumerate(blocks):
            timed = timed | timed_columns(block)
            write_csv(block, file, place == 0, timed)


def _arrow(block: pd.DataFrame) -> pa.Table:
    """Text as plain strings, so that every block has the same schema."""
    text = _text_columns(block).columns
    block = block.astype(dict.fromkeys(text, "str"))
    return pa.Table.from_pandas(block, preserve_index=False).replace_schema_metadata()


def _parquet(blocks: Blocks, path: Path) -> None:
    tables = map(_arrow, blocks)
    first = next(tables)
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(path, first.schema, use_dictionary=repeating) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _xlsx(blocks: Blocks, path: Path) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # The sheet is spooled beside the output, as the temporary folder may be small or in memory.
    with (
        tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as spool,
        path.open("wb") as file,
    ):
        book = xlsxwriter.Workbook(file, XLSX_OPTIONS | {"tmpdir": spool})
        sheet = book.add_worksheet("data")
        try:
            _fill_sheet(sheet, blocks)
            book.close()
        except FileCreateError as error:
            _close_archive(cause := error.args[0])
            raise cause from None
        except Cancelled as error:
            _close_archive(error)
            raise
        finally:
            with suppress(OSError):  # Left open on a full disk, it would complain when collected.
                sheet.row_data_fh.close()


def _close_archive(error: BaseException) -> None:
    """XlsxWriter leaves its zip open after a failed write, to print a traceback when collected."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for value in frame.f_locals.values():
            if isinstance(value, zipfile.ZipFile):
                with suppress(OSError, ValueError):
                    value.close()


def _fill_sheet(sheet: Any, blocks: Blocks) -> None:
    # Every string is a text cell: by default some would become formulas or links.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
    sheet.add_write_handler(pd.Timestamp, _write_date)
    row = 1
    for block in blocks:
        _check_fits_sheet(block, row - 1)
        if row == 1:
            sheet.write_row(0, 0, list(block))
        for cells in block.astype(object).where(block.notna(), None).to_numpy().tolist():
            sheet.write_row(row, 0, cells)
            row += 1


def _write_date(sheet: Any, row: int, column: int, date: pd.Timestamp, *style: Any) -> int:
    if XLSX_DATES[0] <= date <= XLSX_DATES[1]:
        return sheet.write_datetime(row, column, date, *style)
    return sheet.write_string(row, column, date.isoformat(" ").removesuffix(" 00:00:00"))


def _check_fits_sheet(block: pd.DataFrame, rows_before: int = 0) -> None:
    if rows_before + len(block) > XLSX_ROWS or block.shape[1] > XLSX_COLUMNS:
        raise PrepError(
            f"A worksheet holds {XLSX_ROWS:,} rows and {XLSX_COLUMNS:,} "
            "columns, and this table has "
            "more. Choose CSV or Parquet."
        )
    for name, column in _text_columns(block).items():
        if column.astype("str").str.len().max() > XLSX_CHARACTERS:
            raise PrepError(
                f"A cell holds {XLSX_CHARACTERS:,} characters, and {quote(name)} has longer text. "
                "Choose CSV or Parquet."
            )


WRITERS: dict[str, Callable[[Blocks, Path], None]] = {
    "csv": _csv,
    "parquet": _parquet,
    "xlsx": _xlsx,
}


def write_table(table: pd.DataFrame, path: Path, form: str) -> None:
    if form == "xlsx":
        _check_fits_sheet(table)
    cells = 100_000 if form == "xlsx" else 20_000_000
    write = partial(_csv, timed=timed_columns(table)) if form == "csv" else WRITERS[form]
    write(in_blocks(table, f"Writing {path.name}", cells), path)


def as_one_table(parts: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Training and test rows in source order, with a first column that says which is which."""
    name = unique_names(["split"], taken=parts["train"].columns)[0]
    return pd.concat(parts, names=[name, None]).reset_index(level=0).sort_index()


def _text_columns(table: pd.DataFrame) -> pd.DataFrame:
    return table.select_dtypes(exclude=["number", "datetime"])


def count_formulas(table: pd.DataFrame) -> int:
    """How many names and cells get an apostrophe in CSV."""
    columns = [pd.Series(table.columns), *(column for _, column in _text_columns(table).items())]
    total = 0
    for counts in (column.value_counts(sort=False) for column in columns):
        runs = pc.match_substring_regex(pa.array(counts.index.astype("str")), FORMULA)
        total += int(counts[np.asarray(runs)].sum())
    return total
