"""Adopting what the search found."""

from tests.helpers import normal
from tests.pages.driving import new_project, new_tab, press


def test_only_ticked_columns_are_adopted():
    table = normal(1300, 5).assign(y=lambda t: t["x0"] * t["x1"] + t["x2"] * t["x3"] + t["x4"])
    project = new_project(table.drop(columns="x4"), target={"column": "y"})
    app = new_tab(project.id, "evaluate")
    for act in (app.run, lambda: press(app, "Search"), lambda: app.checkbox[0].uncheck().run()):
        app.session_state["tabs evaluate"] = "Find a better recipe"
        act()
    assert any("with every column ticked" in each.value for each in app.markdown)
    labels = [box.label for box in app.checkbox]
    app.session_state["tabs evaluate"] = "Find a better recipe"
    press(app, "Adopt this recipe")
    assert len(labels) >= 2
    assert [f"`{c.name}` = `{c.formula}`" for c in project.recipe.derive] == labels[1:]
