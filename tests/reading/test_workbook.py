"""Workbooks: merged and formatted cells, and which sheet is read."""

import datetime
import zipfile

import pandas as pd
import pytest

from preplab.reading.grid import read_grid
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.recipe.loading import load_recipe
from preplab.recipe.schema import Recipe
from tests.helpers import assert_script_agrees, command, fresh_path, lists, recipe_file, run, save
from tests.reading.files import as_workbook, notes, read


def table_of(names, rows):
    return [names, *([n + 0.5 + at for at in range(len(names))] for n in range(rows))]


def test_cells_are_the_text_that_pandas_gives_the_script():
    cells = [1, -0.0, 0.1 + 0.2, 1e-5, 12345678901, 1234567890123.5, 1e20, True, " a ", "NA"]

    def dates(book, sheet):
        style = book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write(1, 2, datetime.date(2024, 1, 31), style)
        sheet.write(2, 2, datetime.datetime(2024, 1, 31, 8, 30), style)

    path = save(as_workbook([["", "a", "b"], *(["", cell, 1] for cell in cells)], dates))
    theirs = pd.read_excel(path, engine="calamine", dtype=str, na_filter=False)
    assert lists(read_grid(Source(path), ReadOptions()).cells) == lists(theirs[["a", "b"]])


def test_merged_values_reach_each_row_and_real_gaps_stay():
    def merge(_, sheet):
        sheet.merge_range("A2:A4", "North")
        sheet.merge_range("A6:A7", "South")

    book = as_workbook([["region", "x"], *(["", n] for n in range(6))], merge)
    assert lists(read(book).frame)["region"] == [*["North"] * 3, None, "South", "South"]
    assert read(book, read={"fill_merged": False}).frame["region"].count() == 2


def test_a_title_merged_across_the_table_is_no_row():
    def merge(_, sheet):
        sheet.merge_range("A4:C4", "Cy")

    rows = [["name", "a", "b"], ["Al", 1, 2], ["Bo", 3, 4], [], ["Di", 5, 6], ["Ed", 7, 9]]
    assert lists(read(as_workbook(rows, merge)).frame)["name"] == ["Al", "Bo", "Di", "Ed"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([(0.31, "0%"), (0.07, "0.0%"), ("12%", "0%"), (1, "0%")], [31, 7, 12, 100]),
        ([(0.31, "0%"), (45, "0"), (-0.005, "0.00%"), (12, '0"%"')], [31, 45, -0.5, 12]),
    ],
)
def test_per_cent_is_read_as_shown(cells, values):
    def fill(book, sheet):
        for place, (cell, form) in enumerate(cells, 1):
            sheet.write(place, 1, cell, book.add_format({"num_format": form}))

    book = as_workbook([["x", "share"], *([n] for n in range(4))], fill)
    assert read(book).frame["share"].tolist() == values


def test_durations_keep_their_hours():
    def fill(book, sheet):
        sheet.write_column(1, 1, [0.0625, 1.5, -0.25], book.add_format({"num_format": "[h]:mm"}))

    table = read(as_workbook([["x", "took"], [1], [2], [3]], fill))
    assert table.written["took"].tolist() == ["1:30:00", "36:00:00", "-6:00:00"]
    assert table.frame["took"].tolist() == [90, 2160, -360]


def test_error_cells_are_gaps_with_a_note():
    def fill(_, sheet):
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")

    table = read(as_workbook(table_of(["a", "b"], 4), fill))
    assert table.frame["b"].count() == 3 and "1 error cell (`#DIV/0!`)" in notes(table)


DATA, CODES = table_of(list("abc"), 20), table_of(["code", "rate"], 60)
SHEETS = {
    "hidden list": {"hidden": CODES, "Wanted": DATA},
    "named as a description": {"Read me": CODES, "Wanted": DATA},
    "codebook": {
        "V": [["name", "about"], *[["a", "x"], ["b", "y"], ["c", "z"]] * 9],
        "Wanted": DATA,
    },
    "much smaller": {"Sums": table_of(["k", "v"], 12), "Wanted": table_of(list("abc"), 90)},
    "first of a kind": {"Wanted": DATA, "Later": table_of(list("abc"), 150)},
    "first of two tables": {"Wanted": DATA, "Rates": CODES},
    "empty first": {"Empty": [], "Wanted": DATA},
}


@pytest.mark.parametrize("kind", SHEETS)
def test_the_visible_data_is_read(kind):
    assert run(as_workbook(**SHEETS[kind])).table.layout.summary["Sheet"] == "Wanted"


def test_a_recipes_columns_pick_its_sheet():
    path, recipe = save(as_workbook(First=DATA, Rates=CODES)), {"target": {"column": "rate"}}
    assert list(read(path, **recipe).frame) == ["code", "rate"]
    loaded = load_recipe(Recipe.of(**recipe), Source(path))
    assert (loaded.recipe.read.sheet, loaded.left_out) == ("Rates", [])
    trained, out = save("code,rate\n1.5,2.5\n2.5,3.5\n"), save("", "out.csv")
    assert "60 rows" in command("apply", recipe_file(), path, "--fit", trained, "--out", out)[2]


def test_rows_counted_for_one_sheet_do_not_reach_a_recipes_sheet():
    source = Source(save(as_workbook(First=DATA, Rates=CODES)))
    chosen = ReadOptions(sheet="First", header_row=3, footer_rows=2)
    loaded = load_recipe(Recipe.of(read={"sheet": "Rates"}), source, chosen)
    assert loaded.recipe.read == ReadOptions(sheet="Rates")


def test_an_open_document_sheet_keeps_its_per_cents_and_merged_cells():
    def cell(value, kind="float", more=""):
        stored = "" if kind == "string" else f'office:value="{value}"'
        start = f'<table:table-cell office:value-type="{kind}" {stored} {more}>'
        return f"{start}<text:p>{value}</text:p></table:table-cell>"

    town = cell("Ayr", "string", 'table:number-rows-spanned="2"')
    rows = [
        [cell(name, "string") for name in ("town", "share", "n")],
        [town, cell(0.31, "percentage"), cell(1)],
        ["<table:covered-table-cell/>", cell(0.5, "percentage"), cell(2)],
        [cell("Ely", "string"), cell(0.07, "percentage"), cell(3)],
    ]
    sheet = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    path = fresh_path("towns.ods")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="towns">{sheet}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )

    found = run(path)

    expected = {"town": ["Ayr", "Ayr", "Ely"], "share": [31, 50, 7], "n": [1, 2, 3]}
    assert lists(found.table.frame) == expected
    assert_script_agrees(found)
