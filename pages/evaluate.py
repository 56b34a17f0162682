"""Evaluate: did the recipe help, and is there a better one?"""

import streamlit as st

from components import background, evaluation, layout, navigation, search, views

run = layout.require_run(
    "evaluate", "Measure whether the recipe helps a model, without touching the test rows."
)
if not run.roles.target:
    st.info("Scores need a target. Choose one on the Data page, or go on to Export without.")
    navigation.link("data", "Go to Data")
    navigation.link_to_next("evaluate")
    raise background.Stop

views.tabs(
    "evaluate",
    {
        "Did it help?": lambda: evaluation.did_it_help(run),
        "Columns that matter": lambda: evaluation.columns_that_matter(run),
        "Worst rows": lambda: evaluation.worst_rows(run),
        "Find a better recipe": lambda: search.panel(run),
        "Test rows": lambda: evaluation.test_rows(run),
    },
)
layout.footer(run, "evaluate")
