"""Whether the columns that a recipe names are in a table."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from preplab.reading.options import ColumnType
from preplab.recipe.schema import REMOVE, Path, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote

Types = Mapping[str, ColumnType]
EVERY_TYPE: tuple[ColumnType, ...] = ("number", "category", "date", "text")


@dataclass(frozen=True)
class Mention:
    """A column's name in a recipe. After Encode, it may be `derived` from a column in the file."""

    path: Path
    column: str
    types: tuple[ColumnType, ...] = EVERY_TYPE
    derived: bool = False

    def fault(self, types: Types) -> str | None:
        name, where = quote(self.column), quote(".".join(self.path[:2]))
        if self.column in types:
            kind = types[self.column]
            if kind in self.types or (kind == "text" and "category" in self.types):
                return None
            return f"{where} does not apply to {name}, which is of type {kind}."
        if self.derived and self.column.startswith(tuple(f"{source}_" for source in types)):
            return None
        close = difflib.get_close_matches(self.column, types, 1)
        hint = f" Did you mean {quote(close[0])}?" if close else ""
        return f"{where} names {name}, but the file has no such column.{hint}"


def mentions(recipe: Recipe) -> Iterator[Mention]:
    for name in recipe.columns:
        yield Mention(("columns", name), name)
    if recipe.target:
        yield Mention(("target",), recipe.target.column, ("number", "category"))
    if column := recipe.at(("split", "column")):
        timed = recipe.at(("split", "method")) == "time"
        yield Mention(("split",), column, ("number", "date") if timed else EVERY_TYPE)
    for name in recipe.at(("outliers", "columns")) or []:
        yield Mention(("outliers", "columns"), name, ("number",))
    for name, method in (recipe.at(("impute", "columns")) or {}).items():
        yield Mention(("impute", "columns", name), name, method.fills)
    for name in recipe.at(("encode", "columns")) or {}:
        yield Mention(("encode", "columns", name), name, ("category",))
    for name in recipe.at(("scale", "columns")) or {}:
        yield Mention(("scale", "columns", name), name, derived=True)
    filters = recipe.select.filters if recipe.select else {}
    lists = [("select", "protect"), ("pca", "passthrough")]
    for path in [*lists, *(("select", name, "protect") for name in filters)]:
        for name in recipe.at(path) or []:
            yield Mention(path, name, derived=True)


def check_columns(recipe: Recipe, types: Types) -> None:
    if faults := [fault for mention in mentions(recipe) if (fault := mention.fault(types))]:
        more = f" There are {len(faults) - 5} more like these." if len(faults) > 5 else ""
        raise PrepError(" ".join(faults[:5]) + more)


def fit_to_columns(recipe: Recipe, types: Types) -> tuple[Recipe, list[str]]:
    """The part of a recipe that applies to these columns, and the names of those that did not."""
    misfits = [mention for mention in mentions(recipe) if mention.fault(types)]
    names = list(dict.fromkeys(mention.column for mention in misfits))
    edits = {}
    for mention in misfits:
        listed = recipe.at(mention.path)
        left = [name for name in listed if name not in names] if isinstance(listed, list) else []
        edits[mention.path] = left or REMOVE
    return recipe.edit(edits) if edits else recipe, names
