"""Choosing a step's methods: a default for all columns, and overrides for single ones."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components import forms, state, views, widgets
from preplab.recipe.remembering import change_method, method_name
from preplab.recipe.schema import REMOVE, Edits
from preplab.runtime.cache import key_of
from preplab.runtime.words import count, listing, quote
from preplab.steps.base import Method, Path
from preplab.steps.impute import GAP_LEVEL
from preplab.steps.ordering import known_order, off_scale

MOST_OPEN_OVERRIDES = 3
MOST_ORDERED_LEVELS = 100


def help_for(settings: Any) -> str:
    formula = f"\n\n$${settings.formula}$$" if settings.formula else ""
    return (inspect.getdoc(settings) or "").replace("\n", " ") + formula


def more_options() -> DeltaGenerator:
    return st.expander("More options")


def method(
    label: str,
    path: Path,
    current: Method,
    offered: Sequence[type[Method]],
    names: Sequence[str] = (),
    brief: bool = False,
    start: Callable[[str], Mapping[str, Any]] = lambda _: {},
) -> None:
    """A method and its common settings. `start` has values for those that cannot be kept."""
    kinds = {method_name(kind): kind for kind in offered}
    titles = {key: kind.title for key, kind in kinds.items()}

    def edits(key: str) -> Edits:
        project = state.current()
        saved = project.recipe.at(path)  # Another tab may have changed it since this one drew it.
        latest = saved if isinstance(saved, Method) else current
        earlier = project.remembered.methods(path, offered)
        settings, changes = change_method(latest, kinds[key], earlier, start(key))
        for change in changes:
            st.toast(change, icon=":material/warning:", duration="long")
        return {path: settings}

    with st.container(gap="xsmall"):
        widgets.choice(
            label, (*path, "method"), current.method, titles, edits, help=help_for(current)
        )
        if not brief:
            st.caption(inspect.getdoc(current))
    forms.fields(current, path, names=names)


def overrides(
    step: str,
    chosen: Mapping[str, Method],
    names: Sequence[str],
    default: Callable[[str], Method],
    offered: Callable[[str], Sequence[type[Method]]],
    extra: Callable[[str], None] = lambda _: None,
) -> None:
    path = (step, "columns")

    def edits(picked: list[str]) -> dict[Path, Any]:
        changes: dict[Path, Any] = {(*path, name): REMOVE for name in chosen if name not in picked}
        for name in picked:
            if name not in chosen:
                kinds = [method_name(kind) for kind in offered(name)]
                changes[*path, name] = state.recall((*path, name), default(name), kinds)
                views.show_column(step, name)
        return changes

    widgets.several(
        "Columns with their own method",
        path,
        list(chosen),
        names,
        edits,
        placeholder="None",
        wrap=True,
    )
    shown = [name for name in chosen if name in names]
    if len(shown) > MOST_OPEN_OVERRIDES:
        shown = [st.selectbox("Show the method for", shown[::-1])]
    for name in shown:
        with st.container(border=True):
            method(
                f"Method for {quote(name, 30)}",
                (*path, name),
                chosen[name],
                offered(name),
                brief=True,
            )
            forms.fields(chosen[name], (*path, name), more=True)
            extra(name)


def order_editor(name: str, order: list[str] | None, levels: list[str]) -> None:
    """An order is saved only once it has every level, so it can be built one click at a time."""
    if len(levels) > MOST_ORDERED_LEVELS:
        st.caption(f"{count(len(levels), 'level')} are too many to order by hand.")
        return
    path, usual = ("encode", "columns", name, "order"), known_order(levels) or levels
    current = [*(order or usual), *(level for level in levels if order and level not in order)]
    key = key_of(path, order, levels)

    def save() -> None:
        if set(levels) <= set(st.session_state[key]):
            state.change({path: st.session_state[key]})

    picked = st.multiselect(
        "Order, least first",
        current,
        order or usual,
        key=key,
        on_change=save,
        select_all=False,
        wrap=True,
        help="Take a level out and pick it again to move it to the end.",
    )
    if left := [level for level in levels if level not in picked]:
        st.caption(f"To save this order, add {listing(left)}.")
    with st.container(horizontal=True):
        st.button(
            "Reverse", key=f"reverse {key}", on_click=state.change, args=({path: current[::-1]},)
        )
        if order and order != usual:
            st.button("Reset", key=f"reset {key}", on_click=state.change, args=({path: None},))


def note_guessed_orders(levels: Mapping[str, list[str]]) -> None:
    """For ordinal columns with no stated order. Two levels rank alike whichever comes first."""
    real = {name: [each for each in found if each != GAP_LEVEL] for name, found in levels.items()}
    orders = {name: known_order(found) for name, found in real.items() if len(found) > 2}
    advice = "To set an order, give the column a method of its own."
    if names := [name for name, order in orders.items() if not order]:
        chain = " < ".join(quote(level, 30) for level in real[names[0]][:3])
        st.warning(f"The order of {listing(names)} is only alphabetical ({chain} …). {advice}")
    if aside := {name: last for name, order in orders.items() if (last := off_scale(order or []))}:
        answers = listing(dict.fromkeys(level for found in aside.values() for level in found), 3)
        st.warning(f"In {listing(aside)}, answers off the scale rank last: {answers}. {advice}")
