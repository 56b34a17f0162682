"""Select: drop columns that are flat, repeated or uninformative."""

import streamlit as st

from components import controls, forms, layout, views, widgets
from preplab.charts import select
from preplab.steps.select import FILTERS

run, settings, effect = layout.step_page(
    "select", "Drop columns that never vary or that repeat others, so that a model is steadier."
)
step = run.recipe.select


def why() -> None:
    vif = select.fitted(run, "vif")
    names = list(dict.fromkeys([*(vif.dropped if vif else []), *select.vifs_before(run).index]))
    name = views.pick_column(names, key="select")
    st.markdown(run.remember("select", ("why", name), lambda: select.explain_vif(run, name)))
    st.caption("The regression of this column on the other measures. VIF is 1 / (1 − R²).")
    if chart := select.elimination_chart(run):
        views.chart(chart, "elimination")


def correlations() -> None:
    after = bool(step) and st.toggle("After the drops")
    views.chart(select.correlation_map(run, after), "correlations")


if step:
    with settings:
        for name, kind in FILTERS.items():
            path, rule = ("select", name), step.filters.get(name)
            widgets.switch(
                st.checkbox, kind.title, path, bool(rule), {}, help=controls.help_for(kind)
            )
            if rule:
                forms.fields(rule, path)
        with controls.more_options():
            names = list(dict.fromkeys([*run.roles.features, *run.before("select").features]))
            forms.fields(step, ("select",), more=True, names=names)

tabs: views.Tabs = {
    "VIF": lambda: views.chart(select.vif_chart(run), "vif"),
    "Why": why,
    "Variance": lambda: views.chart(
        select.variance_chart(run), "variance", "No column is numeric yet."
    ),
    "Correlation": correlations,
}
if step and step.best_k:
    tabs["Best k"] = lambda: views.chart(select.information_chart(run), "information")
layout.effect(run, "select", effect, tabs)
layout.footer(run, "select")
