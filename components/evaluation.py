"""The Evaluate page's scores: did the recipe help, what do the models use, where do they fail?"""

import pandas as pd
import streamlit as st

from components import background, views
from components.explore.links import caption_with_link
from preplab.advice import answers
from preplab.advice.evaluate import BASELINE, Evaluation, evaluate, score_test_rows
from preplab.advice.rare_class import RareClass
from preplab.advice.reliance import reliance
from preplab.advice.scoring import MODELS
from preplab.charts import scores
from preplab.engine.run import Run

METRICS = {
    "R²": "R² is 1 for exact predictions, and 0 for always guessing the mean.",
    "AUC": "AUC is 1 if the classes are told apart perfectly, and 0.5 for a coin toss.",
}
RIGHT = st.column_config.Column(alignment="right")


def _scored(run: Run, promise: str) -> Evaluation | None:
    place = st.container()
    found = background.on_request(
        "Score the recipe",
        "evaluate",
        run.key,
        lambda: evaluate(run),
        run.recall("evaluation") is not None,
        type="primary",
    )
    if not found:
        place.caption(promise)
    return found


def _model(found: Evaluation) -> str:
    return st.segmented_control(
        "Model",
        list(MODELS),
        default=found.best,
        format_func=MODELS.__getitem__,
        required=True,
        key=f"evaluate model {found.best}",
        persist_state="page",
        label_visibility="collapsed",
    )


def _figures(table: pd.DataFrame, labels: int = 1) -> None:
    """A table whose columns are figures, after the first few."""
    views.table(table, column_config=dict.fromkeys(table.columns[labels:], RIGHT))


def did_it_help(run: Run) -> None:
    found = _scored(
        run, f"Three models are cross-validated, with your recipe and with a baseline. {BASELINE}"
    )
    if not found:
        return
    st.markdown(f"{answers.did_it_help(found)}\n\n{answers.how_good(found)}")
    chart, table = st.columns(2, gap="medium", vertical_alignment="center")
    with chart:
        views.chart(scores.differences_chart(found), "differences")
    with table.container(gap="xsmall"):
        _figures(found.scores_table())
        st.caption(f"{METRICS[found.metric]} {BASELINE} On {found.basis}.")
    if found.rare:
        _rare_class(found.rare, found.best)
    st.subheader("Each step, on against off", anchor=False)
    st.markdown(answers.each_step(found))
    if steps := scores.steps_chart(found):
        views.chart(steps, "steps")
    with st.expander("All figures, with 95% intervals"):
        _figures(found.intervals_table())
        views.table(found.steps_table())


def _rare_class(rare: RareClass, model: str) -> None:
    st.subheader("The rare class", anchor=False)
    st.markdown(answers.rare_class(rare, model))
    with st.container(gap="xsmall"):
        _figures(rare.table(), labels=2)
        st.caption(
            "Recall is the share caught. Average precision says how well the rare rows are "
            f"ranked first: 1 at best, and about {rare.cases / rare.rows:.3f} by chance. Weights "
            "make each class count the same. If a miss costs more than a false alarm, give your "
            'own model `class_weight="balanced"`. Nearest neighbours takes no weights.'
        )


def columns_that_matter(run: Run) -> None:
    if not (found := _scored(run, "See which of your columns each model leans on.")):
        return
    model = _model(found)
    columns = background.wait("reliance", f"{run.key} {model}", lambda: reliance(run, model))
    chart, words = st.columns([7, 4], gap="medium")
    with words:
        st.markdown(answers.leans_on(columns))
        st.caption(
            f"{columns.basis} Whatever the recipe makes of it, such as dummies, components and "
            "derived columns, counts towards it."
        )
        st.caption(
            "This is what the model uses, not what causes the target. Columns that say the same "
            "thing can stand in for each other, so each may look small."
        )
    with chart:
        views.chart(scores.reliance_chart(columns), "reliance", "No column stands out.")


def worst_rows(run: Run) -> None:
    if not (found := _scored(run, "See the rows that each model gets most wrong.")):
        return
    mistakes = found.mistakes[_model(found)]
    st.markdown(answers.worst_rows(mistakes))
    if (worst := mistakes.worst_table()).empty:
        return
    table, chart = st.columns(2, gap="medium")
    with table.container(gap="xsmall"):
        _figures(worst, labels=0)
        caption_with_link(
            "Look for typing errors, or something that no column records.", worst["Row"]
        )
    with chart:
        views.chart(scores.mistakes_chart(mistakes, run.recipe.seed), "mistakes")


def test_rows(run: Run) -> None:
    if not run.recipe.split:
        st.info("No rows are held out. Turn that on on the Data page.")
        return
    st.caption(
        "Look once, at the end. If you tune the recipe to this score, it stops being a fair test."
    )
    found = background.on_request(
        "Score the test rows",
        "test",
        run.key,
        lambda: score_test_rows(run),
        run.recall("test scores") is not None,
    )
    if not found:
        return
    # The test rows must not pick the model, or its score would flatter.
    scored = run.recall("evaluation")
    model = scored.best if isinstance(scored, Evaluation) else "linear"
    st.markdown(answers.on_test_rows(found.mistakes[model]))
    digits = st.column_config.NumberColumn(format="%.3f")
    config = dict.fromkeys(found.table.columns[1:3], digits)
    views.table(found.table, column_config=config | {found.table.columns[3]: RIGHT})
    st.caption(found.basis)
    if found.rare:
        _rare_class(found.rare, model)
