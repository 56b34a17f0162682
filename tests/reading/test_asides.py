"""Rows that are no data are set aside on evidence, and their lookalikes stay."""

import pytest

from tests.helpers import command, recipe_file, save
from tests.reading.files import as_csv, as_workbook, notes, read

HEAD = ["region", "shop", "units", "price"]
GROUPS = {
    name: [[name, f"Shop {at * 6 + n}", 10 + at * 7 + n * n, 1.25 + n] for n in range(6)]
    for at, name in enumerate(["North", "South", "East"])
}
DATA = [row for rows in GROUPS.values() for row in rows]
SUPPLIERS = [["supplier", "town", "orders", "spend"], *([f"F{n}", "Oslo", n, 9] for n in range(4))]


def total(rows, *labels):
    return [*labels, sum(row[2] for row in rows), sum(row[3] for row in rows) / len(rows)]


def grouped(around):
    return [row for name, rows in GROUPS.items() for row in around(name, rows)]


SUBTOTALS = grouped(lambda name, rows: [*rows, total(rows, f"{name} Total", "")])
ASIDES = {
    "subtotals": [*SUBTOTALS, total(DATA, "Grand Total", "")],
    "one label": grouped(lambda name, rows: [*rows, total(rows, name, "Subtotal"), []]),
    "totals first": grouped(lambda name, rows: [total(rows, f"Total {name}", ""), *rows]),
    "total on top": [total(DATA, "Total", "all"), *DATA],
    "titles": grouped(lambda name, rows: [[f"{name}ern division"], *rows]),
    "titles below gaps": grouped(lambda name, rows: [[], [name], *rows]),
    "titles and subtotals": grouped(lambda n, rows: [[n], *rows, total(rows, "Summe", "")]),
    "second table": [*DATA, [], [], *SUPPLIERS],
    "second table with a title": [*DATA, total(DATA, "Total", ""), [], ["Firms"], *SUPPLIERS],
    "narrower second table": [*DATA, [], *(row[::2] for row in SUPPLIERS)],
    "much narrower second table": [*DATA, [], ["key", "value"], ["a", 1], ["b", 2]],
    "wider second table": [*DATA, [], *([*row, row[0] + "x"] for row in SUPPLIERS)],
    "footnotes": [*DATA, ["* Provisional"], ["1) Without tax"], ["Prices are in euros"]],
    "a block of notes": [*DATA, ["======"], ["Footnotes"], ["New Shops"]],
    "note between rows": [*DATA[:9], ["Note: tills changed here"], *DATA[9:]],
    "total and average": [*DATA, total(DATA, "Total", "all"), ["Average", "all", 26.2, 3.75]],
    "units": [["text", "text", "count", "EUR"], *DATA],
}


@pytest.mark.parametrize("kind", ASIDES)
def test_only_the_data_is_read(kind):
    table = read(as_csv([HEAD, *ASIDES[kind]]))
    assert list(table.frame) == HEAD
    assert table.frame["units"].tolist() == [row[2] for row in DATA]


@pytest.mark.parametrize("kind", ["subtotals", "titles and subtotals", "wider second table"])
def test_in_a_workbook_too(kind):
    table = read(as_workbook([["Sales"], [], HEAD, *ASIDES[kind]]))
    assert table.frame["units"].tolist() == [row[2] for row in DATA]


@pytest.mark.parametrize("kind", ["subtotals", "titles", "second table", "footnotes", "units"])
def test_each_is_counted_and_can_be_undone(kind):
    rows = list(filter(None, ASIDES[kind]))
    skipped = read(as_csv([HEAD, *ASIDES[kind]])).layout.skipped
    assert skipped.total() - skipped["empty row"] == len(rows) - len(DATA)
    kept = read(as_csv([HEAD, *ASIDES[kind]]), read={"keep_all_rows": True})
    assert len(kept.frame) == len(rows)


def test_no_footer_rows_keeps_the_last_total():
    text = as_csv([HEAD, *DATA, total(DATA, "Total", "")])
    assert len(read(text, read={"footer_rows": 0}).frame) == len(DATA) + 1


PUPILS = [[f"Ann {n}", 20 + n, 160 + n] for n in range(20)]
LOOKALIKES = {
    "a firm named Total": [["Shell", 5, 1], ["Total", 7, 2], ["BP", 9, 4], ["Total", 8, 3]],
    "a last firm named Total": [["Shell", 1, 51], ["BP", 2, 33], ["Total", 3, 40]],
    "a rating": [["Excellent", 10, 1], ["Good", 40, 2], ["Poor", 20, 3], ["Average", 30, 9]],
    "a film": [*PUPILS, ["Total Recall", 19, 113], *PUPILS],
    "absent pupils": [["Ann 70"], *PUPILS[:8], ["Ann 71"], *PUPILS[8:], ["Mia de la Paz"]],
    "words in the first row": [["Al", "absent", "unknown"], *PUPILS],
    "other words in the first row": [["Al", "twenty", "tall"], *PUPILS],
    "words below a gap": [*PUPILS, [], ["Al", "absent", "unknown"], *PUPILS],
    "gaps below a gap": [*PUPILS, [], ["Al", "NA", "?"], *PUPILS],
    "groups set apart": [*PUPILS[:7], [], *PUPILS[7:14], [], *PUPILS[14:]],
    "a last name after groups": [*PUPILS[:7], [], *PUPILS[7:], ["Bo"]],
}


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_lookalikes_stay(kind):
    rows = LOOKALIKES[kind]
    table = read(as_csv([["name", "a", "b"], *rows]))
    assert table.frame["name"].tolist() == [row[0] for row in rows if row]


def test_a_last_total_that_does_not_add_up_stays_and_is_queried():
    table = read(as_csv([["name", "a", "b"], *PUPILS, ["Total", 9000, 9000]]))
    assert len(table.frame) == 21 and "`Total`" in notes(table, doubt=True)


def test_small_groups_bear_each_other_out():
    groups = [DATA[:2], DATA[6:7], DATA[12:15]]
    rows = [row for own in groups for row in (*own, total(own, f"{own[0][0]} Total", "all"))]
    assert len(read(as_csv([HEAD, *rows])).frame) == 6


def test_sums_with_decimal_commas():
    text = as_csv([HEAD, *SUBTOTALS]).replace(",", ";").replace(".", ",")
    assert len(read(text).frame) == len(DATA)


def test_new_data_says_what_it_set_aside():
    out, new = save("", "out.csv"), save(as_csv([HEAD, *SUBTOTALS]))
    words = ["apply", recipe_file(), new, "--fit", save(as_csv([HEAD, *DATA])), "--out", out]
    remarks = command(*words)[2]
    assert "Check: Set aside 3 rows of totals" in remarks and "Wrote 18 rows" in remarks
    assert "Wrote 21 rows" in command(*words, "--keep-all-rows")[2]


def test_a_summary_above_the_data_is_passed_over():
    table = read(as_csv([*SUPPLIERS[:4], [], HEAD, *DATA]))
    assert (list(table.frame), len(table.frame)) == (HEAD, len(DATA))
    assert "row 6" in notes(table, doubt=True)


@pytest.mark.parametrize(("rows", "width"), [(3, 4), (len(DATA), 6)])
def test_a_short_table_on_the_right_is_set_aside(rows, width):
    right = [["", "code", "rate"], *(["", f"k{n}", n + 0.5] for n in range(rows)), *[[]] * 18]
    text = as_csv([[*row, *more] for row, more in zip([HEAD, *DATA], right, strict=False)])
    assert read(text).frame.shape == (len(DATA), width)
