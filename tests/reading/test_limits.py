"""Small files that unpack hugely are refused before they are built."""

import gzip
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from preplab.reading.isolated import stream
from tests.helpers import fresh_path, refusal, run
from tests.reading.files import as_workbook

ROWS = [["a", "b"], *([n, n + 0.5] for n in range(20))]


def parquet(column, **options):
    pq.write_table(pa.table({"a": column}), path := fresh_path(), store_schema=False, **options)
    return path


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [text])


FILES = {
    "far cell": lambda: as_workbook(ROWS, lambda _, sheet: sheet.write(1_048_575, 16_000, "x")),
    "long text": lambda: as_workbook([["a"], *[["word " * 6000]] * 2000]),
    "long merged text": lambda: as_workbook(
        [["a", "b"], *[["", 1]] * 2000], lambda _, sheet: sheet.merge_range("A2:A2001", "x" * 30000)
    ),
    "Parquet of one value": lambda: parquet(pa.repeat(1, 5_000_000)),
    "Parquet of long text": lambda: parquet(repeated("word " * 6000, 200_000)),
    "Parquet of long lists": lambda: parquet(
        pa.ListArray.from_arrays([0, 9999], repeated("x" * 9999, 9999))
    ),
    "short rows": lambda: ",".join(f"c{n}" for n in range(4000)) + "\n" + "1\n" * 10_000,
    "gzip": lambda: gzip.compress(b"a\n" + b"1\n" * 10_000_000),
}


@pytest.mark.parametrize("kind", FILES)
def test_the_refusal_names_the_limit(kind, monkeypatch):
    monkeypatch.setenv("PREPLAB_MAX_UNPACKED_MB", "256")
    message = refusal(FILES[kind]())
    assert "the limit" in message and "PREPLAB_MAX_UNPACKED_MB" in message


def test_a_note_in_the_last_row_is_no_obstacle():
    book = as_workbook(ROWS, lambda _, sheet: sheet.write(1_048_575, 3, "note"))
    assert run(book).table.frame.shape == (20, 2)


def test_a_reader_that_crashes_ends_only_its_own_process():
    with pytest.raises(RuntimeError, match="crashed"):
        list(stream(os._exit, 1, memory=2**30))
