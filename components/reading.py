"""The "How this file was read" panel."""

from typing import Any

import streamlit as st

from components import columns, state, views, widgets
from preplab.projects.project import Project
from preplab.reading.delimited import ENCODINGS, SEPARATORS, Delimited
from preplab.reading.formats import Parquet
from preplab.reading.options import ColumnType, ReadOptions
from preplab.reading.table import UNSTATED, Table, table_key
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.cache import SHARED
from preplab.runtime.errors import ColumnTypeError, LongRowError, PrepError
from preplab.runtime.words import quote

MORE_ENCODINGS = (
    "cp1250",
    "cp1253",
    "cp1254",
    "cp1256",
    "iso8859-2",
    "iso8859-15",
    "mac-roman",
    "big5",
    "cp850",
)
MOST_NOTES = 100


def panel(options: ReadOptions, table: Table | None) -> None:
    """The decisions, and an override for each. Without a table, only the overrides."""
    if table:
        st.markdown(
            " · ".join(f"{name}: {quote(value)}" for name, value in table.layout.summary.items())
        )
    _overrides(options, table)
    if table:
        notes = sorted(table.notes, key=lambda note: not note.doubt)
        lines = [
            f":orange-badge[Check] {note.text}" if note.doubt else note.text
            for note in notes[:MOST_NOTES]
        ]
        if len(notes) > MOST_NOTES:
            lines.append(f"And {len(notes) - MOST_NOTES:,} more, in `summary.json`.")
        views.bullets(lines or ["Nothing was skipped or converted."])


def _overrides(options: ReadOptions, table: Table | None) -> None:
    found = table and table.layout.format
    is_text = found is None or isinstance(found, Delimited)
    choices: dict[str, tuple[str, Any]] = {
        "encoding": (
            "Encoding",
            is_text and {name: name for name in (*ENCODINGS, *MORE_ENCODINGS)},
        ),
        "separator": (
            "Separator",
            is_text and {mark: name.title() for mark, name in {**SEPARATORS, " ": "space"}.items()},
        ),
        "sheet": (
            "Sheet",
            {
                name: name
                for name in (
                    found.choices
                    if found and len(found.choices) > 1
                    else filter(None, [options.sheet])
                )
            },
        ),
        "decimal": ("Number format", {".": "1,234.5", ",": "1.234,5"}),
        "date_order": ("Date order", {"day_first": "Day first", "month_first": "Month first"}),
    }
    fields = ReadOptions.model_fields
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, (label, titles) in choices.items():
            if titles:
                titles = {None: "(detect)", **titles}
                widgets.choice(
                    label,
                    ("read", name),
                    getattr(options, name),
                    titles,
                    help=fields[name].description,
                    width=160,
                )
        for name, label in (
            {}
            if isinstance(found, Parquet)
            else {"header_row": "Header row", "footer_rows": "Footer rows"}.items()
        ):
            widgets.bound(
                _optional_count,
                label,
                ("read", name),
                getattr(options, name),
                help=fields[name].description,
                width=160,
            )
        if is_text:
            path = ("read", "skip_long_rows")
            widgets.bound(
                st.checkbox,
                "Skip over-long rows",
                path,
                options.skip_long_rows,
                help=fields[path[1]].description,
            )


def _optional_count(label: str, **options: Any) -> None:
    st.number_input(label, min_value=0, value=None, placeholder="(detect)", **options)


def refusal(error: PrepError, project: Project) -> None:
    """Why the file cannot be opened, with the settings that could be to blame."""
    st.error(str(error), title="This file cannot be used as it is")
    recipe = project.recipe
    table = SHARED.peek(table_key(project.source, recipe.read, recipe.columns))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if isinstance(error, ColumnTypeError):
            _retype(error.column, recipe)
        elif isinstance(error, LongRowError):
            skip = {("read", "skip_long_rows"): True}
            st.button("Skip such rows", type="primary", on_click=state.change, args=(skip,))
        elif isinstance(table, Table) and recipe.target:  # It was read, so its roles are at fault.
            clear = {("target",): REMOVE}
            st.button("Clear the target", type="primary", on_click=state.change, args=(clear,))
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


def doubts(table: Table) -> None:
    if unsure := [note.text for note in table.notes if note.doubt]:
        more = f" And {len(unsure) - 2} more." if len(unsure) > 2 else ""
        st.warning(f"{' '.join(unsure[:2])}{more} See **How this file was read**.")
