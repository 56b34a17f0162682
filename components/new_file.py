"""How the New data page's file is read. These options belong to that file, not to the recipe."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import streamlit as st

from components import state
from components.reading import MORE_ENCODINGS
from preplab.projects import attachment
from preplab.reading.delimited import ENCODINGS, SEPARATORS
from preplab.reading.formats import contents
from preplab.reading.options import Note, ReadOptions
from preplab.reading.source import Source
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.errors import PrepError

DETECT = "(detect)"
MOST_WARNINGS = 3


def reading_options(source: Source, stated: ReadOptions, recipe: ReadOptions) -> None:
    """Drawn before the file is read, so that they are at hand when it is refused."""
    kind, sheets = "text", tuple[str, ...]()
    with suppress(PrepError):  # Reading the file gives the same refusal, in its place.
        kind, sheets = SHARED.get(key_of("contents", source.key), lambda: contents(source))
    if len(sheets) > 1:
        _choice("Sheet", "sheet", stated, {name: name for name in sheets})
    with st.expander("Reading options"):
        if kind == "text":
            encodings = [*ENCODINGS, *MORE_ENCODINGS, *filter(None, [recipe.encoding])]
            _choice("Encoding", "encoding", stated, {name: name for name in encodings})
            own = {recipe.separator: recipe.separator} if recipe.separator else {}
            marks = {mark: name.title() for mark, name in {**SEPARATORS, " ": "space"}.items()}
            _choice("Separator", "separator", stated, own | marks)
        _choice("Number format", "decimal", stated, {".": "1,234.5", ",": "1.234,5"})
        orders = {"day_first": "Day first", "month_first": "Month first"}
        _choice("Date order", "date_order", stated, orders)
        if kind != "parquet":
            count: dict[str, Any] = {"value": None, "min_value": 0, "placeholder": DETECT}
            header = count | {"max_value": 10_000}
            _bound(st.number_input, "Header row", "header_row", stated.header_row, **header)
            _bound(st.number_input, "Footer rows", "footer_rows", stated.footer_rows, **count)
        if kind == "text":
            decider = stated if "skip_long_rows" in stated.model_fields_set else recipe
            _bound(st.checkbox, "Skip over-long rows", "skip_long_rows", decider.skip_long_rows)


def _choice(label: str, name: str, stated: ReadOptions, titles: Mapping[str, str]) -> None:
    value = getattr(stated, name)
    _bound(
        st.selectbox,
        label,
        name,
        value,
        options=list(dict.fromkeys([*titles, *filter(None, [value])])),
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
