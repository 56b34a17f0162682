"""The Encode page's order editor, and its code."""

from tests.pages.driving import labelled, new_project, new_tab, put

ORDER = "Order, least first"


def ordering(order):
    method = {"method": "ordinal", "order": order}
    project = new_project("pet\n" + "cat\ndog\nemu\n" * 3, encode={"columns": {"pet": method}})
    return project, new_tab(project.id, "encode")


def test_a_level_that_the_saved_order_lacks_is_offered_and_not_shown_as_saved():
    project, app = ordering(["dog", "cat"])
    editor = labelled(app.multiselect, ORDER)
    assert editor.value == ["dog", "cat"] and "emu" in editor.options
    assert "To save this order, add `emu`." in [line.value for line in app.caption]
    put(app, app.multiselect, ORDER, ["dog", "cat", "emu"])
    assert project.recipe.encode.columns["pet"].order == ["dog", "cat", "emu"] and not app.error


def test_an_order_is_not_saved_while_a_level_is_out():
    project, app = ordering(["dog", "cat", "emu"])
    put(app, app.multiselect, ORDER, ["cat", "emu"])
    assert project.recipe.encode.columns["pet"].order == ["dog", "cat", "emu"]
    assert "To save this order, add `dog`." in [line.value for line in app.caption]


def test_long_lines_of_code_wrap():
    _, app = ordering(["dog", "cat", "emu"])
    app.session_state["tabs encode"] = "Code"
    assert "OrdinalEncoder" in app.run().code[0].value and app.code[0].proto.wrap_lines
