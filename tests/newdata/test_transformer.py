"""A new file's values and rows, wherever in the file the evidence for them lies."""

import io
import zipfile

import pandas as pd
import pytest

from preplab.newdata.many_files import apply_to_files
from preplab.newdata.transformer import NewDataTransformer
from preplab.reading import grid
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.runtime.errors import LongRowError, PrepError
from tests.helpers import fresh_path, lists, run, save

MANY = 1200  # More rows than a plan is first made from.
NUMBERS, DAYS = "a,x\n1.5,1\n2.5,2\n", "a,x\n2024-01-31,1\n2024-02-01,2\n"


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(grid, "BLOCK_CELLS", 800)


def applied(found, new, **options):
    """The output's columns as lists, and all that the user is asked to check."""
    out = fresh_path("out.parquet")
    transformer, sources = NewDataTransformer.of(found), [Source(save(new))]
    result = apply_to_files(transformer, sources, out, options=ReadOptions(**options))
    checks = [*(note.text for note in result.notes if note.doubt), *result.remarks]
    return lists(pd.read_parquet(out)), " ".join(checks)


def column(*cells):
    return "a;x\n" + "".join(f"{cell};1\n" for cell in cells)


def workbook(**sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as book:
        for name, values in sheets.items():
            pd.DataFrame({"a": values, "x": 1}).to_excel(book, sheet_name=name, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    ("cells", "first", "last"),
    [
        (["7"] * MANY + ["0,5", "1,250"], 7, 1.25),
        (["1,250"] + ["7"] * MANY + ["0.5"], 1250, 0.5),
        (["1.250"] * MANY + ["1.250.000"], 1250, 1_250_000),
        (["2,5"] + ["1.5"] * MANY + ["1,250"], 2.5, 1250),
    ],
)
def test_the_decimal_mark_is_judged_on_all_rows(cells, first, last):
    values = applied(run(NUMBERS), column(*cells))[0]["a"]
    assert (values[0], values[-1]) == (first, last)


def test_a_late_number_that_nothing_settles_is_flagged():
    table, checks = applied(run(NUMBERS), column(*["7"] * MANY, "1,250"))
    assert table["a"][-1] == 1.25 and "`1,250` as 1.25, not 1250" in checks


@pytest.mark.parametrize(
    ("early", "late", "days"),
    [
        ("", "13.02.2023", [None, "2023-02-13"]),
        ("2023-02-01", "13 Feb 2023", ["2023-02-01", "2023-02-13"]),
        ("01.02.2023", "01.13.2023", ["2023-01-02", "2023-01-13"]),
    ],
)
def test_date_formats_and_order_are_judged_on_all_rows(early, late, days):
    values = applied(run(DAYS), column(*[early] * MANY, late))[0]["a"]
    assert [day and f"{day:%Y-%m-%d}" for day in (values[0], values[-1])] == days


@pytest.mark.parametrize("late", ["A8", "007", "2.5", "12345678901234567891"])
def test_a_kept_identifier_loses_nothing_that_comes_late(late):
    found = run("id,x\n1,1.5\n2,2.5\n")
    table, _ = applied(found, "id,x\n" + "7,1.5\n" * MANY + f"{late},1.5\n")
    assert table["id"] == ["7"] * MANY + [late]


def test_a_column_is_refused_only_if_no_row_fits():
    table, checks = applied(run(NUMBERS), column(*["soon", "later", "no", "ask", "tbd"] * 250, 3))
    assert table["a"][-1] == 3 and "`a` (1,250 rows). Among them: `soon`" in checks
    with pytest.raises(PrepError, match="`a` should hold numbers, but it holds `soon`"):
        applied(run(NUMBERS), column(*[""] * MANY, *["soon"] * 5))


@pytest.mark.parametrize("rows", [399, 400, 401, MANY])
def test_a_long_row_is_refused_by_its_line_or_skipped_as_asked(rows):
    new = "a,x\n1.5,1,,\n" + "1.5,1\n" * (rows - 1) + '9,9,,,"two\nlines"\n2.5,1\n'
    for text in (new, new.replace(",,\n", "\n", 1)):
        with pytest.raises(LongRowError, match=f"line {rows + 2} has 5 values"):
            applied(run(NUMBERS), text)
        table, checks = applied(run(NUMBERS, read={"skip_long_rows": True}), text)
        assert table["a"] == [1.5] * rows + [2.5] and "Skipped 1 over-long row." in checks
    assert applied(run(NUMBERS), new, skip_long_rows=True)[0] == table


def test_the_recipes_encoding_is_a_candidate_and_unicode_still_wins():
    text = "city,x\nŁódź,1.5\n"
    found = run(text.encode("cp1250"), read={"encoding": "cp1250"})
    for encoding in ("cp1250", "utf-8", "utf-16"):
        assert applied(found, text.encode(encoding)) == ({"x": [1.5], "city": ["Łódź"]}, "")


def test_the_recipes_options_give_way_to_a_file_that_they_do_not_fit():
    read = {"separator": ":", "header_row": 2, "footer_rows": 1, "decimal": ","}
    found = run("Title\na:x\n1.200:1\n1.300:2\nChecked 2024:9\n", read=read)
    assert applied(found, "a:x\n1.200:1\nChecked 2025:9\n")[0]["a"] == [1200]
    assert applied(found, "a,x\n1.200,1.5\n1.300,2\n")[0]["a"] == [1.2, 1.3]


def test_the_sheet_is_the_recipes_or_the_stated_one_and_the_others_are_named():
    book = workbook(Jan=[1.5] * 12, Feb=[2.5] * 12)
    table, checks = applied(run(NUMBERS), book)
    assert table["a"][0] == 1.5 and "Read only `Jan`, and left out `Feb`" in checks
    table, checks = applied(run(NUMBERS), book, sheet="Feb")
    assert table["a"][0] == 2.5 and "left out" not in checks
    found = run(book, read={"sheet": "Feb"})
    assert applied(found, book)[0]["a"][0] == 2.5
    assert applied(found, workbook(Mar=[3.5]))[0]["a"] == [3.5]


def test_the_recipes_file_is_taken_from_a_zip():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("big.csv", column(*[9] * 50))
        archive.writestr("small.csv", NUMBERS)
    found = run(file.getvalue(), read={"sheet": "small.csv"})
    assert applied(found, file.getvalue())[0]["a"] == [1.5, 2.5]


def test_the_recipes_gap_markers_are_not_unreadable():
    found = run("a,x\n1.5,1\n-200,1\n2.5,1\n", columns={"a": {"missing": ["-200"]}})
    floats = pd.DataFrame({"a": [-200, 2.5], "x": 1}).to_parquet()
    for new in ("a,x\n-200.0,1\n2.5,1\n", floats):
        assert applied(found, new) == ({"a": [None, 2.5], "x": [1, 1]}, "")


def test_a_target_class_is_matched_despite_case_and_never_blanked_in_silence():
    found = run("x,left\n1.5,Yes\n2.5,No\n", target={"column": "left", "encode": True})
    table, checks = applied(found, "x,left\n1.5,yes\n2.5,NO\n2.5,Maybe\n")
    assert table["left"] == [1, 0, None]
    assert "`yes` as `Yes`" in checks and "blank in 1 row" in checks and "`Maybe`" in checks
    found = run("x,y\n1.5,1\n2.5,2\n", target={"column": "y", "encode": True})
    assert "no code to `3`" in applied(found, "x,y\n1.5,3\n")[1]
