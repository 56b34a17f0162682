"""The sheet, and the reading options that belong to it, on the Data page."""

from tests.pages.driving import labelled, new_project, new_tab, press, put
from tests.reading.files import as_workbook

BOOK = as_workbook(
    First=[["a", "b"], *([n, n + 0.5] for n in range(20))],
    Rates=[["code", "rate"], *([n, n + 0.5] for n in range(12))],
)


def test_another_sheet_starts_without_the_last_ones_rows():
    project = new_project(BOOK, "book.xlsx", read={"header_row": 3, "footer_rows": 1})
    app = new_tab(project.id)
    assert labelled(app.selectbox, "Sheet").value == "First (detected)"
    put(app, app.selectbox, "Sheet", "Rates")
    assert project.recipe.read.model_dump(exclude_defaults=True) == {"sheet": "Rates"}


def test_a_project_opens_on_the_sheet_with_its_columns():
    app = new_tab(new_project(BOOK, "book.xlsx", target={"column": "rate"}).id)
    assert labelled(app.selectbox, "Sheet").value == "Rates" and not app.warning


def test_a_stray_quote_has_a_remedy():
    project = new_project('a,b\n1,"pipe\n2,nut\n')
    press(app := new_tab(project.id), "Read quotation marks as plain text")
    assert project.recipe.read.quotes is False and not app.error
