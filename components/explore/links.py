"""Opening one of Explore's views on something, from any page."""

from collections.abc import Iterable
from typing import NoReturn

import streamlit as st

from components import navigation
from preplab.engine.run import START

TAB, STAGE, ASKED = "tabs explore", "explore stage", "explore asked"
COLUMN, X_AXIS, Y_AXIS = "explore column", "explore x", "explore y"
SEARCH, NUMBERS, PART = "explore search", "explore numbers", "explore part"


def open_rows(numbers: Iterable[int]) -> NoReturn:
    """Go to these rows, numbered from 1, as they were read. Call it under `if st.button(...)`."""
    wanted = {NUMBERS: ", ".join(map(str, numbers)), SEARCH: "", PART: None}
    st.session_state[ASKED] = {TAB: "Rows", STAGE: START, **wanted}
    st.switch_page(navigation.page("explore"))


def caption_with_link(caption: str, numbers: Iterable[int]) -> None:
    """The line under a list of rows, with a button that shows them in full."""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.caption(caption)
        if st.button("Open in Explore", icon=":material/table_rows:"):
            open_rows(numbers)


def open_pair(x: str, y: str) -> None:
    """For a callback on Explore itself."""
    st.session_state[ASKED] = {TAB: "Pairs", X_AXIS: x, Y_AXIS: y}


def arrive() -> None:
    """Set the widgets to what a link asked for. That is possible only before they are drawn."""
    st.session_state.update(st.session_state.pop(ASKED, {}))
