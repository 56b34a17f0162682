"""How the New data page's file is read. These options belong to that file, not to the recipe."""

from functools import partial

import streamlit as st

from components import reading_options, state
from components.reading import kind_and_sheets
from preplab.projects import attachment
from preplab.reading.options import Note, ReadOptions
from preplab.reading.source import Source

MOST_WARNINGS = 3


def options(source: Source, stated: ReadOptions, recipe: ReadOptions) -> None:
    """Drawn before the file is read, so that they are at hand when it is refused."""
    kind, sheets = kind_and_sheets(source)
    save = partial(attachment.state_option, state.current())
    if len(sheets) > 1:
        reading_options.draw("sheet", stated.sheet, "new", save, {name: name for name in sheets})
    is_text, is_workbook = kind == "text", kind == "workbook"
    with st.expander("Reading options"):
        for name in reading_options.offered(is_text, is_text, is_text or is_workbook, is_workbook):
            value, trained = getattr(stated, name), getattr(recipe, name)
            if name in reading_options.SWITCHES and name not in stated.model_fields_set:
                value = trained
            more = {trained: trained} if isinstance(trained, str) else {}
            reading_options.draw(name, value, "new", save, more)


def doubts(notes: list[Note]) -> None:
    unsure = [note.text for note in notes if note.doubt]
    for text in unsure[:MOST_WARNINGS]:
        st.warning(text)
    if more := unsure[MOST_WARNINGS:]:
        st.caption(f"{len(more):,} more to check are under **How it was read**.")
