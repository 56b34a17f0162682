"""The "How this file was read" panel."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from components import columns, reading_options, state, views, widgets
from preplab.engine.ledger import reading_notes
from preplab.engine.run import Run
from preplab.engine.tables import file_key
from preplab.projects.project import Project
from preplab.reading.delimited import Delimited
from preplab.reading.formats import SelfDescribing, Workbook, contents
from preplab.reading.options import SHEET_OPTIONS, ColumnType, ReadOptions
from preplab.reading.source import Source
from preplab.reading.stored import FIXED_WIDTH
from preplab.reading.table import UNSTATED, Table
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.errors import ColumnTypeError, LongRowError, PrepError, StrayQuoteError
from preplab.runtime.words import quote

MOST_NOTES = 100


def panel(options: ReadOptions, run: Run | None) -> None:
    """The decisions, and an override for each. Without a run, only the overrides."""
    table = run.table if run else None
    if table:
        st.markdown(
            " · ".join(f"{name}: {quote(value)}" for name, value in table.layout.summary.items())
        )
    _overrides(options, table)
    if run:
        notes = sorted(reading_notes(run), key=lambda note: not note.doubt)
        lines = [
            f":orange-badge[Check] {note.text}" if note.doubt else note.text
            for note in notes[:MOST_NOTES]
        ]
        if len(notes) > MOST_NOTES:
            lines.append(f"And {len(notes) - MOST_NOTES:,} more, in `summary.json`.")
        views.bullets(lines or ["Nothing was skipped or converted."])


def kind_and_sheets(source: Source) -> tuple[str, tuple[str, ...]]:
    with suppress(PrepError):  # Reading the file gives the same refusal, in its place.
        return SHARED.get(key_of("contents", source.key), lambda: contents(source))
    return "text", ()


def sheet_choice(options: ReadOptions, table: Table) -> None:
    """The sheet that is read, wherever a file has several."""
    _sheet(options.sheet, table.layout.format.choices, table.layout.format.sheet, "stretch")


def _sheet(stated: str | None, names: Sequence[str], read: str | None, width: Any = 260) -> None:
    def edits(sheet: str | None) -> Edits:
        return {("read", "sheet"): sheet} | {("read", name): REMOVE for name in SHEET_OPTIONS}

    if len(names) > 1 or stated:
        detected = f"{read} (detected)" if read and not stated else "(detect)"
        titles = {None: detected} | {name: name for name in names}
        about = ReadOptions.model_fields["sheet"].description
        widgets.choice("Sheet", ("read", "sheet"), stated, titles, edits, help=about, width=width)


def _overrides(options: ReadOptions, table: Table | None) -> None:
    found = table.layout.format if table else None
    is_delimited = found is None or isinstance(found, Delimited)
    is_text = is_delimited or (found is not None and found.summary["Format"] == FIXED_WIDTH)
    has_merged = isinstance(found, Workbook) and bool(found.facts.merged)
    names = reading_options.offered(
        is_text, is_delimited, not isinstance(found, SelfDescribing), has_merged
    )

    def save(name: str, value: Any) -> None:
        state.change({("read", name): REMOVE if value is None else value})

    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name in names:
            reading_options.draw(name, getattr(options, name), "table", save, width=150)


def refusal(error: PrepError, project: Project) -> None:
    """Why the file cannot be opened, with the settings that could be to blame."""
    st.error(str(error), title="This file cannot be used as it is")
    recipe = project.recipe
    table = SHARED.peek(file_key(project.source, recipe))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(error, ColumnTypeError):
            _retype(error.column, recipe)
        elif isinstance(error, LongRowError):
            skip = {("read", "skip_long_rows"): True}
            st.button("Skip such rows", type="primary", on_click=state.change, args=(skip,))
        elif isinstance(error, StrayQuoteError):
            plain = {("read", "quotes"): False}
            label = "Read quotation marks as plain text"
            st.button(label, type="primary", on_click=state.change, args=(plain,))
        elif isinstance(table, Table) and recipe.target:  # It was read, so its roles are at fault.
            clear = {("target",): REMOVE}
            st.button("Clear the target", type="primary", on_click=state.change, args=(clear,))
        _sheet(recipe.read.sheet, kind_and_sheets(project.source)[1], None)
        if project.history()["undo"]:
            st.button("Undo the last change", on_click=state.undo)
    with st.expander("Reading options"):
        panel(recipe.read, None)


def _retype(name: str, recipe: Recipe) -> None:
    def edits(kind: ColumnType | None) -> Edits:
        return columns.retyped(recipe, name, kind)

    titles = {None: "(detect)"} | {kind: kind for kind in columns.TYPES}
    stated = recipe.columns.get(name, UNSTATED).type
    label = f"Type of {quote(name, 30)}"
    widgets.choice(label, ("columns", name, "type"), stated, titles, edits, width=260)


def doubts(run: Run) -> None:
    if unsure := [note.text for note in reading_notes(run) if note.doubt]:
        more = f" And {len(unsure) - 2} more." if len(unsure) > 2 else ""
        st.warning(f"{' '.join(unsure[:2])}{more} See **How this file was read**.")
