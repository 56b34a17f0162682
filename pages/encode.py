"""Encode: turn categories and dates into numbers."""

import streamlit as st

from components import controls, forms, layout, views
from preplab.charts import encode
from preplab.steps.encode import DateEncoder, Encode, Encoder, Ordinal

step, settings, effect = layout.step_page(Encode)
chosen, names = step.settings, encode.categories(step)


def levels() -> None:
    table = encode.level_table(step, views.pick_column(names, key=step.name))
    views.chart(encode.level_chart(table), "levels")
    with st.expander("As a table", type="compact"):
        views.table(table)


def order(name: str) -> None:
    if isinstance(method := chosen and chosen.method_for(name), Ordinal):
        controls.order_editor(name, method.order, encode.levels(step, name))


with settings:
    if chosen and names:
        controls.method(
            "Categories", (step.name, "default"), chosen.default, Encoder.__subclasses__()
        )
        controls.overrides(
            step.name,
            chosen.columns,
            names,
            chosen.method_for,
            lambda _: Encoder.__subclasses__(),
            order,
        )
        controls.note_guessed_orders(
            {n: encode.levels(step, n) for n in names if chosen.method_for(n) == Ordinal()}
        )
    if chosen and encode.has_dates(step):
        controls.method(
            "Dates", (step.name, "dates"), chosen.dates, DateEncoder.__subclasses__(), brief=True
        )
    if step.run.recipe.target and step.run.roles.classes:
        forms.fields(step.run.recipe.target, ("target",))
    if chosen and (names or encode.has_dates(step)):
        with controls.more_options():
            forms.fields(chosen.default, (step.name, "default"), more=True)
            if encode.has_dates(step):
                forms.fields(chosen.dates, (step.name, "dates"), more=True)
        few = [name for name, found in encode.forecast(step)["Levels"].items() if 2 < found <= 30]
        controls.offer_natural_orders(
            {n: encode.levels(step, n) for n in few if n not in chosen.columns}
        )

tabs: views.Tabs = {"Levels": levels} if names else {}
if names or (chosen and encode.has_dates(step)):
    tabs["Width"] = lambda: views.chart(encode.main_chart(step), "width")
layout.effect(step, effect, tabs)
layout.footer(step.run, step.name)
