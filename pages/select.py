"""Select: drop columns that are flat, repeated or uninformative."""

import streamlit as st

from components import controls, forms, layout, previews, views, widgets
from preplab.charts import select
from preplab.steps.select import FILTERS, Select

step, settings, effect = layout.step_page(Select)
with settings:
    shown = previews.shown(step)
chosen = step.settings


def vifs() -> None:
    chart = select.vif_chart(shown)
    off = "" if shown.settings and shown.settings.vif else " The VIF filter is off."
    st.caption(f"How well the others predict a number column: 1 is not at all, 10 is 90%.{off}")
    views.chart(chart, "vif")


def why() -> None:
    vif = select.fitted(shown, "vif")
    names = list(dict.fromkeys([*(vif.dropped if vif else []), *select.vifs_before(shown).index]))
    name = views.pick_column(names, key=step.name)
    equation, note = shown.after.remember(
        ("why", name), lambda: (select.explain_vif(shown, name), select.vif_note(shown, name))
    )
    st.markdown(equation)
    st.caption(note)
    if chart := select.elimination_chart(shown):
        views.chart(chart, "elimination")


def correlations() -> None:
    after = bool(shown.settings) and st.toggle("After the drops")
    views.chart(select.correlation_map(shown, after), "correlations")


if chosen:
    with settings:
        for name, kind in FILTERS.items():
            path, rule = (step.name, name), chosen.filters.get(name)
            widgets.switch(
                st.checkbox, kind.title, path, bool(rule), {}, help=controls.help_for(kind)
            )
            if rule:
                forms.fields(rule, path)
        with controls.more_options():
            names = list(dict.fromkeys([*step.run.roles.features, *step.before.features]))
            forms.fields(chosen, (step.name,), more=True, names=names)

tabs: views.Tabs = {
    "VIF": vifs,
    "Why": why,
    "Variance": lambda: views.chart(
        select.variance_chart(shown), "variance", "No column is numeric yet."
    ),
    "Correlation": correlations,
}
if shown.settings and shown.settings.best_k:
    tabs["Best k"] = lambda: views.chart(select.information_chart(shown), "information")
layout.effect(shown, effect, tabs)
layout.footer(step.run, step.name, effect)
