"""Draws any settings from their fields, so that a new method needs no page of its own."""

from collections.abc import Sequence
from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from components import state, widgets
from preplab.recipe.schema import Edits
from preplab.runtime.settings import Settings, alternatives
from preplab.steps.base import Path


def fields(
    settings: Settings,
    path: Path,
    more: bool = False,
    names: Sequence[str] = (),
    skip: Sequence[str] = (),
) -> None:
    """The common settings, or with `more` the others. `names` are the columns to choose from."""
    for name, field in type(settings).model_fields.items():
        if field.json_schema_extra == {"more": more} and name not in skip:
            _field(field, (*path, name), getattr(settings, name), names)


def _field(field: FieldInfo, path: Path, value: Any, names: Sequence[str]) -> None:
    label = field.title or path[-1]
    options: dict[str, Any] = {"help": field.description}
    kinds = [kind for kind in alternatives(field.annotation) if kind is not type(None)]
    origin = get_origin(kinds[0])
    if kinds == [bool]:
        widgets.bound(st.checkbox, label, path, value, **options)
    elif origin is Literal:
        titles = {v: str(v or "none").replace("_", " ").capitalize() for v in get_args(kinds[0])}
        widgets.buttons(label, path, value, titles, **options)
    elif origin is list:
        offered = get_args(get_args(kinds[0])[0]) or names
        widgets.several(
            label,
            path,
            value or [],
            offered,
            placeholder="None" if field.default == [] else "Default",
            **options,
        )
    elif origin is tuple:
        _ends(label, path, value, **options)
    elif kinds == [str]:
        widgets.choice(label, path, value, {name: name for name in names}, **options)
    elif str in kinds:
        text = "" if value is None else str(value)
        widgets.bound(st.text_input, label, path, text, lambda new: {path: new or None}, **options)
    elif kinds == [int, float]:
        _count_or_share(label, path, value, **options)
    else:
        _number(field, path, value, kinds)


def _number(field: FieldInfo, path: Path, value: Any, kinds: list[Any]) -> None:
    label, word = field.title or "", next(iter(get_args(kinds[-1])), None)
    bounds = {
        key: getattr(rule, key)
        for rule in field.metadata
        for key in ("ge", "le")
        if hasattr(rule, key)
    }
    kind = kinds[0]
    options = {
        f"{end}_value": kind(bounds[key])
        for end, key in (("min", "ge"), ("max", "le"))
        if key in bounds
    }
    if kind is float:
        options |= {"step": 0.5 if (field.default or 0) > 1 else 0.01, "format": "%g"}
    if type(None) in alternatives(field.annotation):
        widgets.bound(
            widgets.optional_number,
            label,
            path,
            value,
            lambda new: {path: new},
            placeholder="Not set",
            help=field.description,
            **options,
        )
        return
    shown = field.default if value == word else value
    widgets.bound(
        st.number_input,
        label,
        path,
        shown,
        help=field.description,
        disabled=value == word,
        **options,
    )
    if word:

        def edits(on: bool) -> Edits:
            return {path: word if on else state.recall(path, field.default, [kind.__name__])}

        widgets.bound(
            st.checkbox, f"Use scikit-learn's `{word}` instead", path, value == word, edits
        )


def _ends(label: str, path: Path, ends: tuple[float, float], help: str | None) -> None:
    low, high = st.columns(2)
    widgets.bound(
        low.number_input,
        f"{label} from",
        path,
        ends[0],
        lambda new: {path: [new, ends[1]]},
        step=1.0,
        format="%g",
    )
    widgets.bound(
        high.number_input,
        "to",
        path,
        ends[1],
        lambda new: {path: [ends[0], new]},
        step=1.0,
        format="%g",
        help=help,
    )


def _count_or_share(label: str, path: Path, value: float, help: str | None) -> None:
    """`1` and `1.0` mean different things to scikit-learn, so the user says which is meant."""
    is_count = isinstance(value, int)
    amount, unit = st.columns(2, vertical_alignment="bottom")
    limits = (
        {"min_value": 1}
        if is_count
        else {"min_value": 0.0, "max_value": 1.0, "step": 0.1, "format": "%g"}
    )
    widgets.bound(
        amount.number_input,
        f"{label}{'' if is_count else ' share'}",
        path,
        value,
        help=help,
        **limits,
    )

    def change_unit(to_count: bool) -> Edits:
        first = 256 if to_count else 1.0
        return {path: state.recall(path, first, [type(first).__name__])}

    with unit:
        titles = {True: "Count", False: "Share"}
        widgets.choice(
            f"{label} as",
            path,
            is_count,
            titles,
            change_unit,
            label_visibility="collapsed",
        )


def has_more(settings: Settings) -> bool:
    return any(f.json_schema_extra == {"more": True} for f in type(settings).model_fields.values())
