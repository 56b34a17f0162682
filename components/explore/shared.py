"""What Explore's views have in common: the stage, waiting for figures, and choosing a column."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from components import advice, background, views
from components.explore import links
from preplab.advice.findings import Finding, by_column
from preplab.charts import figures
from preplab.engine.run import STAGES, START, Run
from preplab.runtime.cache import key_of
from preplab.stats.snapshot import Snapshot, snapshot

HEIGHT = 455


def choice(
    label: str, options: Sequence[str], key: str, start: str | None = None, **look: Any
) -> Any:
    """A list that keeps its value while other views are open. With no `start` it can be empty."""
    if st.session_state.get(key) not in options:
        st.session_state[key] = start
    index = None if start is None else 0
    return st.selectbox(label, options, index, key=key, persist_state="page", **look)


def stage_choice(run: Run) -> str:
    steps = [name for name, _ in run.recipe.active_steps()]
    first = "After Derive" if run.recipe.derive or run.recipe.filter else "The data as read"
    return choice(
        "Stage",
        [START, *steps],
        links.STAGE,
        START,
        format_func=lambda name: first if name == START else f"After {STAGES[name]}",
        label_visibility="collapsed",
        width=200,
    )


def data_at(run: Run, stage: str) -> Snapshot:
    background.finish(run, stage)
    return background.wait("snapshot", run.keys[stage], lambda: snapshot(run, stage))


def computed[Result](data: Snapshot, what: tuple, work: Callable[[], Result]) -> Result:
    """Work that is done once, in the background. `what` starts with a word for its kind."""
    # In a tuple, because the cache takes None for work that is still to do.
    (result,) = background.wait(
        f"explore {what[0]}",
        key_of(data.key, what),
        lambda: data.remember(("explore", what), lambda: (work(),)),
    )
    return result


def findings_by_column(run: Run, data: Snapshot) -> dict[str, list[Finding]]:
    """Findings speak of the data as read, so later stages have none."""
    return by_column(advice.found_in(run)) if data.key == run.start.key else {}


def strength_column(meaning: str) -> Any:
    return st.column_config.ProgressColumn(
        min_value=0, max_value=1, format="%.2f", color=figures.BEFORE, width=125, help=meaning
    )


def clickable(
    name: str, table: pd.DataFrame, on_click: Callable[[pd.Series], None], **options: Any
) -> None:
    """A grid in which a click anywhere, or an arrow key, chooses a row."""
    key = f"{name} {key_of(table.iloc[:, 0].tolist())}"  # Other rows must not inherit the choice.

    def clicked() -> None:
        for row, _ in st.session_state[key].selection.cells:
            on_click(table.iloc[row])

    views.table(
        table, height=HEIGHT, key=key, on_select=clicked, selection_mode="single-cell", **options
    )
