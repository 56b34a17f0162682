"""Brings a recipe of an earlier format version up to the current one, with the same meaning."""

from typing import Any

VERSION = 2


def _with_its_categories(recipe: dict[str, Any]) -> dict[str, Any]:
    """What was encoded as a category stays one, though it may now read as text or as numbers."""
    columns, encode = _as_object(recipe.get("columns")), recipe.get("encode")
    texts = [
        each for each in map(_as_object, columns.values()) if each.get("type") in (None, "text")
    ]
    if isinstance(encode, dict) and any(each.get("role") == "feature" for each in texts):
        recipe = recipe | {"encode": {"text": None} | encode}
    fills = _as_object(_as_object(recipe.get("impute")).get("columns"))
    named = [name for name, fill in fills.items() if _as_object(fill).get("method") == "own_level"]
    for name in [*named, *_as_object(_as_object(encode).get("columns"))]:
        if isinstance(stated := columns.get(name, {}), dict) and not stated.get("type"):
            columns = columns | {name: stated | {"type": "category"}}
            recipe = recipe | {"columns": columns}
    return recipe


def _from_1(recipe: dict[str, Any]) -> dict[str, Any]:
    return _with_its_categories(recipe) | {"version": 2}


def _as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


MIGRATIONS = {1: _from_1}


def migrated(recipe: Any) -> Any:
    """Whatever is no recipe is left for the schema to refuse."""
    while (
        isinstance(recipe, dict)
        and type(version := recipe.get("version")) is int
        and version in MIGRATIONS
    ):
        recipe = MIGRATIONS[version](recipe)
    return recipe
