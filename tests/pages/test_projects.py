"""The Projects page."""

from tests.pages.driving import labelled, new_project, new_tab, press


def test_a_renamed_project_has_its_name_in_the_list_and_on_every_page():
    project = new_project("a\n1\n2\n")
    app = new_tab(project.id, "projects")
    labelled(app.text_input, "Name").set_value("*Spring*")
    press(app, "Save")
    assert any("**`*Spring*`**" in m.value and "`table.csv`" in m.value for m in app.markdown)
    assert new_tab(project.id, "derive").text[0].value == "*Spring*"


def test_a_project_with_only_formulas_is_not_listed_as_empty():
    project = new_project("a\n1\n2\n", derive=[{"name": "b", "formula": "a * 2"}])
    assert any("\nDerive · " in m.value for m in new_tab(project.id, "projects").markdown)
