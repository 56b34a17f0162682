"""Projects > Load a recipe, "Keep this recipe", and the Data page when a recipe does not fit."""

import pytest

from preplab.engine.run import Run
from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Recipe
from tests.pages.driving import labelled, new_project, new_tab, press, put
from tests.pages.test_every_page import SECRET, visit

DATA = "code,pay,day\n" + "".join(f"{n % 2},{n}.200,0{n}/02/2024\n" for n in range(1, 8))
WORDS = "pay,x\n" + "".join(f"{word},{n}\n" for n, word in enumerate(["low", "high"] * 4))
RECIPE = {
    "read": {"decimal": ",", "date_order": "day_first"},
    "columns": {"code": {"type": "category"}},
    "encode": {"dates": {"method": "none"}, "columns": {"code": {"method": "frequency"}}},
}


def load(project, **recipe):
    app = new_tab(project.id, "projects")
    file = ("recipe.json", Recipe.of(**recipe).to_json().encode(), "application/json")
    put(app, app.file_uploader, "Load a recipe", file)
    return app


def keep_recipe_for(data, project):
    app = new_tab(project.id)
    put(app, app.checkbox, "Keep this recipe", True)
    put(app, app.file_uploader, "Upload a table", ("next.csv", data.encode(), "text/csv"))
    return app, ProjectStore.of(SECRET).get(app.session_state["project"])


def first_row(project):
    return Run.open(project.source, project.recipe).outputs()["train"].iloc[0]


def test_a_recipe_keeps_its_types_and_reading_options():
    app = load(project := new_project(DATA), **RECIPE)
    assert project.recipe == Recipe.of(**RECIPE)
    assert "loaded" in app.success[0].value and not app.warning
    row = first_row(project)
    assert (row["pay"], row["day"].month, row["code"]) == (1200, 2, pytest.approx(4 / 7))
    press(app, "Undo")
    assert project.recipe == Recipe.of()


def test_a_kept_recipe_keeps_them_too():
    app, project = keep_recipe_for(DATA.replace("1.200", "9.200"), new_project(DATA, **RECIPE))
    assert project.recipe == Recipe.of(**RECIPE) and first_row(project)["pay"] == 9200
    assert "kept" in app.success[0].value


def test_keeping_a_recipe_holds_for_one_upload_only():
    app, _ = keep_recipe_for(DATA, new_project(DATA, **RECIPE))
    assert not labelled(app.checkbox, "Keep this recipe").value
    put(app, app.file_uploader, "Upload a table", ("third.csv", DATA.encode(), "text/csv"))
    third = ProjectStore.of(SECRET).get(app.session_state["project"])
    assert third.title == "third.csv" and third.recipe == Recipe.of()


def test_a_kept_recipe_knows_its_columns_without_naming_them():
    old = new_project("Report\n\n" + DATA, read={"header_row": 3, "decimal": ","})
    app, project = keep_recipe_for(DATA, old)
    assert project.recipe == Recipe.of(read={"decimal": ","})
    assert "`header_row`" in app.warning[0].value and old.recipe.read.header_row == 3


def test_what_is_left_out_is_named_with_its_own_reason():
    columns = {"pay": {"type": "number"}, "gone": {"role": "drop"}, "x": {"role": "keep"}}
    app = load(project := new_project(WORDS), columns=columns)
    retyped, absent = app.warning[0].value.splitlines()[1:]
    assert "`pay`, which here holds `low`" in retyped and "`gone`: not in this file" in absent
    assert project.recipe.columns["x"].role == "keep" and not visit(app, "data").error


def test_a_recipe_can_open_a_file_that_was_refused():
    project = new_project("a,b\n1,2\n3,4\n5,6,7\n")
    assert "could not be matched" in load(project, seed=1).error[0].value
    assert project.recipe == Recipe.of()
    assert not load(project, read={"skip_long_rows": True}).error


@pytest.mark.parametrize("kind", ["category", "(detect)"])
def test_a_column_that_does_not_fit_its_type_can_be_given_another(kind):
    target = {"column": "pay", "task": "regression"}
    project = new_project(WORDS, columns={"pay": {"type": "number"}}, target=target)
    app = new_tab(project.id)
    assert app.error[0].value.startswith("`pay` should hold numbers, but it holds `low`")
    put(app, app.selectbox, "Type of `pay`", kind)
    assert not app.error and labelled(app.selectbox, "Target").value == "pay"


def test_a_target_that_does_not_fit_can_be_cleared():
    project = new_project(WORDS, target={"column": "pay", "task": "regression"}, seed=7)
    app = new_tab(project.id)
    assert "holds no numbers" in app.error[0].value
    press(app, "Clear the target")
    assert not app.error and project.recipe == Recipe.of(seed=7)
