"""The New data page."""

import pandas as pd

from preplab.projects import attachment
from preplab.projects.store import ProjectStore
from tests.helpers import STARTERS, shop
from tests.newdata.test_transformer import workbook
from tests.pages.test_every_page import SECRET, opened, visit, visit_everything

TRAIN = pd.DataFrame({"a": [1.5, 2.5, None, 3.5] * 20, "x": 1})


def showing(data, app=None):
    app = app or opened(TRAIN)
    attachment.attach(ProjectStore.of(SECRET).recent()[0], "new", data)
    return visit(app, "new_data")


def text(app):
    return " ".join(line.value for line in app.markdown)


def preview(app):
    app.session_state["tabs new"] = "Preview"
    return app.run().dataframe[0].value["a"].tolist()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def test_other_sheets_are_named_and_one_can_be_chosen_for_this_file_only():
    app = showing(workbook(Jan=[1.5] * 12, Feb=[2.5] * 12))
    assert "left out `Feb`" in app.warning[0].value and preview(app) == [1.5] * 12
    labelled(app.selectbox, "Sheet").select("Feb").run()
    assert not app.warning and preview(app) == [2.5] * 12
    assert preview(visit(opened(), "new_data")) == [2.5] * 12
    assert preview(showing(workbook(Mar=[3.5]), app)) == [3.5]


def test_a_refused_file_can_be_read_with_the_advised_option():
    app = showing(b"a,x\n1.5,1\n2.5,1,extra\n3.5,1\n")
    assert "line 3" in app.error[0].value
    labelled(app.checkbox, "Skip over-long rows").check().run()
    assert "1 over-long row" in app.warning[0].value and preview(app) == [1.5, 3.5]


def test_the_number_format_can_be_stated():
    app = showing(b"a;x\n1.200;1\n")
    labelled(app.selectbox, "Number format").select("1.234,5").run()
    assert preview(app) == [1200]


def test_the_page_gives_no_false_all_clear():
    assert "No row has a value in `a`" in text(showing(b"a,x\n" + b",1\n" * 40))
    assert "1 row can show only a large shift" in text(showing(b"a,x\n2.5,1\n"))
    assert "Nothing in this file is new" in text(showing(TRAIN.to_csv(index=False).encode()))


def test_dates_of_any_year_break_no_page():
    table = shop(60)[["sold", "area", "price"]].astype({"sold": "str"})
    table.loc[:29, "sold"] = ["0001-01-01", "2300-05-06", "9999-12-31"] * 10
    steps = {name: STARTERS[name] for name in ("impute", "encode")}
    app = opened(table, target={"column": "price"}, **steps)
    for picker in ("new", "data", "encode"):
        app.session_state[f"pick {picker} Column"] = "sold"
    assert visit_everything(app) > 5
