"""Headers of several rows."""

import pandas as pd
import pytest

from tests.helpers import command, recipe_file, save
from tests.reading.files import as_csv, as_workbook, notes, read

ROWS = [[f"S{n % 3}", n + 0.5, n + 1.5, n + 2.5, n + 3.5] for n in range(8)]
SEASONS = ["Store", "Sales Spring", "Sales Autumn", "Cost Spring", "Cost Autumn"]
GROUPS, BELOW = ["Store", "Sales", "", "Cost", ""], ["", *["Spring", "Autumn"] * 2]
CODES = ["id", "Q1", "Q2", "Q3", "Q4"]
QUESTIONS = ["Response ID", "How old are you?", "Height", "Weight", "Shoe size"]
HEADERS = {
    "blanks": ([GROUPS, BELOW], SEASONS),
    "title above": ([["Report"], GROUPS, BELOW], SEASONS),
    "name below": ([["", *GROUPS[1:]], ["Store", *BELOW[1:]]], SEASONS),
    "from pandas": ([["", "Sales", "Sales", "Cost", "Cost"], BELOW, ["Store"]], SEASONS),
    "years below": (
        [GROUPS, ["", 2023, 2024, 2023, 2024]],
        ["Store", "Sales 2023", "Sales 2024", "Cost 2023", "Cost 2024"],
    ),
    "years above": (
        [["Store", 2023, "", 2024, ""], BELOW],
        ["Store", "2023 Spring", "2023 Autumn", "2024 Spring", "2024 Autumn"],
    ),
    "three rows": (
        [["Store", "EU", "", "", "US"], ["", "Sales", "", "Cost", "Sales"], ["", *"abaa"]],
        ["Store", "EU Sales a", "EU Sales b", "EU Cost a", "US Sales a"],
    ),
    "Qualtrics": ([CODES, QUESTIONS, [f'{{"ImportId":"{code}"}}' for code in CODES]], CODES),
    "older Qualtrics": ([CODES, QUESTIONS], CODES),
    "SurveyMonkey": (
        [
            ["id", "Age?", "Rate", "", "Why?"],
            ["", "Response", "Food", "Wine", "Open-Ended Response"],
        ],
        ["id", "Age?", "Rate Food", "Rate Wine", "Why?"],
    ),
    "a title is no group": ([["Sales by shop"], ["", *"abcd"]], ["column_1", *"abcd"]),
    "names that need no group": ([["Place", "Figures"], list("sabcd")], list("sabcd")),
    "repeated names": ([list("saabb")], ["s", "a", "a_2", "b", "b_2"]),
}


@pytest.mark.parametrize("kind", HEADERS)
def test_names_and_rows(kind):
    rows, names = HEADERS[kind]
    table = read(as_csv([*rows, *ROWS]))
    assert (list(table.frame), table.frame.to_numpy().tolist()) == (names, ROWS)


def test_a_survey_of_words_alone():
    rows = [["Who?", "Which do you eat?", ""], ["Response", "Fish", "Meat"]]
    table = read(as_csv([*rows, *[["Man", "Fish", ""], ["Woman", "", "Meat"]] * 4]))
    assert list(table.frame) == ["Who?", "Which do you eat? Fish", "Which do you eat? Meat"]
    assert len(table.frame) == 8


def test_words_below_a_blank_name_are_data():
    table = read("name,,town\nAl,x,\nBo,y,Oslo\nCy,x,Riga\nDi,y,Oslo\n")
    assert (list(table.frame), len(table.frame)) == (["name", "column_2", "town"], 4)


@pytest.mark.parametrize("names", [",score,weight", "name,score,score"])
def test_a_row_of_no_answers_is_no_header(names):
    assert len(read(f"{names}\nAl,absent,unknown\nBo,1,2\nCy,3,4\nDi,5,6\n").frame) == 4


def test_merged_labels_reach_only_as_far_as_they_are_merged():
    def merge(_, sheet):
        sheet.merge_range("A1:A2", "Store")
        sheet.merge_range("B1:C1", "Sales")

    table = read(as_workbook([[], ["", *"abcd"], *ROWS], merge))
    assert list(table.frame) == ["Store", "Sales a", "Sales b", "c", "d"]
    assert table.layout.summary["Header"] == "rows 1 to 2" and "`Sales a`" in notes(table)


def test_the_rows_of_names_can_be_stated():
    text = as_csv([GROUPS, BELOW, *ROWS])
    assert list(read(text, read={"header_row": 2}).frame)[1:3] == ["Spring", "Autumn"]
    assert len(read(text, read={"header_row": 1, "header_rows": 1}).frame) == len(ROWS) + 1
    text = as_csv([["Place", "Figures"], list("sabcd"), *ROWS])
    assert list(read(text, read={"header_rows": 2}).frame)[:2] == ["Place s", "Figures a"]


@pytest.mark.parametrize("top", [[GROUPS, BELOW], [["May"], [], GROUPS, BELOW], [SEASONS]])
def test_a_new_file_of_one_row_is_matched(top):
    trained, out = save(as_csv([GROUPS, BELOW, *ROWS])), save("", "out.csv")
    new = save(as_csv([*top, ROWS[0]]))
    assert command("apply", recipe_file(), new, "--fit", trained, "--out", out)[0] == 0
    assert pd.read_csv(out)[SEASONS].to_numpy().tolist() == ROWS[:1]
