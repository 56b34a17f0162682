"""Evaluate: did the recipe help, and is there a better one?"""

import streamlit as st

from components import background, layout, navigation, state, views
from preplab.advice.evaluate import evaluate, score_test_rows
from preplab.advice.scoring import MODELS
from preplab.advice.search import MOST_TRIALS, search
from preplab.charts import scores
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
    {"Did it help?": did_it_help, "Find a better recipe": find_better, "Test rows": test_rows},
)
layout.footer(run, "evaluate")
