"""Files as people save them, and files that hold no table."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from preplab.runtime.errors import PrepError
from tests.helpers import AWKWARD, assert_script_agrees, import_script, lists, refusal, run, save

CLEAN = "shop,staff,sales\nOslo,3,1250.5\nRiga,4,80.25\nOslo,7,-15.75\nRiga,2,2400.0\n"
HEAD, *ROWS = CLEAN.splitlines()
TABLE = {
    "shop": ["Oslo", "Riga"] * 2,
    "staff": [3, 4, 7, 2],
    "sales": [1250.5, 80.25, -15.75, 2400],
}


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, text in files.items():
            writer.writestr(name, text)
    return archive.getvalue()


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return file.getvalue()


CELLS = [list(TABLE), *zip(*TABLE.values(), strict=True)]
FORMS = {
    "pipes": CLEAN.replace(",", "|"),
    "European": CLEAN.replace(",", ";").replace(".", ",").replace("1250", "1.250"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "old Mac line ends and a title": ("Sales\n\n" + CLEAN).replace("\n", "\r"),
    "blank line after each row": CLEAN.replace("\n", "\r\r\n"),
    "sep line and a title": "sep=;\nSales\n" + CLEAN.replace(",", ";"),
    "comments": "# exported, by hand, today\n# second\n" + CLEAN,
    "export details": "Report,Sales\nDate,2024-01-01\nRows,4\n\n" + CLEAN,
    "export details with no blank line": "Account:,123\nPeriod:,Jan\n" + CLEAN,
    "title with a comma": "Sales, by shop\n" + CLEAN,
    "grouped header": "Place,Figures,\n" + CLEAN,
    "units": "\n".join([HEAD, ",people,EUR", *ROWS]),
    "repeated header": "\n".join([HEAD, *ROWS[:2], HEAD, *ROWS[2:]]),
    "totals": CLEAN + "Total,16,3715\n",
    "totals with no label": CLEAN + ",16,3715\n",
    "totals and a source": CLEAN + "TOTAL,,3715\n\nSource: tills, ledgers, staff, guesses\n",
    "a word below a blank line": CLEAN + "\nConfidential\n",
    "trailing separators everywhere": CLEAN.replace("\n", ",,\n"),
    "one trailing separator": CLEAN.replace("80.25", "80.25,"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "spaces before quotes": CLEAN.replace("1250.5", ' "1,250.5"'),
    "typographic minus and euros": CLEAN.replace("-15.75", "−15.75 €"),
    "full-width digits": CLEAN.replace("80.25", "８０．２５"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"a.txt": CLEAN}),
    "zip from a Mac": zipped({"a.csv": CLEAN, "__MACOSX/._a.csv": "x", "readme": "hi"}),
    "workbook": workbook(cover=[["Hello"]], data=[["Sales"], [], *CELLS, ["Total", 16, 3715]]),
    "Parquet": pd.DataFrame(TABLE).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_same_table_whatever_the_form_or_name(form):
    found = run(save(FORMS[form], "data.gz"))
    assert lists(found.table.frame) == TABLE
    assert lists(import_script(found).load(found.source.path)) == TABLE


def column(*cells, name="x", **recipe):
    text = pd.DataFrame({name: cells, "other": 1}).to_csv(index=False)
    found = run(text, **recipe)
    assert_script_agrees(found)
    return lists(found.table.frame)[name]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["42.1%", "-3%", "7 %"], [42.1, -3, 7]),
        (["($15.75)", "$1,234,567", "£2"], [-15.75, 1234567, 2]),
        (["1 234,5", "1'000", "12-"], [1234.5, 1000, -12]),
        (["1,23,456", "12,345.5"], [123456, 12345.5]),
        (["1.5", "?", "#DIV/0!", "inf", "--", "None"], [1.5, *[None] * 5]),
        (["007", "12", "n/a"], ["007", "12", None]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["TRUE", "false", "True"], ["True", "False", "True"]),
        (["NA", "EU", "AS"], ["NA", "EU", "AS"]),
        (["NA", "None", "Brick"], [None, "None", "Brick"]),
        (["+", "-", "?"], ["+", "-", None]),
        (["1", "2", "3+", "1", "3+"], ["1", "2", "3+", "1", "3+"]),
    ],
)
def test_values(cells, values):
    assert column(*cells) == values


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%y",
     "%Y/%m/%d",
     "%Y%m%d", "%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ", "%a, %d %b %Y %H:%M:%S"],
)  # fmt: skip
def test_date_spellings(spelling):
    dates = pd.to_datetime(["2024-05-04", "2023-01-28", "2022-11-03"])
    assert column(*dates.strftime(spelling), name="date") == list(dates)


def test_serial_numbers_are_queried_and_can_be_dates():
    assert "serial" in run("date,x\n45292,1\n45293,2\n").table.notes[0].text
    dates = column("45292", "45293.5", name="date", columns={"date": {"type": "date"}})
    assert dates == [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-01-02 12:00")]


@pytest.mark.parametrize(
    ("cells", "option", "guessed", "stated"),
    [
        (["1,234", "2,500"], {"decimal": ","}, 1234, 1.234),
        (["1.234", "2.500"], {"decimal": ","}, 1.234, 1234),
        (
            ["01/02/2024"] * 2,
            {"date_order": "day_first"},
            pd.Timestamp("2024-01-02"),
            pd.Timestamp("2024-02-01"),
        ),
    ],
)
def test_an_ambiguous_column_is_said_and_can_be_overridden(cells, option, guessed, stated):
    (note,) = [n for n in run(pd.DataFrame({"x": cells, "y": 1})).table.notes if n.doubt]
    assert cells[0] in note.text
    assert (column(*cells)[0], column(*cells, read=option)[0]) == (guessed, stated)


def test_a_late_leading_zero_or_stray_word_is_seen():
    assert column(*map(str, range(10_000, 15_000)), "01234")[-1] == "01234"
    found = run("x,y\n" + "".join(f"{n}.5,1\n" for n in range(5000)) + "soon,1\n1.5,1\n")
    assert found.table.frame["x"].isna().sum() == 1 and "`soon`" in found.table.notes[0].text


def test_named_gap_markers_match_numbers_by_value():
    assert column("999.0", "5", "999", columns={"x": {"missing": ["999"]}}) == [None, 5, None]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("1,a,2.5\n2,b,3.5\n3,a,4.5\n", ["column_1", "column_2", "column_3"], 3),
        ("1.5,2.5\n3.5,4.5\n", ["column_1", "column_2"], 2),
        ("0,1,2\n1.5,2.5,3.5\n4.5,5.5,6.5\n", ["0", "1", "2"], 2),
        ("land,2019,2020\nA,5,6\nB,7,8\n", ["land", "2019", "2020"], 2),
        ("Output\nland,2019,2020\nA,5,6\nB,7,8\n", ["land", "2019", "2020"], 2),
        (",a, a ,a_2\n1,2,3,4\n5,6,7,8\n", ["column_1", "a", "a_3", "a_2"], 2),
        (",value\n0,1.5\n1,2.5\n", ["column_1", "value"], 2),
        ("#,name,x\n1,a,1.5\n2,b,2.5\n", ["#", "name", "x"], 2),
        ("10,20,30\n1.5,2.5,3.5\n4.5,5.5,6.5\n2.5,1.5,1.25\n", ["10", "20", "30"], 3),
        (
            "0,0,0\n1.5,2.5,3.5\n4.5,5.5,6.5\n2.5,1.5,1.25\n",
            ["column_1", "column_2", "column_3"],
            4,
        ),
        ("colour,shape\nred,round\nblue,flat\n", ["colour", "shape"], 2),
        ("Shapes\n\ncolour,shape\nred,round\nblue,flat\n", ["colour", "shape"], 2),
        ("score\n1,5\n2,5\n", ["score"], 2),
        ("a,b,c\n1,2,3\n4\n5,6\nRome\n", ["a", "b", "c"], None),
        ("town,x,y\nOslo,1,2\nRiga,3,4\nRome\n", ["town", "x", "y"], 3),
        ("firm,kind,x\nShell,oil,1\nBP,oil,5\nTotal,oil,3\n", ["firm", "kind", "x"], 3),
        ("a,b\n1.5,2\nNA,NA\n3.5,4\n", ["a", "b"], 3),
    ],
)
def test_header_and_rows(text, names, rows):
    found = run(text)
    assert list(found.table.frame) == names and rows in (None, len(found.table.frame))
    assert_script_agrees(found)


def test_overrides_beat_detection():
    text = "x;y\n1;2\n3;4\n5;6\n".encode("cp1251")
    found = run(
        text, read={"header_row": 0, "footer_rows": 1, "separator": ";", "encoding": "cp1251"}
    )
    assert lists(found.table.frame)["column_1"] == ["x", "1", "3"]
    book = workbook(one=CELLS, two=[["z"], [1.5]])
    assert lists(run(book, read={"sheet": "two"}).table.frame) == {"z": [1.5]}
    assert "`one` and `two`" in refusal(book, read={"sheet": "three"})


@pytest.mark.parametrize(("before", "extra"), [(0, ",9"), (3, ",9"), (500, ",9"), (500, ",,,9")])
def test_a_long_row_is_named_and_can_be_skipped(before, extra):
    text = "a,b\n" + "1.5,2\n" * before + f"7,8{extra}\n" + "3.5,4\n" * 5
    assert f"line {before + 2} " in refusal(text)
    found = run(text, read={"skip_long_rows": True})
    assert len(found.table.frame) == before + 5 and "1 over-long row" in found.table.notes[0].text
    assert_script_agrees(found)


def test_script_reads_next_months_file():
    script = import_script(run(CLEAN + "Total,16,3715\n"))
    later = script.load(save("sales,shop,staff\n,Oslo,1\n2.5,Bern,\n"))
    assert lists(later) == {"sales": [None, 2.5], "shop": ["Oslo", "Bern"], "staff": [1, None]}
    with pytest.raises(ValueError, match="soon"):
        script.load(save("sales,shop,staff\nsoon,Oslo,1\n"))


def test_identifiers_and_free_text_are_carried_along():
    table = pd.DataFrame(
        {"order_id": range(30), "code": [f"k{n}" for n in range(30)], "n": range(30)}
    )
    assert run(table).roles.kept == ["order_id", "code"]
    assert run(table, columns={"order_id": {"type": "number"}}).roles.kept == ["code"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        (b"<html><table></table></html>", "HTML"),
        (b"a,b\n1,2\n3,4\n\n5,6,7\n1,2\n", "line 5"),
        (b'a,b\n1,"open\n2,3\n', "never closed"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:30], "cut short"),
        (FORMS["workbook"][:900], "damaged"),
        (FORMS["Parquet"][:200], "damaged"),
    ],
)
def test_no_table_is_refused_with_the_cause(data, cause):
    assert cause in refusal(data)


def test_limits(monkeypatch):
    monkeypatch.setenv("PREPLAB_MAX_COLUMNS", "2")
    assert "3 columns" in refusal(CLEAN)
    monkeypatch.setenv("PREPLAB_MAX_UNPACKED_MB", "3")
    for packed in (gzip.compress(b"1\n" * 2**22), zipped({"a": b"1\n" * 2**22})):
        assert "more than 3 MB" in refusal(packed)


WORDS = ["Málaga", "Zürich", "Besançon", "a,b", "x;y", 'say "hi"', "two\nlines", "None", *AWKWARD]


@given(
    seed=st.integers(0, 10**6),
    kinds=st.lists(st.sampled_from(["whole", "word", "date"]), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    dates=st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]),
    gap=st.sampled_from(["", "n/a", "?"]),
    above=st.sampled_from(["", "A title\n", "A title\n\n", "# note\n"]),
    below=st.sampled_from(["", "\n\n", "\nSource: us\n"]),
)
def test_random_tables_in_random_dialects_read_back_equal(
    seed, kinds, separator, decimal, encoding, ending, quoting, dates, gap, above, below
):
    random = np.random.default_rng(seed)
    rows = int(random.integers(4, 19))
    makers = {
        "whole": lambda: random.integers(-50, 5000, rows).astype(float),
        "word": lambda: random.choice(WORDS, rows),
        "date": lambda: (
            pd.Timestamp("2020-01-13")
            + pd.to_timedelta([0, *random.integers(0, 999, rows - 1)], "D")
        ),
    }
    table = pd.DataFrame({f"c {place}": makers[kind]() for place, kind in enumerate(kinds)})
    table = table.mask((random.random(table.shape) < 0.1) & (table.index > 0)[:, None])
    table["amount"] = random.normal(0, 500, rows).round(2)
    options = {"date_format": dates, "na_rep": gap, "quoting": quoting, "lineterminator": ending}
    text = table.to_csv(index=False, sep=separator, decimal=decimal, **options)
    found = run(data := (above + text + below).encode(encoding))
    if any(note.doubt and "encoding" in note.text for note in found.table.notes):
        found = run(data, read={"encoding": encoding})  # A few accents can fit several encodings.
    assert lists(found.table.frame) == lists(table)
    assert lists(import_script(found).load(found.source.path)) == lists(table)


@given(
    st.sampled_from(list(FORMS.values())),
    st.integers(0, 5000),
    st.binary(max_size=40) | st.text(',;\t"\n\r 1.a-#', max_size=40).map(str.encode),
    st.sampled_from(["cut", "spoil", "alone"]),
)
def test_any_bytes_give_a_table_or_our_own_error(form, place, noise, how):
    data = form if isinstance(form, bytes) else form.encode()
    place %= len(data)
    data = {
        "cut": data[:place],
        "spoil": data[:place] + noise + data[place + len(noise) :],
        "alone": noise,
    }[how]
    try:
        found = run(data)
    except PrepError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert_script_agrees(found)


def test_a_far_date_is_read_beside_times_finer_than_microseconds():
    text = "until,x\n2020-01-01 10:00:00.1234567,1\n9999-12-31 23:59:59.9999999,2\n"
    assert run(text).table.frame["until"].dt.year.tolist() == [2020, 9999]
