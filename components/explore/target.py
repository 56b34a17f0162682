"""The target, and the features that say most about it."""

import pandas as pd
import streamlit as st

from components import advice, navigation, views
from components.explore import columns, shared
from preplab.charts import explore
from preplab.engine.run import Run
from preplab.runtime.words import quote
from preplab.stats.relevance import ranking
from preplab.stats.snapshot import Snapshot

FEATURE = "explore feature"


def _choose(row: pd.Series) -> None:
    st.session_state[FEATURE] = row["Column"]


def show(run: Run, data: Snapshot) -> None:
    if data.target is None:
        st.info("Choose a target on the Data page, and this ranks the features by what they say.")
        navigation.link("data", "Go to Data")
        return
    table = shared.computed(data, ("ranking",), lambda: ranking(data))
    left, right = st.columns([4, 7], gap="medium")
    with left.container(gap="xsmall"):
        st.markdown(f"**What goes with {quote(data.target, 24)}**", help=explore.RANKING_HELP)
        shared.clickable(
            "explore ranking",
            table,
            _choose,
            empty="No column is a feature. Give one that role on the Data page.",
            column_config={
                "Column": st.column_config.TextColumn(width=views.width_for(table["Column"], 160)),
                "Type": st.column_config.TextColumn(width=72),
                "Strength": shared.strength_column(explore.RANKING_HELP),
            },
        )
        st.caption("Click a feature to draw it.")
    with right.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            what = "Class balance" if data.classes else "Distribution"
            st.markdown(f"**{what} of {quote(data.target, 30)}**", width="stretch")
            log = not data.classes and st.toggle("Log scale", key="explore log target")
        columns.distribution(data, data.target, log, 140)
        if len(table):
            chosen = st.session_state.get(FEATURE)
            _relation(run, data, chosen if chosen in data.features else table["Column"].iloc[0])


def _relation(run: Run, data: Snapshot, name: str) -> None:
    st.markdown(f"**{quote(data.target, 30)} by {quote(name, 30)}**")
    for finding in shared.findings_by_column(run, data).get(name, []):
        if finding.severity == "serious":
            advice.finding_card(finding, "explore")
    chart = shared.computed(
        data, ("relation", name), lambda: explore.no_taller(explore.relation_chart(data, name), 295)
    )
    views.chart(chart, "relation", "This column is empty.")
