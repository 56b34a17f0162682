"""Using a page without a browser, by the labels that a user sees."""

from streamlit.testing.v1 import AppTest

from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Recipe
from tests.helpers import save
from tests.pages.test_every_page import MAIN, SECRET, visit


def new_project(data, name="table.csv", **recipe):
    return ProjectStore.of(SECRET).create(name, save(data).read_bytes(), Recipe.of(**recipe))


def new_tab(project_id, page="data"):
    """A fresh session, as after a reload or a restart."""
    app = AppTest.from_string(MAIN, default_timeout=120)
    app.session_state["secret"] = SECRET
    app.query_params["project"] = project_id
    return visit(app.run(), page)


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def put(app, widgets, label, value):
    labelled(widgets, label).set_value(value).run()
    assert not app.exception, app.exception[0].stack_trace


def press(app, label):
    put(app, app.button, label, True)
