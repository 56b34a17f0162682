"""Explore's controls, without a browser."""

import json

from components.explore import links
from tests.helpers import STARTERS, shop
from tests.pages.driving import labelled, new_project, new_tab, press, put


def explore(view, **recipe):
    project = new_project(shop().assign(answer=lambda table: table.price * 2), **recipe)
    app = new_tab(project.id, "explore")
    app.session_state[links.TAB] = view
    return project, app.run()


def test_a_finding_sits_beside_its_column_and_mends_it():
    project, app = explore("Columns", target={"column": "price"})
    grid = app.dataframe[0].value.set_index("Column")
    assert "Gives the target away" in grid.loc["answer", "Findings"]
    assert grid.loc["zone", "Findings"] == ""
    app.session_state[links.COLUMN] = "answer"
    press(app.run(), "Leave out")
    assert project.recipe.column("answer").role == "drop"
    put(app, app.text_input, "Find a column", "ANS")
    assert app.dataframe[0].value["Type"].tolist() == ["number, drop"]


def test_the_overview_has_room_for_every_digit():
    app = new_tab(new_project(shop().assign(debt=lambda t: t.price * -1e7)).id, "explore")
    grid = app.dataframe[0]
    digits = len(f"{grid.value['Min'].min():.0f}")
    assert digits > 10 and json.loads(grid.proto.columns)["Min"]["width"] > 7 * digits


def test_one_control_moves_to_a_later_stage_or_says_why_not():
    _, app = explore("Columns", encode=STARTERS["encode"], pca={})
    assert labelled(app.selectbox, "Stage").options == [
        "The data as read",
        "After Encode",
        "After PCA",
    ]
    put(app, app.selectbox, "Stage", "encode")
    assert "zone_north" in app.dataframe[0].value["Column"].tolist()
    put(app, app.selectbox, "Stage", "pca")
    assert "`age` has" in app.error[0].value and labelled(app.selectbox, "Stage")


def test_outliers_opens_its_rows_with_the_reason():
    app = new_tab(new_project(shop(), outliers={}).id, "outliers")
    app.session_state["tabs outliers"] = "Rows"
    flagged = app.run().dataframe[0].value["Row"].tolist()
    app.session_state["tabs outliers"] = "Rows"
    press(app, "Open in Explore")
    rows = app.dataframe[0].value
    assert rows["id"].tolist() == flagged and set(rows["Part"]) == {"Removed: outlier"}
