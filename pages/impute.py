"""Impute: fill the gaps."""

import streamlit as st

from components import background, controls, forms, layout, previews, views
from preplab.advice.imputers import BASIS, compare_imputers
from preplab.charts import impute
from preplab.steps.impute import Impute, Imputer

step, settings, effect = layout.step_page(Impute)
with settings:
    shown = previews.shown(step)
chosen, kinds = step.settings, step.run.roles.features


def filled() -> None:
    name = views.pick_column(impute.filled_columns(shown), key=step.name)
    views.chart(impute.filled_chart(shown, name), "filled")


def compare() -> None:
    st.caption(f"Which method guesses best? {BASIS} Lower is better.")
    errors = background.on_request(
        "Compare imputers",
        "imputers",
        step.before.key,
        lambda: compare_imputers(step),
        step.before.recall("imputers") is not None,
    )
    if errors is not None:
        st.markdown(impute.comparison_outcome(shown, errors))
        views.chart(impute.comparison_chart(errors), "imputers")


def methods_for(kind: str) -> list[type[Imputer]]:
    return [method for method in Imputer.__subclasses__() if kind in method.fills]


if chosen:
    with settings:
        defaults = {
            "number": ("numbers", chosen.numbers),
            "category": ("categories", chosen.categories),
        }
        present = {kind: pair for kind, pair in defaults.items() if kind in kinds.values()}
        for kind, (key, method) in present.items():
            controls.method(key.title(), (step.name, key), method, methods_for(kind))
        names = [
            name
            for name in dict.fromkeys([*impute.holed_columns(shown), *kinds])
            if kinds[name] in defaults
        ]
        controls.overrides(
            step.name,
            chosen.columns,
            names,
            lambda name: defaults[kinds[name]][1],
            lambda name: methods_for(kinds[name]),
        )
        with controls.more_options():
            forms.fields(chosen.numbers, (step.name, "numbers"), more=True)
            forms.fields(chosen, (step.name,), more=True)

tabs: views.Tabs = {}
if impute.holed_columns(shown):
    tabs["Gaps"] = lambda: views.chart(impute.main_chart(shown), "gaps")
    tabs |= {"Filled values": filled} if shown.settings else {}
    tabs["Map"] = lambda: views.chart(impute.gap_map(shown), "map")
layout.effect(
    shown,
    effect,
    tabs | ({"Compare imputers": compare} if "number" in kinds.values() else {}),
)
layout.footer(step.run, step.name, effect)
