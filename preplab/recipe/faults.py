"""Why a recipe is not valid, in words."""

import difflib
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from preplab.runtime.settings import Settings
from preplab.runtime.words import quote


def explain(error: ValidationError, data: Any, by_label: bool = False) -> str:
    """`by_label` names a setting as its page does, and not by its keys."""
    faults: dict[str, str] = {}
    for fault in error.errors():
        place = _place(fault["loc"], data, keep_last=fault["type"] == "missing")
        where = quote(".".join(place)) if place else "The recipe"
        if by_label and place and len(labels := _labels(Settings, place[-1])) == 1:
            where = f"**{labels.pop()}**"
        context = fault.get("ctx", {})
        match fault["type"]:
            case "extra_forbidden":
                close = difflib.get_close_matches(place[-1], _all_keys(Settings), 1)
                text = "is no known setting" + (
                    f". Did you mean {quote(close[0])}?" if close else ""
                )
            case "missing":
                text = "is required"
            case "union_tag_not_found":
                text = "needs a `method`"
            case "union_tag_invalid":
                text = (
                    f"has no method {quote(context['tag'])}. Choose from {context['expected_tags']}"
                )
            case "value_error":
                text = str(context["error"])
            case "model_type" | "model_attributes_type" | "dict_type":
                text = "should be a JSON object"
            case _:
                rule = fault["msg"].removeprefix("Input ")
                text = f"is {quote(fault['input'], 40)}, but {rule[0].lower()}{rule[1:]}"
                most, given = context.get("le") or context.get("lt") or 2, fault["input"]
                if most <= 1 and isinstance(given, int | float) and 1 <= given < 100 * most:
                    text += f". It is a share, so write {given:g}% as {given / 100:g}"
        faults.setdefault(where, f"{where} {text}" + ("" if text.endswith("?") else "."))
    return " ".join(list(faults.values())[:5])


def _place(location: Sequence[int | str], data: Any, keep_last: bool) -> list[str]:
    """The keys that lead to a fault, without the names that pydantic gives a union's members."""
    place = []
    for key in location:
        if isinstance(data, dict) and key in data:
            place.append(str(key))
            data = data[key]
        elif isinstance(data, list) and isinstance(key, int) and isinstance(data[key], dict):
            place.append(str(key + 1))
            data = data[key]
    return [*place, str(location[-1])] if keep_last else place


def _all_keys(family: type[Settings]) -> set[str]:
    return set(family.model_fields).union(*map(_all_keys, family.__subclasses__()))


def _labels(family: type[Settings], key: str) -> set[str]:
    field = family.model_fields.get(key)
    own = {field.title} if field and field.title else set()
    return own.union(*(_labels(kind, key) for kind in family.__subclasses__()))
