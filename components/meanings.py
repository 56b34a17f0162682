"""The Columns tab's settings for what a cell means: unit, per cent, clock, century and offset."""

import streamlit as st

from components import views, widgets
from preplab.engine.run import Run
from preplab.reading.columns import Column
from preplab.reading.options import ColumnOptions
from preplab.reading.units import TIME, family_of
from preplab.recipe.schema import REMOVE, Edits

FIELDS = ColumnOptions.model_fields
CHOICES = {
    "plain_percent": ("Plain numbers", {"per_cent": "31 is 31%", "fractions": "0.31 is 31%"}),
    "clock": ("Clock", {"h:mm": "3:45 is hours, minutes", "m:ss": "3:45 is minutes, seconds"}),
}


def unit_of(column: Column) -> str:
    return column.unit or " ".join(column.currencies)


def popover(run: Run) -> None:
    read = run.table.as_read.columns.values()
    columns = [each for each in read if each.type in ("number", "date")]
    if not columns:
        return
    columns.sort(key=lambda each: (not any(note.doubt for note in each.notes), not each.unit))
    with st.popover("Units, clocks and centuries"):
        name = views.pick_column([each.name for each in columns], key="meanings")
        column, stated = run.table.columns[name], run.recipe.column(name)
        (_date_settings if column.type == "date" else _number_settings)(column, stated)


def _number_settings(column: Column, stated: ColumnOptions) -> None:
    path = ("columns", column.name, "unit")

    def edits(typed: str) -> Edits:
        return {path: typed.strip() or REMOVE}

    widgets.bound(
        st.text_input,
        "Unit",
        path,
        stated.unit or "",
        edits,
        placeholder=column.unit or "(none)",
        help=FIELDS["unit"].description,
    )
    if column.unit and family_of(column.unit) is TIME:
        _choice(column.name, "clock", stated)
    elif column.unit in (None, "%"):  # A new file may bring the signs that this one lacks.
        _choice(column.name, "plain_percent", stated)


def _choice(name: str, option: str, stated: ColumnOptions) -> None:
    label, titles = CHOICES[option]
    widgets.choice(
        label,
        ("columns", name, option),
        getattr(stated, option),
        {None: "(detect)", **titles},
        help=FIELDS[option].description,
    )


def _date_settings(column: Column, stated: ColumnOptions) -> None:
    widgets.bound(
        widgets.optional_number,
        "Latest year",
        ("columns", column.name, "latest_year"),
        stated.latest_year,
        step=1,
        placeholder=str(column.latest_year),
        help=FIELDS["latest_year"].description,
    )
    path = ("columns", column.name, "utc")
    widgets.bound(st.checkbox, "Convert to UTC", path, stated.utc, help=FIELDS["utc"].description)
