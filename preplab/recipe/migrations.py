"""Brings a recipe of an earlier format version up to the current one, with the same meaning."""

from typing import Any

VERSION = 2


def _from_1(recipe: dict[str, Any]) -> dict[str, Any]:
    """Text that was made a feature counted as a category, where it now gets TF-IDF."""
    columns, encode = recipe.get("columns"), recipe.get("encode")
    roles = [
        each.get("role")
        for each in _values(columns)
        if isinstance(each, dict) and each.get("type") in (None, "text")
    ]
    if isinstance(encode, dict) and "feature" in roles:
        recipe = recipe | {"encode": {"text": None} | encode}
    return recipe | {"version": 2}


def _values(mapping: Any) -> list[Any]:
    return list(mapping.values()) if isinstance(mapping, dict) else []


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
