"""The box in which a formula is shown and typed, and the pointer to a mistake in it."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components import views
from preplab.formula.functions import FUNCTIONS
from preplab.formula.parsing import FormulaError
from preplab.runtime.cache import key_of
from preplab.runtime.words import quote

AROUND = 36  # Characters that are shown on each side of a mistake.
BASICS = (
    "Write a column by its name, in backticks if it has spaces: `` `net pay` / hours ``. "
    "Text goes in quotes: `'Oslo'`. There are `+ - * / // % **`, comparisons such as `>` and `==`, "
    "`in ['a', 'b']`, `and`, `or` and `not`. A gap in gives a gap out."
)


def box(written: str, key: str, placeholder: str) -> str:
    """What a form has written, until the user types over it or the form changes."""
    formula = st.text_area(
        "Formula",
        written,
        height=68,
        key=f"formula {key} {key_of(written)}",
        placeholder=placeholder,
    )
    return formula.strip()


def reference() -> None:
    with st.popover("Functions", icon=":material/function:"), st.container(width=620):
        st.markdown(BASICS)
        views.bullets(
            [f"**{quote(f.usage)}** {f.about} {quote(f.example)}" for f in FUNCTIONS.values()]
        )


@contextmanager
def pointing_at_mistakes(formula: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        st.error(str(error))
        if error.end > error.start:
            start, end = max(0, error.start - AROUND), min(error.end, error.start + AROUND)
            line = " ".join(formula[start : end + AROUND].split("\n"))
            st.code(f"{line}\n{' ' * (error.start - start)}{'^' * (end - error.start)}", None)


def card(settings: DeltaGenerator) -> DeltaGenerator:
    """For a saved formula. Under the form it is in view, however tall the preview is."""
    return settings.container(border=True, horizontal=True, vertical_alignment="center", wrap=False)
