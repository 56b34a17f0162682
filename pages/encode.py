"""Encode: turn categories and dates into numbers."""

import streamlit as st

from components import advice, controls, forms, layout, previews, views
from preplab.charts import encode
from preplab.steps.category_encoders import Encoder, Ordinal
from preplab.steps.date_encoders import DateEncoder
from preplab.steps.encode import Encode

step, settings, effect = layout.step_page(Encode)
with settings:
    shown = previews.shown(step)
chosen, names, texts = step.settings, encode.categories(shown), encode.texts(shown)
kinds = step.run.roles.features


def levels() -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        name = views.pick_column(encode.telling_first(shown), key=step.name)
        st.caption(encode.method_note(shown, name))
    table = encode.level_table(shown, name)
    views.chart(encode.level_chart(table), "levels")
    with st.expander("As a table", type="compact"):
        views.table(table)


def words() -> None:
    name = views.pick_column(encode.worded(shown), key="words")
    views.table(encode.leading_words(shown, name), height=340)
    st.caption("The words, or runs of characters, that weigh most in each new column.")


def order(name: str) -> None:
    if isinstance(method := chosen and chosen.method_for(name), Ordinal):
        controls.order_editor(name, method.order, encode.levels(shown, name))


with settings:
    if chosen and names:
        controls.method(
            "Categories", (step.name, "default"), chosen.default, Encoder.__subclasses__()
        )
    if chosen and texts:
        text = chosen.text or chosen.default
        controls.method(
            "Text", (step.name, "text"), text, Encoder.__subclasses__(), brief=bool(names)
        )
    if chosen and (each := list(dict.fromkeys(names + texts))):
        controls.overrides(
            step.name,
            chosen.columns,
            each,
            {name: chosen.method_for(name, kinds[name]) for name in each}.__getitem__,
            lambda _: Encoder.__subclasses__(),
            order,
        )
        unordered = [n for n in names if chosen.method_for(n) == Ordinal()]
        controls.note_guessed_orders({name: encode.levels(shown, name) for name in unordered})
    if chosen and encode.has_dates(shown):
        controls.method(
            "Dates", (step.name, "dates"), chosen.dates, DateEncoder.__subclasses__(), brief=True
        )
    if step.run.recipe.target and step.run.roles.classes:
        forms.fields(step.run.recipe.target, ("target",))
    if chosen and (names or encode.has_dates(shown)):
        with controls.more_options():
            forms.fields(chosen.default, (step.name, "default"), more=True)
            if encode.has_dates(shown):
                forms.fields(chosen.dates, (step.name, "dates"), more=True)
        few = [name for name, found in encode.forecast(shown)["Levels"].items() if 2 < found <= 30]
        advice.offer_natural_orders(
            step.run, {n: encode.levels(shown, n) for n in few if n not in chosen.columns}
        )

tabs: views.Tabs = {"Levels": levels} if names else {}
if chosen and (
    texts or any(each.method == "tfidf" for each in [chosen.default, *chosen.columns.values()])
):
    tabs["Words"] = words
if names or (chosen and (texts or encode.has_dates(shown))):
    tabs["Width"] = lambda: views.chart(encode.main_chart(shown), "width")
layout.effect(shown, effect, tabs)
layout.footer(step.run, step.name, effect)
