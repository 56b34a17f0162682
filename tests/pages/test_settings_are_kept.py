"""No click loses a setting that it was not meant to change."""

import pytest

from preplab.recipe.schema import Recipe
from tests.helpers import shop
from tests.pages.driving import labelled, new_project, new_tab, press, put
from tests.pages.test_every_page import visit


def on_page(page, **recipe):
    project = new_project(shop(60), **recipe)
    return new_tab(project.id, page), project


def test_a_new_method_keeps_what_it_shares():
    app, project = on_page(
        "outliers", outliers={"method": "iqr", "action": "clip", "columns": ["age"]}
    )
    put(app, app.selectbox, "Method", "Z-score rule")
    step = project.recipe.outliers
    assert (step.method, step.action, step.columns) == ("z_score", "clip", ["age"])
    assert not app.toast


def test_clip_becomes_flag_with_a_word_and_comes_back():
    app, project = on_page("outliers", outliers={"method": "isolation_forest"})
    put(app, app.selectbox, "Method", "IQR rule")
    put(app, app.button_group, "Action", "Clip")
    put(app, app.selectbox, "Method", "Isolation Forest")
    assert project.recipe.outliers.action == "flag"
    assert "does not offer `clip`, so **Action** is now `flag`" in app.toast[0].value
    for title in ("Local Outlier Factor", "Z-score rule"):
        put(app, app.selectbox, "Method", title)
    assert project.recipe.outliers.action == "clip"


def test_a_methods_own_settings_come_back_after_a_reload():
    app, project = on_page("outliers", outliers={"contamination": 0.05, "n_estimators": 7})
    put(app, app.selectbox, "Method", "IQR rule")
    put(app, app.button_group, "Action", "Flag")
    app = new_tab(project.id, "outliers")
    put(app, app.selectbox, "Method", "Local Outlier Factor")
    assert project.recipe.outliers.contamination == 0.05
    put(app, app.selectbox, "Method", "Isolation Forest")
    expected = {"contamination": 0.05, "n_estimators": 7, "action": "flag"}
    assert project.recipe == Recipe.of(outliers=expected)


def test_a_number_comes_back_after_auto_or_another_unit():
    forest = {"contamination": 0.05, "n_estimators": 5, "max_samples": 40, "max_features": 1}
    app, project = on_page("outliers", outliers=forest)
    for on, unit in ((True, "Share"), (False, "Count")):
        put(app, app.checkbox, "Use scikit-learn's `auto` instead", on)
        for label in ("Samples as", "Features as"):
            put(app, app.selectbox, label, unit)
            assert labelled(app.selectbox, label).value == unit
    assert project.recipe.to_json() == Recipe.of(outliers=forest).to_json()


def test_a_split_keeps_its_share_and_each_method_its_own_column():
    split = {"method": "group", "column": "grade", "test_size": 0.3}
    app, project = on_page("data", split=split)
    put(app, app.selectbox, "Split", "By time")
    assert (project.recipe.split.column, project.recipe.split.test_size) == ("sold", 0.3)
    put(app, app.selectbox, "Split", "By group")
    assert project.recipe == Recipe.of(split=split)


@pytest.mark.parametrize(
    ("page", "kind", "label", "recipe"),
    [
        ("scale", "toggle", "Use this step", {"scale": {"default": {"method": "log"}}}),
        ("select", "checkbox", "VIF", {"select": {"vif": {"threshold": 4}}}),
        ("data", "toggle", "Hold out test rows", {"split": {"test_size": 0.4}}),
    ],
)
def test_what_is_turned_off_keeps_its_settings_across_a_reload(page, kind, label, recipe):
    app, project = on_page(page, **recipe)
    put(app, getattr(app, kind), label, False)
    assert project.recipe != Recipe.of(**recipe)
    app = new_tab(project.id, page)
    put(app, getattr(app, kind), label, True)
    assert project.recipe == Recipe.of(**recipe)


def test_a_columns_own_method_comes_back():
    encode = {"columns": {"grade": {"method": "ordinal", "order": ["High", "Low", "Medium"]}}}
    app, project = on_page("encode", encode=encode)
    for names in ([], ["grade"]):
        put(app, app.multiselect, "Columns with their own method", names)
    assert project.recipe == Recipe.of(encode=encode)


@pytest.mark.parametrize("text", ["{", '{"[\\"scale\\"]": {"Scale": {"default": 3}}}'])
def test_damaged_memory_costs_only_itself(text):
    app, project = on_page("scale")
    (project.folder / "remembered.json").write_text(text)
    put(app, app.toggle, "Use this step", True)
    assert project.recipe.scale.default.method == "standard" and not app.error


@pytest.mark.parametrize(("label", "value"), [("New role", "keep"), ("New type", "text")])
def test_changing_many_columns_keeps_the_target(label, value):
    app, project = on_page("data", target={"column": "grade", "encode": True})
    target = project.recipe.target
    app.session_state["tabs data"] = "Columns"
    names = labelled(app.run().multiselect, "Columns")
    names.set_value(names.options)
    labelled(app.selectbox, label).set_value(value)
    app.session_state["tabs data"] = "Columns"
    press(app, "Apply")
    assert project.recipe.target == target
    assert set(project.recipe.columns) == set(shop()) - {"grade"}


def test_a_link_to_a_deleted_project_says_so_and_opens_no_other():
    deleted, _ = new_project(shop(20)), new_project(shop(30), "other.csv")
    open_tab = new_tab(deleted.id, "scale")
    deleted.delete()
    put(open_tab, open_tab.toggle, "Use this step", True)
    for app in (open_tab, new_tab(deleted.id), new_tab(deleted.id, "export")):
        assert "was deleted" in [*app.warning, *app.error][0].value
        assert not any("other.csv" in line.value for line in app.text)
        assert app.query_params["project"] in (deleted.id, [deleted.id])
    press(visit(app, "projects"), "Open")
    assert not app.warning and any("other.csv" in line.value for line in app.text)
