"""Matching a recipe to a table."""

from preplab.recipe.matching import fit_to_columns
from preplab.recipe.schema import Recipe
from tests.helpers import (
    refusal,
    shop,
)


def test_wrong_columns_are_named():
    assert "Did you mean `area`?" in refusal(shop(), select={"protect": ["aera"]})
    assert "type category" in refusal(shop(), impute={"columns": {"zone": {"method": "mean"}}})
    assert "must be classification" in refusal(
        shop(), target={"column": "zone", "task": "regression"}
    )


def test_a_recipe_travels_with_what_matches():
    overrides = {"columns": {"a": {"method": "log"}, "b": {"method": "log"}}}
    recipe = Recipe.of(target={"column": "y"}, scale=overrides, select={"protect": ["a", "b"]})
    fitted, misfits = fit_to_columns(recipe, {"a": "number"})
    assert [misfit.split("`")[3] for misfit in misfits] == ["y", "b", "b"] and fitted.target is None
    assert list(fitted.scale.columns) == fitted.select.protect == ["a"]
