"""Impute: fill the gaps."""

import streamlit as st

from components import background, controls, forms, layout, views
from preplab.advice.imputers import BASIS, compare_imputers
from preplab.charts import impute
from preplab.steps.impute import Imputer

run, settings, effect = layout.step_page(
    "impute", "Most models refuse gaps. Fill them with values learned from the training rows."
)
step, kinds = run.recipe.impute, run.roles.features


def filled() -> None:
    name = views.pick_column(impute.filled_columns(run), key="impute")
    views.chart(impute.filled_chart(run, name), "filled")


def compare() -> None:
    st.caption(f"Which method guesses best? {BASIS} Lower is better.")
    errors = background.on_request(
        "Compare imputers",
        "imputers",
        run.keys["outliers"],
        lambda: compare_imputers(run),
        run.recall("outliers", "imputers"),
    )
    if errors is not None:
        means = errors.mean().sort_values()
        st.markdown(
            "Average error: "
            + " · ".join(f"{name} **{error:.2f}**" for name, error in means.items())
        )
        views.chart(impute.comparison_chart(errors), "imputers")


def methods_for(kind: str) -> list[type[Imputer]]:
    return [method for method in Imputer.__subclasses__() if kind in method.fills]


if step:
    with settings:
        defaults = {
            "number": ("numbers", step.numbers),
            "category": ("categories", step.categories),
        }
        present = {kind: pair for kind, pair in defaults.items() if kind in kinds.values()}
        for kind, (key, method) in present.items():
            controls.method(key.title(), ("impute", key), method, methods_for(kind))
        names = [
            name
            for name in dict.fromkeys([*impute.holed_columns(run), *kinds])
            if kinds[name] in defaults
        ]
        controls.overrides(
            "impute",
            step.columns,
            names,
            lambda name: defaults[kinds[name]][1],
            lambda name: methods_for(kinds[name]),
        )
        with controls.more_options():
            forms.fields(step.numbers, ("impute", "numbers"), more=True)
            forms.fields(step, ("impute",), more=True)

tabs: views.Tabs = {}
if impute.holed_columns(run):
    tabs["Gaps"] = lambda: views.chart(impute.main_chart(run), "gaps")
    tabs |= {"Filled values": filled} if step else {}
    tabs["Map"] = lambda: views.chart(impute.gap_map(run), "map")
layout.effect(
    run,
    "impute",
    effect,
    tabs | ({"Compare imputers": compare} if "number" in kinds.values() else {}),
)
layout.footer(run, "impute")
