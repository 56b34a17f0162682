"""Every column at a glance, and the chosen one in full beside them."""

from typing import Any

import pandas as pd
import streamlit as st

from components import advice, views
from components.explore import links, shared
from preplab.advice.findings import Finding
from preplab.charts import explore, figures
from preplab.engine.run import Run
from preplab.runtime.words import quote
from preplab.stats import columns
from preplab.stats.snapshot import Snapshot

DETAIL_WIDTH, CHART_HEIGHT = 500, 215


def _figures(values: pd.Series) -> Any:
    """A grid cuts the first digits off a number that is too wide, which leaves another number."""
    width = views.width_for((f"{value:.0f}" for value in values.dropna()), 180, least=67)
    return st.column_config.NumberColumn(format="%g", width=width)


def _grid_config(table: pd.DataFrame) -> dict[str, Any]:
    config = st.column_config
    return {
        "Column": config.TextColumn(pinned=True, width=views.width_for(table["Column"], 200)),
        "Type": config.TextColumn(width=125),
        "Shape": config.BarChartColumn(y_min=0, color=figures.BEFORE, width=76),
        "Gaps": config.NumberColumn(format="%.1f%%", width=58),
        "Distinct": config.NumberColumn(format="localized", width=66),
        **{name: _figures(table[name]) for name in columns.NUMBERS},
        "Skew": config.NumberColumn(
            format="%.1f", width=50, help="0 is even on both sides. Beyond ±1 is a long tail."
        ),
        "Values": config.TextColumn("Commonest or range", width=300),
        "Findings": config.TextColumn(width=125),
    }


def _choose(name: str | None) -> None:
    st.session_state[links.COLUMN] = name


def show(run: Run, data: Snapshot) -> None:
    table = shared.computed(data, ("overview",), lambda: columns.overview(data))
    found = shared.findings_by_column(run, data)
    chosen = st.session_state.get(links.COLUMN)
    with st.container(horizontal=True, wrap=False, gap="medium"):
        with st.container(gap="xsmall"):
            _grid(table, found)
        if chosen in data.types:
            with st.container(width=DETAIL_WIDTH, gap="xsmall", key="detail"):
                _detail(data, chosen, found.get(chosen, []))


def _grid(table: pd.DataFrame, found: dict[str, list[Finding]]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        text = st.text_input(
            "Find a column",
            key="explore find",
            type="search",
            placeholder="Find a column",
            label_visibility="collapsed",
            width=220,
            persist_state="page",
        )
        st.caption("Click one to see it in full.")
    config = _grid_config(table)
    # Blank for none, so that a few gaps in a big table still show, as 0.0%.
    table = table.assign(Gaps=table["Gaps"].where(table["Gaps"] > 0) * 100)
    if found:
        kinds = {name: ", ".join(f.kind for f in findings) for name, findings in found.items()}
        table.insert(3, "Findings", table["Column"].map(kinds).fillna(""))
    shared.clickable(
        "explore columns",
        table[table["Column"].str.contains(text.strip(), case=False, regex=False)],
        lambda row: _choose(row["Column"]),
        empty=f"No column has {quote(text)} in its name.",
        column_config=config,
    )


def _detail(data: Snapshot, name: str, findings: list[Finding]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(f"**{quote(name, 36)}**", width="stretch")
        log = data.types[name] != "date" and st.toggle("Log scale", key=f"explore log {name}")
        st.button("Close", icon=":material/close:", type="tertiary", on_click=_choose, args=(None,))
    for finding in findings:
        advice.finding_card(finding, "explore")
    distribution(data, name, log, CHART_HEIGHT)
    with st.container(horizontal=True, key="facts"):
        for title, value in columns.statistics(data, name).items():
            st.markdown(f"{title} **{value}**", width="content")
    _extremes(data, name)


def _extremes(data: Snapshot, name: str) -> None:
    ends = shared.computed(data, ("extremes", name), lambda: columns.extremes(data.frame[name]))
    for title, found in ends.items():
        listed = ", ".join(f"{quote(each.value, 20)} {each.where}" for each in found)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"{title}: {listed}", width="stretch")
            if st.button("See rows", key=f"open {title}", type="tertiary"):
                links.open_rows(number for each in found for number in each.numbers)


def distribution(data: Snapshot, name: str, log: bool, height: int) -> None:
    chart = shared.computed(
        data,
        ("distribution", name, log, height),
        lambda: explore.no_taller(explore.column_chart(data, name, log), height),
    )
    empty = "No value is above 0, as a log scale needs." if log else "This column is empty."
    views.chart(chart, "distribution", empty)
