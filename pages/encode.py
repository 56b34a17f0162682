"""Encode: turn categories and dates into numbers."""

import streamlit as st

from components import controls, forms, layout, views
from preplab.charts import encode
from preplab.steps.encode import DateEncoder, Encoder, Ordinal

run, settings, effect = layout.step_page(
    "encode", "Models need numbers. Turn levels and dates into them."
)
step, names = run.recipe.encode, encode.categories(run)


def levels() -> None:
    table = encode.level_table(run, views.pick_column(names, key="encode"))
    views.chart(encode.level_chart(table), "levels")
    with st.expander("As a table", type="compact"):
        views.table(table)


def order(name: str) -> None:
    if isinstance(method := run.recipe.at(("encode", "columns", name)), Ordinal):
        controls.order_editor(name, method.order, encode.levels(run, name))


with settings:
    if step and names:
        controls.method("Categories", ("encode", "default"), step.default, Encoder.__subclasses__())
        controls.overrides(
            "encode",
            step.columns,
            names,
            step.method_for,
            lambda _: Encoder.__subclasses__(),
            order,
        )
    if step and encode.has_dates(run):
        controls.method(
            "Dates", ("encode", "dates"), step.dates, DateEncoder.__subclasses__(), brief=True
        )
    if run.recipe.target and run.roles.classes:
        forms.fields(run.recipe.target, ("target",))
    if step and (names or encode.has_dates(run)):
        with controls.more_options():
            forms.fields(step.default, ("encode", "default"), more=True)
            if encode.has_dates(run):
                forms.fields(step.dates, ("encode", "dates"), more=True)
        few = [name for name, found in encode.forecast(run)["Levels"].items() if 2 < found <= 30]
        controls.offer_natural_orders(
            {n: encode.levels(run, n) for n in few if n not in step.columns}
        )

tabs: views.Tabs = {"Levels": levels} if names else {}
if names or (step and encode.has_dates(run)):
    tabs["Width"] = lambda: views.chart(encode.main_chart(run), "width")
layout.effect(run, "encode", effect, tabs)
layout.footer(run, "encode")
