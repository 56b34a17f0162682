"""A recipe can be saved and loaded without loss."""

from hypothesis import given
from hypothesis import strategies as st

from preplab.engine.roles import written_out
from preplab.recipe.loading import LoadedRecipe, load_recipe
from preplab.recipe.schema import Recipe
from tests.helpers import run, save
from tests.strategies import jobs


@st.composite
def files_with_recipes(draw):
    """A table in any dialect, with a recipe that states some of it and may retype a column."""
    table, _, recipe = draw(jobs())
    separator, decimal = draw(st.sampled_from([(",", "."), (";", ","), ("\t", ".")]))
    encoding = draw(st.sampled_from(["utf-8", "cp1252", "utf-16"]))
    title = draw(st.sampled_from(["", "Report\n\n"]))
    text = table.to_csv(index=False, sep=separator, decimal=decimal)
    true = {"separator": separator, "decimal": decimal, "footer_rows": 0, "date_order": "day_first"}
    recipe["read"] = {name: value for name, value in true.items() if draw(st.booleans())}
    recipe["read"] |= {"encoding": encoding, "header_row": 3 if title else 1}
    if draw(st.booleans()):
        recipe["columns"]["group"] = {"type": "category", "role": "feature"}
        recipe["encode"] = {"columns": {"group": {"method": "frequency"}}}
    return save((title + text).encode(encoding)), recipe


@given(files_with_recipes())
def test_a_recipe_loaded_onto_its_own_file_is_unchanged(job):
    found = run(job[0], **job[1])
    for recipe in (found.recipe, written_out(found.recipe, found.table, found.roles)):
        saved = Recipe.from_json(recipe.to_json())
        assert load_recipe(saved, found.source, cache=found.cache) == LoadedRecipe(recipe, [], [])
