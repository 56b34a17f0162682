"""The Derive page's forms, and its lists of columns and filters."""

from datetime import date

import pytest

from components.formula_forms import FORMS
from tests.helpers import shop
from tests.pages.driving import labelled, new_project, new_tab, press, put

FILLED = {
    "Combine columns": ({"Columns, in order": ["area", "age"]}, "area + age"),
    "Transform a column": ({}, "log(area)"),
    "Make a yes/no test": ({"Column": "zone", "Value": ["east"]}, "zone in ['east']"),
    "Cut into bands": ({"Edges": "90; 50"}, "cut(area, [50, 90])"),
    "Group levels": ({"Group 1": ["east"]}, "replace(zone, {'east': 'group 1'})"),
    "Take a piece of text": ({"Take": "Length"}, "length(zone)"),
    "Count days between dates": ({"Date": "2023-01-01"}, "days(date('2023-01-01'), sold)"),
    "Type a formula": ({"Formula": "age // 10"}, "age // 10"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_adds_its_column(form):
    project = new_project(shop(), target={"column": "price"})
    app, (values, formula) = new_tab(project.id, "derive"), FILLED[form]
    put(app, app.selectbox, "How to make it", form)
    for label, value in values.items():
        boxes = [*app.selectbox, *app.multiselect, *app.text_input, *app.text_area, *app.date_input]
        put(app, boxes, label, date.fromisoformat(value) if label == "Date" else value)
    assert len(app.get("plotly_chart")) == 2
    press(app, "Add column")
    assert [column.formula for column in project.recipe.derive] == [formula]


def test_a_mistake_is_pointed_at_and_cannot_be_added():
    app = new_tab(new_project(shop()).id, "derive")
    put(app, app.text_area, "Formula", "age / aera")
    assert "Did you mean `area`?" in app.error[0].value
    assert app.code[0].value == "age / aera\n      ^^^^"
    assert labelled(app.button, "Add column").disabled


def test_a_column_is_renamed_with_its_uses_and_not_removed_under_them():
    recipe = {"derive": [{"name": "old", "formula": "age * 2"}], "filter": [{"drop": "old > 100"}]}
    project = new_project(shop(), **recipe)
    app = new_tab(project.id, "derive")
    press(app, "Remove")
    assert project.recipe.derive and "old > 100" in app.error[0].value
    press(app, "Edit")
    put(app, app.text_input, "Name", "twice age")
    press(app, "Save")
    assert project.recipe.filter[0].drop == "`twice age` > 100"


LOG_TARGET = {
    "derive": [{"name": "log_price", "formula": "log(price)"}],
    "target": {"column": "log_price"},
}


def test_a_column_from_a_derived_targets_source_is_not_offered_as_a_feature():
    project = new_project(shop(), **LOG_TARGET)
    app = new_tab(project.id, "derive")
    put(app, app.text_area, "Formula", "price / area")
    assert "Add column" not in [button.label for button in app.button]
    assert any("made from `price`, so as a feature" in each.value for each in app.caption)
    press(app, "Add, but not as a feature")
    assert project.recipe.column("new_column").role == "drop"


def test_editing_a_derived_target_is_no_leak():
    project = new_project(shop(), **LOG_TARGET)
    app = new_tab(project.id, "derive")
    press(app, "Edit")
    put(app, app.text_area, "Formula", "log1p(price)")
    press(app, "Save")
    assert project.recipe.derive[0].formula == "log1p(price)"


def test_a_form_does_not_offer_the_column_that_it_has_just_added():
    app = new_tab(new_project(shop()).id, "derive")
    put(app, app.selectbox, "How to make it", "Transform a column")
    press(app, "Add column")
    assert labelled(app.button, "Add column").disabled
    assert "`log_area` has this formula" in app.info[0].value


def test_a_chosen_feature_stays_one_though_it_shares_a_source_with_the_target():
    project = new_project(
        shop(),
        derive=[{"name": "root", "formula": "area"}, {"name": "rate", "formula": "price / area"}],
        target={"column": "rate"},
        columns={"root": {"role": "feature"}},
    )
    app = new_tab(project.id, "derive")
    app.button(key="edit root").click().run()
    put(app, app.text_area, "Formula", "sqrt(area)")
    press(app, "Save")
    assert project.recipe.derive[0].formula == "sqrt(area)"
    assert project.recipe.column("root").role == "feature"
