"""A column's unit, clock and century can be changed, and a guessed order is said."""

import pandas as pd

from preplab.projects.store import ProjectStore
from tests.pages.driving import new_project, new_tab, put
from tests.pages.test_every_page import SECRET

TABLE = pd.DataFrame(
    {
        "song": ["3:45", "4:05", "2:30"],
        "born": ["13/01/45", "14/01/60", "15/01/99"],
        "colour": ["red", "green", "blue"],
        "grade": ["Low", "High", "Medium"],
    }
)


def test_meanings_are_changed_in_the_columns_tab():
    project = new_project(TABLE)
    app = new_tab(project.id)

    def change(kind, label, value):
        app.session_state["tabs data"] = "Columns"
        app.run()
        app.session_state["tabs data"] = "Columns"
        put(app, getattr(app, kind), label, value)

    change("selectbox", "Clock", "3:45 is minutes, seconds")
    change("text_input", "Unit", "s")
    change("selectbox", "Column", "born")
    change("number_input", "Latest year", 2099)
    stated = ProjectStore.of(SECRET).get(project.id).recipe.columns
    assert (stated["song"].clock, stated["song"].unit) == ("m:ss", "s")
    assert stated["born"].latest_year == 2099


def test_an_alphabetical_order_is_said():
    project = new_project(TABLE, encode={"default": {"method": "ordinal"}})
    (said,) = [w.value for w in new_tab(project.id, "encode").warning if "alphabetical" in w.value]
    assert "`colour`" in said and "`grade`" not in said
