"""The Data page's warnings, findings and suggestion."""

import numpy as np
import pytest

from tests.helpers import normal, shop
from tests.pages.driving import labelled, new_project, new_tab, press

DAYS = "day,due,x\n" + "".join(f"0{n}/02/2024,0{n}/03/2024,{n % 3}\n" for n in range(1, 8))
DROP = {"role": "drop"}
BOTH = {"columns": {"day": DROP, "due": DROP}}


def warned_of(app):
    return [name for name in ("day", "due") if any(f"`{name}`" in w.value for w in app.warning)]


@pytest.mark.parametrize(
    ("recipe", "names"),
    [
        ({}, ["day", "due"]),
        ({"columns": {"day": DROP}}, ["due"]),
        (BOTH, []),
        (BOTH | {"derive": [{"name": "m", "formula": "month(day)"}]}, ["day"]),
        (BOTH | {"filter": [{"drop": "month(due) == 1"}]}, ["due"]),
        (BOTH | {"split": {"method": "time", "column": "day"}}, ["day"]),
    ],
)
def test_a_doubt_lasts_as_long_as_its_column_is_in_use(recipe, names):
    assert warned_of(new_tab(new_project(DAYS, **recipe).id)) == names


def skew_finding(**recipe):
    table = np.exp(normal(300, 2) * 2).assign(plain=normal(300, 1, seed=1)["x0"])
    table.loc[0, "x0"] = 1e4
    table.loc[100:, "x0"] = np.nan
    project = new_project(table, **recipe)
    new_tab(project.id, "export")  # It waits for every step.
    return "".join(m.value for m in new_tab(project.id).markdown if "Heavy skew" in m.value)


def test_a_finding_forgets_a_column_that_a_step_drops_and_keeps_the_others():
    assert "`x0`" in skew_finding()
    for dropping in ({"impute": {"max_gap_share": 0.5}}, {"columns": {"x0": DROP}}):
        text = skew_finding(**dropping)
        assert "`x1`" in text and "`x0`" not in text


def test_findings_stand_beside_the_settings_and_reasons_among_them():
    app = new_tab(new_project(shop(60)).id)
    settings, effect = app.columns[0], next(column for column in app.columns if column.tabs)
    assert "finding" in effect.subheader[0].value and labelled(settings.button, "Suggest a recipe")
    press(app, "Suggest a recipe")
    assert "suggested recipe is on" in app.columns[0].markdown[0].value
    press(app, "Undo")
    assert labelled(app.button, "Suggest a recipe")


def test_roles_are_in_plain_words():
    app = new_tab(new_project(shop(60), target={"column": "price"}).id)
    app.session_state["tabs data"] = "Columns"
    roles = app.run().dataframe[0].value.set_index("Column")["Role"]
    assert list(roles[["id", "area", "price"]]) == ["carry along", "feature", "target"]
