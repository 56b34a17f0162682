"""Outliers: find unusual training rows, and remove, flag or clip them."""

import streamlit as st

from components import controls, forms, layout, previews, views, widgets
from components.explore.links import caption_with_link
from preplab.charts import outliers
from preplab.recipe.schema import Edits
from preplab.runtime.words import join, quote
from preplab.steps.outliers import Detector

step, settings, effect = layout.step_page(Detector)
with settings:
    shown = previews.shown(step)
chosen = step.settings


def scores() -> None:
    if len(hit := outliers.hard_hit_classes(shown)):
        losses = join(f"{share:.0%} of class {quote(name)}" for name, share in hit.items())
        st.warning(f"This step removes {losses}. A rare class can look unusual; consider Flag.")
    views.chart(outliers.main_chart(shown), "scores")


def scatter() -> None:
    names = outliers.telling_columns(shown)
    with st.container(horizontal=True):
        x, y = (
            views.pick_column(names, axis, step.name, at)
            for at, axis in enumerate(("X axis", "Y axis"))
        )
    views.chart(outliers.scatter(shown, x, y), "scatter")


def distribution() -> None:
    name = views.pick_column(outliers.telling_columns(shown), key=step.name)
    views.before_after(outliers.distributions(shown, name), "outliers")


def rows() -> None:
    table = outliers.flagged_rows(shown)
    config = {
        "Put back": st.column_config.CheckboxColumn(width=84, pinned=True),
        "Row": st.column_config.NumberColumn(width=56),
        "Score": st.column_config.NumberColumn(format="%.3f", width=56),
    }
    note = f"The most unusual first, up to {outliers.MOST_LISTED}. {outliers.reasons_note(shown)}"
    if table.empty:
        st.info("No row is beyond the cut.")
        return
    if not chosen or chosen.action == "clip":
        views.table(table.drop(columns="Put back"), column_config=config)
        caption_with_link(note, table["Row"])
        return

    # Shared by the calls below: several ticks can arrive at once.
    numbers = set(outliers.put_back_rows(shown))

    def put_back(row: int, _: str, ticked: bool) -> Edits:
        (numbers.add if ticked else numbers.discard)(int(table["Row"].iloc[row]))
        return {
            (step.name, "put_back"): {"digest": step.run.source.digest, "rows": sorted(numbers)}
            if numbers
            else None
        }

    widgets.grid(
        "outliers",
        table,
        step.after.key,
        put_back,
        column_config=config,
        disabled=["Row", "Score", "Why"],
    )
    caption_with_link(f"{note} Tick a row that you know is real.", table["Row"])


if chosen:
    with settings:
        numbers = [name for name, kind in step.run.roles.features.items() if kind == "number"]
        harmless = {"action": "flag"}  # For a method that cannot clip.
        controls.method(
            "Method", (step.name,), chosen, Detector.__subclasses__(), start=lambda _: harmless
        )
        with controls.more_options():
            forms.fields(chosen, (step.name,), more=True, names=numbers)
tabs: views.Tabs = {
    "Scores": scores,
    "Scatter": scatter,
    "Before and after": distribution,
    "Rows": rows,
}
if step.run.roles.classes:
    tabs["Classes"] = lambda: views.chart(outliers.class_chart(shown), "classes")
layout.effect(shown, effect, tabs if shown.settings else {})
layout.footer(step.run, step.name, effect)
