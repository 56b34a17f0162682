"""Every tab of every page, drawn without a browser for tables and recipes of all kinds."""

import json

import pandas as pd
import pytest
from hypothesis import given, settings
from streamlit.testing.v1 import AppTest

from components.navigation import TITLES
from preplab.projects.samples import SAMPLES
from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Recipe
from tests.helpers import ROOT, STARTERS, shop
from tests.strategies import jobs

SECRET = "s" * 43
MAIN = "import app; app.shell.run_page()"


def opened(table=None, **recipe):
    app = AppTest.from_string(MAIN, default_timeout=120)
    app.session_state["secret"] = SECRET
    if table is not None:
        data = table.to_csv(index=False).encode()
        project = ProjectStore.of(SECRET).create("table.csv", data, Recipe.of(**recipe))
        project.attach("new.csv", data)
    return app.run()


def visit(app, name):
    app.switch_page(str(ROOT / "pages" / f"{name}.py")).run()
    assert not app.exception, app.exception[0].stack_trace
    assert app.title[0].value == TITLES[name]
    return app


def visit_everything(app):
    """The number of charts that were drawn."""
    charts = 0
    for name in TITLES:
        for label in [tab.label for tab in visit(app, name).tabs]:
            app.session_state[f"tabs {name.removesuffix('_data')}"] = label
            assert not app.run().exception, (name, label, app.exception[0].stack_trace)
            charts += len(app.get("plotly_chart"))
    return charts


def test_an_empty_page_says_what_to_do():
    app = opened()
    for name in list(TITLES)[1:]:
        assert "pload" in visit(app, name).info[0].value


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)
def test_each_sample_opens_in_one_click_and_gets_a_recipe(sample):
    app = opened()
    for label in (sample.title, "Suggest a recipe"):
        next(button for button in app.button if button.label == label).click().run()
    assert f"Train: **{len(sample.load())} ×" in visit(app, "export").markdown[0].value
    assert not app.warning and not app.error


@pytest.mark.parametrize(
    ("recipe", "charts"), [({}, 12), ({"target": {"column": "grade"}, "split": {}, **STARTERS}, 30)]
)
def test_every_tab_draws(recipe, charts):
    assert visit_everything(opened(shop(), **recipe)) >= charts


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=settings().max_examples // 20)
@given(jobs())
def test_no_table_or_recipe_breaks_a_page(job):
    assert visit_everything(opened(job[0], **job[2])) > 0


def test_a_step_that_cannot_run_says_why_and_earlier_pages_work():
    app = visit(opened(shop(), pca={}), "pca")
    assert "`age` has" in app.error[0].value
    assert any("Cannot run" in line.value for line in app.sidebar.caption)
    assert not visit(app, "scale").error and "`age` has" in visit(app, "export").error[0].value


def test_a_refused_setting_is_explained_and_the_old_one_stays():
    app = visit(opened(shop(), scale={"default": {"method": "min_max"}}), "scale")
    app.number_input[0].set_value(5).run()
    assert "lower number" in app.error[0].value and app.number_input[0].value == 0


def test_a_damaged_project_harms_no_other():
    opened(pd.DataFrame({"a": [1.5]}))
    app = opened(shop())
    (ProjectStore.of(SECRET).recent()[0].folder / "recipe.json").write_text("{")
    assert "damaged" in app.run().error[0].value
    assert [
        "Damaged" in line.value
        for line in visit(app, "projects").markdown
        if "kB" in line.value or "Damaged" in line.value
    ] == [True, False]


def test_each_level_is_charted_with_what_it_becomes():
    table = pd.DataFrame({"size": ["S", "S", "S", "L", "L", "<b>"], "price": range(6)})
    order = {"method": "ordinal", "order": ["L", "<b>", "S"]}
    app = visit(opened(table, encode={"columns": {"size": order}}), "encode")
    chart = json.loads(app.get("plotly_chart")[0].proto.spec)
    assert chart["layout"]["yaxis"]["ticktext"] == ["S", "L", "&lt;b&gt;"]
    assert chart["data"][0]["text"] == [" → 2", " → 0", " → 1"]
