"""What the page of a step that is off shows."""

import threading

import pytest

from components import background, previews
from preplab.engine.run import Run
from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Recipe
from preplab.runtime import jobs
from tests.helpers import normal, shop
from tests.pages.driving import labelled, new_project, new_tab, press, put
from tests.pages.test_every_page import SECRET, visit

TABLE = shop().dropna().head(200)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(background._is_quick, "__defaults__", (120,))


def headline(app):
    return app.main.markdown[0].value.removeprefix(":blue-badge[Preview] ")


def test_each_step_says_what_it_would_do_and_changes_nothing():
    project = new_project(TABLE)
    app = new_tab(project.id)
    expected = {
        "outliers": "Would remove **2** of 200 training rows",
        "impute": "The training rows have no gaps. This step would fill",
        "encode": "**8 columns** would become **15**.",
        "select": "Would drop **1** of 8 columns",
        "scale": "Would scale **5** of 5",
        "pca": "**3 components** would hold",
    }
    for name, start in expected.items():
        assert headline(visit(app, name)).startswith(start)
        assert [line.value for line in app.sidebar.caption][1:] == ["off"] * 7
    assert project.recipe == Recipe.of() and project.history()["undo"] == []


def test_the_preview_has_the_settings_that_the_switch_brings_back():
    app = new_tab(new_project(TABLE, outliers={"contamination": 0.1}).id, "outliers")
    put(app, app.toggle, "Use this step", False)
    assert headline(app).startswith("Would remove **20** of") and app.get("plotly_chart")
    put(app, app.toggle, "Use this step", True)
    assert headline(app).startswith("Removed **20** of")


def test_a_step_that_could_not_run_says_why_without_an_error():
    app = new_tab(new_project(shop()).id, "pca")
    assert "`age` has" in app.info[0].value and not app.error


def test_a_big_table_is_previewed_only_on_request(monkeypatch):
    monkeypatch.setattr(previews, "MOST_CELLS_UNASKED", 100)
    app = new_tab(new_project(normal(61, 2)).id, "scale")
    assert headline(app).endswith("each in its own units.")
    press(app, "Show what it would do")
    assert headline(app).startswith("Would scale **2**")


def test_a_slow_preview_does_not_hold_up_the_page(monkeypatch):
    may_finish, advance = threading.Event(), Run._advance
    monkeypatch.setattr(Run, "_advance", lambda *given: may_finish.wait(60) and advance(*given))
    monkeypatch.setattr(background._is_quick, "__defaults__", (0,))
    app = new_tab(new_project(normal(62, 2)).id, "scale")
    assert labelled(app.button, "Show what it would do").disabled and app.get("plotly_chart")
    (job,) = jobs.at_work(ProjectStore.of(SECRET).folder.name)
    may_finish.set()
    job.future.result()
    assert headline(app.run()).startswith("Would scale **2**")
