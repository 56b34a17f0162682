"""The data files."""

import gc
import re
import sys
import zipfile
from datetime import date

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from preplab.export.outputs import describe_outputs
from preplab.export.tables import write_table
from preplab.report.bundle import Bundle
from tests.helpers import (
    assert_script_agrees,
    fresh_path,
    lists,
    run,
    shop,
)

RISKY = ["=1+1", "{=A1}", "@SUM(A1)", "-x|y", "+44 (0) 20", "-unknown-", "http://127.0.0.1:9/"]


def written(found, name, form, **options):
    path = fresh_path(name)
    Bundle(found, form, **options).files[name](path)
    return path


def test_formulas_stay_text_in_every_format():
    found = run(pd.DataFrame({"=name": RISKY, "n": -1.5}))
    exact = {"n": [-1.5] * 7, "=name": RISKY}
    guarded = ["'=1+1", "{=A1}", "'@SUM(A1)", "'-x|y", *RISKY[4:]]
    assert lists(pd.read_csv(written(found, "train.csv", "csv"))) == {
        "n": exact["n"],
        "'=name": guarded,
    }
    assert describe_outputs(found).formulas == 4
    assert lists(pd.read_parquet(written(found, "train.parquet", "parquet"))) == exact
    book = written(found, "train.xlsx", "xlsx")
    assert [
        row[1]
        for row in CalamineWorkbook.from_path(book)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    ] == ["=name", *RISKY]
    assert not re.search(
        b"<f[ >]|hyperlink", zipfile.ZipFile(book).read("xl/worksheets/sheet1.xml")
    )
    assert_script_agrees(found)


def test_identifiers_and_dates_are_written_as_they_came():
    text = "id,day,at\n12345678901,2024-01-31,2024-01-31 10:30:00\n12345678902,2024-02-01,\n"
    assert written(run(text), "train.csv", "csv").read_text().replace('"', "") == text


def test_one_file_has_a_split_column_and_source_order():
    table = pd.read_csv(written(run(shop(50), split={}), "data.csv", "csv", together=True))
    assert table["id"].tolist() == list(range(1, 51)) and (table["split"] == "test").sum() == 10


def test_dates_that_excel_lacks_are_written_as_text():
    days = ["0001-01-01", "1850-06-01 10:30:00", "1900-01-01", "1900-03-01", "9999-12-31"]
    book = written(run(pd.DataFrame({"day": days, "n": 1.5})), "train.xlsx", "xlsx")
    cells = [
        row[1]
        for row in CalamineWorkbook.from_path(book)
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    ]
    assert cells[1:] == [*days[:3], date(1900, 3, 1), date(9999, 12, 31)]


def test_a_sheet_may_outgrow_a_plain_zip(monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 5000)
    book = written(run(shop()), "train.xlsx", "xlsx")
    assert len(pd.read_excel(book, engine="calamine")) == 300


@pytest.mark.skipif(sys.platform != "linux", reason="Needs /dev/full.")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_disk_that_fills_while_a_workbook_is_packed_gives_one_error():
    path = fresh_path("train.xlsx")
    path.symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space"):
        write_table(shop(), path, "xlsx")
    gc.collect()


def test_a_column_of_dates_has_one_spelling_throughout():
    table = pd.DataFrame({"at": pd.Timestamp("2024-01-31"), "n": range(260_000)})
    table.loc[259_999, "at"] = pd.Timestamp("2024-01-31 10:30")
    write_table(table, path := fresh_path(), "csv")
    assert set(pd.read_csv(path)["at"]) == {"2024-01-31 00:00:00", "2024-01-31 10:30:00"}


def test_a_lone_column_keeps_its_gaps_as_rows():
    path = fresh_path()
    write_table(pd.DataFrame({"x": [0.1 + 0.2, None, 1e-300]}), path, "csv")
    assert lists(pd.read_csv(path)) == {"x": [0.1 + 0.2, None, 1e-300]}
