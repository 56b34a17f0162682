"""How the New data page's file is read. These options belong to that file, not to the recipe."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from components import state
from components.reading import (
    MORE_ENCODINGS,
    QUOTE_CHOICES,
    ROW_COUNTS,
    SEPARATOR_CHOICES,
    SWITCHES,
    kind_and_sheets,
)
from preplab.projects import attachment
from preplab.reading.encodings import ENCODINGS
from preplab.reading.options import Note, ReadOptions
from preplab.reading.source import Source
from preplab.runtime.cache import key_of

DETECT = "(detect)"
MOST_WARNINGS = 3
SWITCHES_BY_KIND = {
    "text": ("keep_all_rows", "skip_long_rows"),
    "workbook": ("keep_all_rows", "fill_merged"),
}


def reading_options(source: Source, stated: ReadOptions, recipe: ReadOptions) -> None:
    """Drawn before the file is read, so that they are at hand when it is refused."""
    kind, sheets = kind_and_sheets(source)
    if len(sheets) > 1:
        _choice("Sheet", "sheet", stated, {name: name for name in sheets})
    with st.expander("Reading options"):
        if kind == "text":
            encodings = [*ENCODINGS, *MORE_ENCODINGS, *filter(None, [recipe.encoding])]
            _choice("Encoding", "encoding", stated, {name: name for name in encodings})
            own = {recipe.separator: recipe.separator} if recipe.separator else {}
            _choice("Separator", "separator", stated, own | SEPARATOR_CHOICES)
            _choice("Quotation marks", "quotes", stated, QUOTE_CHOICES)
        _choice("Number format", "decimal", stated, {".": "1,234.5", ",": "1.234,5"})
        orders = {"day_first": "Day first", "month_first": "Month first"}
        _choice("Date order", "date_order", stated, orders)
        for name, (label, bounds) in ROW_COUNTS.items() if kind in SWITCHES_BY_KIND else ():
            count = {"value": None, "placeholder": DETECT} | bounds
            _bound(st.number_input, label, name, getattr(stated, name), **count)
        for name in SWITCHES_BY_KIND.get(kind, ()):
            decider = stated if name in stated.model_fields_set else recipe
            _bound(st.checkbox, SWITCHES[name], name, getattr(decider, name))


def _choice(label: str, name: str, stated: ReadOptions, titles: Mapping[Any, str]) -> None:
    value = getattr(stated, name)
    _bound(
        st.selectbox,
        label,
        name,
        value,
        options=list(dict.fromkeys([*titles, *([] if value is None else [value])])),
        index=None,
        format_func=lambda option: titles.get(option, option),
        placeholder=DETECT,
    )


def _bound(widget: Callable[..., Any], label: str, name: str, saved: Any, **options: Any) -> None:
    key = key_of(state.current().id, "new file", name)
    if key not in st.session_state or st.session_state[key] != saved:
        st.session_state[key] = saved

    def save() -> None:
        with state.reporting():
            attachment.state_option(state.current(), name, st.session_state[key])

    about = ReadOptions.model_fields[name].description
    widget(label, key=key, on_change=save, help=about, **options)


def doubts(notes: list[Note]) -> None:
    unsure = [note.text for note in notes if note.doubt]
    for text in unsure[:MOST_WARNINGS]:
        st.warning(text)
    if more := unsure[MOST_WARNINGS:]:
        st.caption(f"{len(more):,} more to check are under **How it was read**.")
