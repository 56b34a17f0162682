"""Evaluate: did the recipe help, and is there a better one?"""

import streamlit as st

from components import background, layout, navigation, search, views
from preplab.advice.evaluate import evaluate, score_test_rows
from preplab.charts import scores

run = layout.require_run(
    "evaluate", "Measure whether the recipe helps a model, without touching the test rows."
)
if not run.roles.target:
    st.info("Scores need a target. Choose one on the Data page, or go on to Export without.")
    navigation.link("data", "Go to Data")
    navigation.link_to_next("evaluate")
    raise background.Stop
key = run.key
DIGITS = st.column_config.NumberColumn(format="%.4f")


def did_it_help() -> None:
    st.caption(
        "Three models are cross-validated, with the whole recipe refitted in each fold. "
        "The baseline only fills gaps, one-hot encodes and takes dates apart."
    )
    found = background.on_request(
        "Score the recipe",
        "evaluate",
        key,
        lambda: evaluate(run),
        run.recall("evaluation"),
        type="primary",
    )
    if found:
        chart, table = st.columns([2, 3], vertical_alignment="center")
        with chart:
            views.chart(scores.recipe_chart(found), "recipe")
        with table:
            views.table(found.scores_table())
            st.caption(f"On {found.basis}. ± is a 95% interval.")
        st.subheader("Each step, on against off", anchor=False)
        views.table(found.steps_table())
        st.caption("A step is needed if a later one, or the model, cannot run without it.")
        views.chart(scores.steps_chart(found), "steps")


def test_rows() -> None:
    if not run.recipe.split:
        st.info("No rows are held out. Turn that on on the Data page.")
        return
    st.caption(
        "Look once, at the end. If you tune the recipe to this score, it stops being a fair test."
    )
    found = background.on_request(
        "Score the test rows",
        "test",
        key,
        lambda: score_test_rows(run),
        run.recall("test scores"),
    )
    if found:
        table, basis = found
        views.table(table, column_config=dict.fromkeys(table.columns[1:], DIGITS))
        st.caption(basis)


views.tabs(
    "evaluate",
    {
        "Did it help?": did_it_help,
        "Find a better recipe": lambda: search.panel(run),
        "Test rows": test_rows,
    },
)
layout.footer(run, "evaluate")
