"""Scale: put number columns on a common footing."""

import streamlit as st

from components import controls, forms, layout, views
from preplab.charts import scale
from preplab.steps.scale import Scaler

run, settings, effect = layout.step_page(
    "scale", "Stop columns with large units from drowning out the rest."
)
step, names = run.recipe.scale, scale.measures(run)


def boxes() -> None:
    start = 0
    if len(names) > scale.BOXES:
        pages = {
            f"Columns {at + 1} to {min(at + scale.BOXES, len(names))} of {len(names):,}": at
            for at in range(0, len(names), scale.BOXES)
        }
        start = pages[views.pick_column(list(pages), key="boxes")]
    views.before_after(scale.box_plots(run, start), "boxes")


def histograms() -> None:
    views.before_after(scale.histograms(run, views.pick_column(names, key="scale")), "histograms")


def normality() -> None:
    views.before_after(scale.qq_plots(run, views.pick_column(names, key="scale")), "qq")
    st.caption("Dots on the dashed line mean a bell shape. Only power, quantile and log change it.")


def compare() -> None:
    with st.container(horizontal=True):
        first = views.pick_column(names, key="scale")
        others = [name for name in names if name != first]
        second = st.selectbox(
            "Against",
            others,
            None,
            placeholder="Against a second column",
            label_visibility="collapsed",
            width=300,
        )
    chosen = [first, second] if second else [first]
    views.chart(
        run.remember("select", ("scalers", chosen), lambda: scale.side_by_side(run, chosen)),
        "scalers",
    )


if step:
    with settings:
        controls.method("Method", ("scale", "default"), step.default, Scaler.__subclasses__())
        controls.overrides(
            "scale", step.columns, names, step.method_for, lambda _: Scaler.__subclasses__()
        )
        if forms.has_more(step.default):
            with controls.more_options():
                forms.fields(step.default, ("scale", "default"), more=True)

tabs: views.Tabs = {
    "All columns": boxes,
    "One column": histograms,
    "Q-Q plot": normality,
    "Compare scalers": compare,
}
layout.effect(run, "scale", effect, tabs if names else {})
layout.footer(run, "scale")
