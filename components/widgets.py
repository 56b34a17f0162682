"""Widgets that show one value of the recipe and replace it when changed."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from components import state, views
from preplab.recipe.schema import REMOVE, Edits
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.steps.base import Path


def synced(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    save: Callable[[Any], None],
    owner: object,
    **options: Any,
) -> Any:
    """A widget that always shows what is saved, whichever tab or Undo last changed that."""
    key = key_of(state.current().id, owner, label)
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        with state.reporting():
            save(st.session_state[key])

    return widget(label, key=key, on_change=changed, **options)


def bound(
    widget: Callable[..., Any],
    label: str,
    path: Path,
    value: Any,
    edits: Callable[[Any], Edits] | None = None,
    **options: Any,
) -> Any:
    """`edits` turns the widget's new value into changes. By default it goes straight to `path`."""

    def save(new: Any) -> None:
        state.change(edits(new) if edits else {path: REMOVE if new in (None, []) else new})

    return synced(widget, label, value, save, path, **options)


def optional_number(label: str, **options: Any) -> None:
    """A number that can be cleared."""
    st.number_input(label, value=None, **options)


def switch(
    widget: Callable[..., Any], label: str, path: Path, on: bool, start: Any, **options: Any
) -> None:
    """Turns some settings off, or on: as they last were, and the first time as in `start`."""

    def edits(now: bool) -> Edits:
        return {path: state.recall(path, start) if now else REMOVE}

    bound(widget, label, path, on, edits, **options)


def choice(
    label: str,
    path: Path,
    value: Any,
    titles: Mapping[Any, str],
    edits: Callable[[Any], Edits] | None = None,
    widget: Callable[..., Any] = st.selectbox,
    **options: Any,
) -> None:
    """One of some values, None included, each under its own title."""
    titles = {**titles, value: titles.get(value, str(value))}
    values = {title: value for value, title in titles.items()}

    def to_edits(title: str) -> Edits:
        return edits(values[title]) if edits else {path: values[title]}

    bound(widget, label, path, titles[value], to_edits, options=list(values), **options)


def buttons(
    label: str,
    path: Path,
    value: Any,
    titles: Mapping[Any, str],
    edits: Callable[[Any], Edits] | None = None,
    **options: Any,
) -> None:
    choice(label, path, value, titles, edits, st.segmented_control, required=True, **options)


def several(
    label: str, path: Path, chosen: Sequence[str], names: Sequence[str], *edits: Any, **options: Any
) -> None:
    every = list(dict.fromkeys([*names, *chosen]))
    bound(
        st.multiselect,
        label,
        path,
        list(chosen),
        *edits,
        options=every,
        select_all=False,
        **options,
    )


def grid(
    name: str,
    table: pd.DataFrame,
    shows: object,
    edits: Callable[[int, str, Any], Edits],
    **options: Any,
) -> None:
    """An editable grid of the recipe's values at `shows`. Its own edits do not reset it."""
    memory = st.session_state.setdefault(f"grid {name}", {"turn": 0, "saved": None})
    if memory["saved"] != (seen := key_of(state.current().id, shows)):
        if not memory.pop("own", False):  # Changed elsewhere, as by Undo: the grid starts afresh.
            memory |= {"turn": memory["turn"] + 1}
        memory["saved"] = seen
    key = f"grid {name} {memory['turn']}"

    def save() -> None:
        cells = [
            (row, column, value)
            for row, edited in st.session_state[key]["edited_rows"].items()
            for column, value in edited.items()
            if table[column].iloc[row] != value
        ]
        if not cells:  # The browser also reports when an edit has become the table's own value.
            return
        with state.reporting():
            project = state.current()
            try:
                changes = {path: new for cell in cells for path, new in edits(*cell).items()}
                memory["own"] = project.save(project.recipe.edit(changes)) or memory.get("own")
            except PrepError:
                memory.update(saved=None, own=False)  # Or it would go on showing the refused value.
                raise

    st.data_editor(
        table,
        key=key,
        on_change=save,
        **views.grid_look(table, 340),
        **options,
    )
