"""Edits of a recipe's derived columns, such that whatever uses them follows."""

from typing import Any, Literal

from preplab.formula.writing import names_in, renamed
from preplab.recipe.matching import mentions
from preplab.recipe.schema import REMOVE, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.words import join, quote
from preplab.steps.base import Path
from preplab.steps.derive import DerivedColumn


def formulas_of(recipe: Recipe) -> list[str]:
    return [*(column.formula for column in recipe.derive), *(rule.drop for rule in recipe.filter)]


def users_of(recipe: Recipe, name: str) -> list[str]:
    """What cannot do without a column, in words."""
    columns = [quote(each.name) for each in recipe.derive if name in names_in(each.formula)]
    rules = [f"the filter {quote(r.drop, 40)}" for r in recipe.filter if name in names_in(r.drop)]
    paths = [each.path for each in mentions(recipe) if each.column == name]
    return [*columns, *rules, *(f"the {key}" for key in ("target", "split") if (key,) in paths)]


def without_column(recipe: Recipe, name: str) -> Recipe:
    """Its own settings in the steps go with it."""
    if users := users_of(recipe, name):
        raise PrepError(f"{quote(name)} is used by {join(users)}. Change or remove that first.")
    others = [each for each in recipe.derive if each.name != name]
    return _following(recipe, name, None).edit({("derive",): others})


def with_column(recipe: Recipe, column: DerivedColumn, replacing: str | None = None) -> Recipe:
    """A new last derived column, or one in the place of another, whose uses follow its name."""
    if replacing is None:
        return recipe.edit({("derive",): [*recipe.derive, column]})
    columns = [
        column
        if each.name == replacing
        else {"name": each.name, "formula": renamed(each.formula, replacing, column.name)}
        for each in recipe.derive
    ]
    rules = [
        {"drop": renamed(r.drop, replacing, column.name), "rows": r.rows} for r in recipe.filter
    ]
    if replacing != column.name:
        recipe = _following(recipe, replacing, column.name)
    return recipe.edit({("derive",): columns, ("filter",): rules})


def _following(recipe: Recipe, old: str, new: str | None) -> Recipe:
    """The settings that name a column, under its new name or else without it."""
    edits: dict[Path, Any] = {}
    for path in [each.path for each in mentions(recipe) if each.column == old]:
        value = recipe.at(path)
        if isinstance(value, list):
            names = [new if name == old else name for name in value]
            edits[path] = list(filter(None, names)) or REMOVE
        elif len(path) == 1:  # The target or the split.
            edits[*path, "column"] = new
        else:
            edits |= {path: REMOVE} | ({(*path[:-1], new): value} if new else {})
    return recipe.edit(edits)


def sources_in(recipe: Recipe, names: list[str]) -> set[str]:
    """These columns, and all that they are made from, going by the formulas' text."""
    sources = set(names)
    for column in reversed(recipe.derive):
        if column.name in sources:
            sources.update(names_in(column.formula))
    return sources


def usual_rows(recipe: Recipe, formula: str) -> Literal["all", "train"]:
    """A filter that reads the answer would pick the test rows by it, so it spares them."""
    answer = sources_in(recipe, [recipe.target.column] if recipe.target else [])
    return "train" if answer & sources_in(recipe, names_in(formula)) else "all"
