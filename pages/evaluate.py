"""Evaluate: did the recipe help, and is there a better one?"""

import streamlit as st

from components import background, evaluation, layout, navigation, state, views
from preplab.advice.scoring import MODELS
from preplab.advice.search import MOST_TRIALS, search
from preplab.recipe.schema import Edits
from preplab.steps.registry import STEPS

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


def find_better() -> None:
    st.caption(
        f"Tries up to {MOST_TRIALS} changes, one at a time, and keeps each that measurably helps. "
        "On a tie the simpler recipe wins."
    )
    model = st.segmented_control(
        "Model", list(MODELS), default="linear", format_func=MODELS.__getitem__, required=True
    )
    known = run.recall(("search", model))
    found = background.on_request(
        "Search", "search", f"{key} {model}", lambda: search(run, model), known, type="primary"
    )
    if not found:
        return
    start, best = found.trials[0], found.best
    with st.container(horizontal=True, vertical_alignment="center"):
        if best.recipe == run.recipe:
            st.success("No change did measurably better. Keep your recipe.")
        else:
            rise = "is" if best is start else f"goes from **{start.score:.4f}** to"
            st.markdown(
                f"{found.metric} {rise} **{best.score:.4f}**: {found.changes(run.recipe)}.",
                width="stretch",
            )
            steps = {(step,): best.recipe.step(step) for step in STEPS}
            st.button(
                "Adopt the best recipe",
                type="primary",
                on_click=adopt,
                args=(steps, found.changes(run.recipe)),
            )
    views.table(found.leaderboard(), height=300, column_config={found.metric: DIGITS})
    st.caption(f"On {found.basis}. The best of many tries flatters a little; the test rows do not.")


def adopt(steps: Edits, changes: str) -> None:
    state.change(steps)
    state.tell(f"Adopted: {changes}. Undo takes it back.", "success")


views.tabs(
    "evaluate",
    {
        "Did it help?": lambda: evaluation.did_it_help(run),
        "Columns that matter": lambda: evaluation.columns_that_matter(run),
        "Worst rows": lambda: evaluation.worst_rows(run),
        "Find a better recipe": find_better,
        "Test rows": lambda: evaluation.test_rows(run),
    },
)
layout.footer(run, "evaluate")
