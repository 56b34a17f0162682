"""Parquet as pandas and databases meant it, and the formats that libraries read."""

import datetime
import decimal
import json
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from preplab.reading.grid import read_grid
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.report.bundle import Bundle
from tests.helpers import command, fresh_path, lists, recipe_file, refusal, run, save
from tests.reading.files import read

X = pd.DataFrame({"x": [1.5, 2.5, 3.5]})
DAYS = list(pd.to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"]))
INDEXES = {
    "row numbers": (pd.Index([7, 3, 3]), {}),
    "a slice": (pd.RangeIndex(5, 8), {}),
    "named range": (pd.RangeIndex(10, 40, 10, name="n"), {"n": [10, 20, 30]}),
    "named": (pd.Index(list("aba"), name="n"), {"n": list("aba")}),
    "dates": (pd.DatetimeIndex(DAYS), {"__index_level_0__": DAYS}),
    "group and row": (
        pd.MultiIndex.from_arrays([list("aba"), [4, 5, 6]], names=["n", None]),
        {"n": list("aba")},
    ),
}


@pytest.mark.parametrize("kind", INDEXES)
def test_pandas_index_is_data_unless_it_numbers_the_rows(kind):
    index, columns = INDEXES[kind]
    assert lists(read(X.set_axis(index).to_parquet(row_group_size=2)).frame) == lists(X) | columns


def parquet(**columns):
    pq.write_table(pa.table(columns), path := fresh_path("data.parquet"))
    return path


def test_typed_cells_are_written_as_people_would():
    path = parquet(
        id=pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()),
        seconds=pa.array([90, 100 * 3600], pa.duration("s")),
        nanos=pa.array([1_500_000_000, None], pa.duration("ns")),
        at=[datetime.time(8, 30), None],
        money=[decimal.Decimal("1.50"), decimal.Decimal("2.25")],
        tags=[["a"], None],
    )
    assert lists(read_grid(Source(path), ReadOptions()).cells.iloc[:, :4]) == {
        "id": [str(uuid.UUID(int=1)), None],
        "seconds": ["0:01:30", "100:00:00"],
        "nanos": ["0:00:01.500000", None],
        "at": ["08:30:00", None],
    }
    typed = lists(read(path).frame)
    assert (typed["money"], typed["seconds"], typed["at"]) == (
        [1.5, 2.25],
        [1.5, 6000],
        [510, None],
    )


def test_periods_are_their_first_days_and_float32_keeps_its_digits():
    table = pd.DataFrame({"month": pd.period_range("2024-01", periods=3, freq="M")})
    table["a"] = np.array([-999.9, 0.1, 2], "float32")
    found = read(table.to_parquet(), columns={"a": {"missing": ["-999.9"]}})
    assert lists(found.frame) == {"month": DAYS, "a": [None, 0.1, 2]}


def test_partition_columns_come_from_the_folders():
    table = X.assign(town=["São Paulo", "a/b", None], year=[2023, 2024, 2024])
    table.to_parquet(folder := fresh_path("parts"), partition_cols=["year", "town"])
    out = fresh_path("out.parquet")
    assert command("apply", recipe_file(), folder, "--fit", save(table), "--out", out)[0] == 0
    assert lists(pd.read_parquet(out).sort_values("x")) == lists(table)


TABLE = {"depth": [1.5, None, 12.25], "site": ["New York", "Oslo", "New York"]}
RECORDS = [dict(zip(TABLE, row, strict=True)) for row in zip(*TABLE.values(), strict=True)]
TEXTS = {
    "JSON records": json.dumps(RECORDS, indent=2),
    "JSON lines": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "wrapped JSON": json.dumps({"count": 3, "data": RECORDS}),
    "ARFF": "% It's, a comment\n@RELATION t\n@attribute depth real\n@attribute 'site' string\n"
    "@DATA\n1.5, 'New York'\n% more\n?,Oslo\n12.25,'New York'\n%\n",
    "spaces": ' depth site\n  1.5 "New York"\n ?  Oslo\n12.25\t"New York"\n'.replace("\t", "  "),
    "fixed widths": "depth  site\n  1.5  New York\n       Oslo\n12.25  New York\n",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_other_text_formats(kind):
    assert lists(read(TEXTS[kind]).frame) == TABLE


def test_json_keeps_long_numbers_nested_fields_and_late_keys():
    text = '{"id": 12345678901234567891, "a": {"b": true}}\n{"id": null, "c": 1.5}\n'
    assert lists(read(text).frame) == {
        "id": ["12345678901234567891", None],
        "a.b": ["True", None],
        "c": [None, 1.5],
    }


def test_stata_and_spss_give_their_labels():
    table = pd.DataFrame(TABLE)
    table.astype({"site": "category"}).to_stata(stata := fresh_path(), write_index=False)
    labels = {"site": {1: "New York", 2: "Oslo"}}
    coded = table.assign(site=[1, 2, 1])
    pyreadstat.write_sav(coded, spss := fresh_path(), variable_value_labels=labels)
    assert lists(read(stata).frame) == lists(read(spss).frame) == TABLE
    Bundle(run(spss)).files["requirements.txt"](needs := fresh_path())
    assert "pyreadstat==" in needs.read_text()


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("1 2.5 3\n4 5.5 6\n7 8.5 9\n", (3, 3)),
        ('18.0   8   307.0\t"ford torino"\n15.0   8   350.0\t"buick"\n' * 2, (4, 4)),
        ("Station 4, hourly\n\nt  a  b\n1  2.5  3\n2  3.5  4\n3  4.5  5\n", (3, 3)),
        ("full name\nAl Bo\nCy Di\nEd Fa\n", (3, 1)),
        ("home address\n12 Elm\n14 Oak\n16 Ash\n", (3, 1)),
        ("when\n2024-01-01 10:00\n2024-01-02 11:00\n2024-01-03 12:00\n", (3, 1)),
        ("amount\n1 200\n3 400\n5 600\n", (3, 1)),
        ("a , b\n1 , 2\n3 , 4\n5 , 6\n", (3, 2)),
        ("a b\tc d\n1 2\t3 4\n5 6\t7 8\n1 3\t5 7\n", (3, 2)),
    ],
)
def test_spaces_divide_columns_but_not_words(text, shape):
    assert read(text).frame.shape == shape


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": {"0": 1}, "b": {"0": 2}}', "no list of records"),
        ('[{"a": 1}, {"a": ', "cut short"),
        ("@relation t\n@attribute a real\n@data\n{0 1}\n", "sparse"),
        (b"$FL2@(#) SPSS" + bytes(300), "damaged"),
    ],
)
def test_what_cannot_be_read_is_named(text, cause):
    assert cause in refusal(text)
