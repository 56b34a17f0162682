"""Whether the columns that a recipe names are in a table."""

import difflib
from collections.abc import Iterator
from dataclasses import replace

from preplab.reading.options import ColumnType
from preplab.recipe.schema import REMOVE, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.words import listing, quote
from preplab.steps.base import Mention
from preplab.steps.derive import Derivation, Types
from preplab.steps.table_actions import FilterRows


def fault_of(mention: Mention, types: Types) -> str | None:
    name, where = quote(mention.column), quote(".".join(mention.path[:2]))
    if mention.column in types:
        kind = types[mention.column]
        if kind in mention.types or (kind == "text" and "category" in mention.types):
            return None
        return f"{where} does not apply to {name}, which is of type {kind}."
    if mention.made and mention.column.startswith(tuple(f"{source}_" for source in types)):
        return None
    close = difflib.get_close_matches(mention.column, types, 1)
    hint = f" Did you mean {quote(close[0])}?" if close else ""
    return f"{where} names {name}, but the file has no such column.{hint}"


def mentions(recipe: Recipe) -> Iterator[Mention]:
    for name in recipe.columns:
        yield Mention(("columns", name), name)
    if recipe.target:
        yield Mention(("target",), recipe.target.column, ("number", "category"))
    for name, settings in [("split", recipe.split), *recipe.active_steps()]:
        for mention in settings.mentions() if settings else ():
            yield replace(mention, path=(name, *mention.path))


def check_columns(recipe: Recipe, types: Types) -> None:
    """`types` has the derived columns too."""
    if faults := [fault for mention in mentions(recipe) if (fault := fault_of(mention, types))]:
        more = f" There are {len(faults) - 5} more like these." if len(faults) > 5 else ""
        raise PrepError(" ".join(faults[:5]) + more)


def fit_to_columns(recipe: Recipe, types: Types) -> tuple[Recipe, list[str]]:
    """The part of a recipe that applies to a file's columns, and why the rest does not."""
    recipe, types, faults = _with_working_formulas(recipe, dict(types))
    misfits = {each: fault for each in mentions(recipe) if (fault := fault_of(each, types))}
    absent = [each.column for each in misfits if each.path[0] == "columns"]
    faults += [f"Settings for {listing(absent, 50)}: not in this file."] if absent else []
    faults += [fault for each, fault in misfits.items() if each.path[0] != "columns"]
    names, edits = {each.column for each in misfits}, {}
    for mention in misfits:
        listed = recipe.at(mention.path)
        left = [name for name in listed if name not in names] if isinstance(listed, list) else []
        edits[mention.path] = left or REMOVE
    return recipe.edit(edits) if edits else recipe, list(dict.fromkeys(faults))


def _with_working_formulas(
    recipe: Recipe, types: dict[str, ColumnType]
) -> tuple[Recipe, Types, list[str]]:
    columns, rules, faults = [], [], []
    for column in recipe.derive:
        try:
            types[column.name] = Derivation.of(column, types, recipe.column(column.name)).type
            columns.append(column)
        except PrepError as error:
            faults.append(str(error))
    for rule in recipe.filter:
        try:
            FilterRows.of(rule, types)
            rules.append(rule)
        except PrepError as error:
            faults.append(str(error))
    return (
        recipe.edit({("derive",): columns, ("filter",): rules}) if faults else recipe,
        types,
        faults,
    )
