"""Scale: put number columns on a common footing."""

import streamlit as st

from components import controls, forms, layout, previews, views
from preplab.charts import scale
from preplab.steps.scale import Scale, Scaler

step, settings, effect = layout.step_page(Scale)
with settings:
    shown = previews.shown(step)
chosen, names = step.settings, scale.measures(shown)


def boxes() -> None:
    start = 0
    if len(names) > scale.BOXES:
        pages = {
            f"Columns {at + 1} to {min(at + scale.BOXES, len(names))} of {len(names):,}": at
            for at in range(0, len(names), scale.BOXES)
        }
        start = pages[views.pick_column(list(pages), key="boxes")]
    views.before_after(scale.box_plots(shown, start), "boxes")


def histograms() -> None:
    views.before_after(
        scale.histograms(shown, views.pick_column(names, key=step.name)), "histograms"
    )


def normality() -> None:
    views.before_after(scale.qq_plots(shown, views.pick_column(names, key=step.name)), "qq")
    st.caption("Dots on the dashed line mean a bell shape. Only power, quantile and log change it.")


def compare() -> None:
    with st.container(horizontal=True):
        first = views.pick_column(names, key=step.name)
        others = [name for name in names if name != first]
        second = st.selectbox(
            "Against",
            others,
            None,
            placeholder="Against a second column",
            label_visibility="collapsed",
            width=300,
        )
    pair = [first, second] if second else [first]
    views.chart(
        step.before.remember(("scalers", pair), lambda: scale.side_by_side(shown, pair)),
        "scalers",
    )


if chosen:
    with settings:
        controls.method("Method", (step.name, "default"), chosen.default, Scaler.__subclasses__())
        controls.overrides(
            step.name, chosen.columns, names, chosen.method_for, lambda _: Scaler.__subclasses__()
        )
        forms.fields(chosen, (step.name,))
        if forms.has_more(chosen.default):
            with controls.more_options():
                forms.fields(chosen.default, (step.name, "default"), more=True)

tabs: views.Tabs = {
    "All columns": boxes,
    "One column": histograms,
    "Q-Q plot": normality,
    "Compare scalers": compare,
}
layout.effect(shown, effect, tabs if names else {})
layout.footer(step.run, step.name, effect)
