"""Any two columns against each other, and the rows in a box that is dragged over them."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from components import state, views
from components.explore import links, rows, shared
from preplab.charts import explore, pairs
from preplab.charts.axes import Choice, Range, axes
from preplab.engine.run import Run
from preplab.formula.writing import all_of
from preplab.runtime.cache import key_of
from preplab.runtime.words import count, quote
from preplab.stats.rows import listing
from preplab.stats.snapshot import Snapshot

MOST_LISTED, CHART_HEIGHT = 1000, 400
BOX_CONFIG = views.CHART_CONFIG | {"modeBarButtonsToRemove": ["lasso2d"]}


def show(run: Run, data: Snapshot) -> None:
    names = list(data.types)
    if len(names) < 2:
        st.info("A pair needs two columns, and this table has one.")
        return
    first, second = shared.computed(data, ("first pair",), lambda: explore.first_pair(data))
    left, right = st.columns([7, 4], gap="medium")
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, wrap=False):
            x = shared.choice("X axis", names, links.X_AXIS, first)
            y = shared.choice("Y axis", names, links.Y_AXIS, second)
            colour = shared.choice("Colour by", names, "explore colour", placeholder="Nothing")
        chart = shared.computed(data, ("pair", x, y, colour), lambda: _chart(data, x, y, colour))
        if chart is None:
            st.info("No row has a value in both columns.")
            return
        boxes = st.plotly_chart(
            chart,
            key=f"chart pair {key_of(data.key, x, y)}",
            config=BOX_CONFIG,
            height=chart.layout.height,
            on_select="rerun",
            selection_mode="box",
        ).selection.box
        st.caption(chart.layout.meta)
    with right.container(gap="xsmall"):
        if boxes:
            across, up = axes(data.frame[x], data.frame[y])
            tests = [across.covered(boxes[-1]["x"]), up.covered(boxes[-1]["y"])]
            _selection(run, data, tests, list(dict.fromkeys(filter(None, [x, y, colour]))))
        else:
            st.space(12)
            st.info(
                "Drag a box over the chart to list its rows, or to filter them out.",
                icon=":material/highlight_alt:",
            )


def _chart(data: Snapshot, x: str, y: str, colour: str | None) -> go.Figure | None:
    third = None if colour is None else data.frame[colour]
    chart = pairs.pair(data.frame[x], data.frame[y], third, data.seed)
    return chart and chart.update_layout(
        height=CHART_HEIGHT, dragmode="select", selectdirection="d", margin_r=28
    )


def _selection(run: Run, data: Snapshot, tests: list[Range | Choice], drawn: list[str]) -> None:
    across, up = (test.holds(data.frame[test.column]) for test in tests)
    places = np.flatnonzero(across & up)
    if not len(places):
        st.space(12)
        st.info("No row is in this box. Drag another.")
        return
    more = f" The first {MOST_LISTED:,} are listed." if len(places) > MOST_LISTED else ""
    st.markdown(f"**{count(len(places), 'row')} in the box.**{more}")
    names = list(dict.fromkeys([*drawn, *data.types]))[: views.PREVIEW_COLUMNS]
    grid = listing(data.frame[names], places[:MOST_LISTED])
    rows.show_listing(grid, 305)
    as_read = data.key == run.start.key
    with st.container(horizontal=True):
        if as_read:
            formula = all_of(test.formula for test in tests)
            st.button(
                "Filter them out", icon=":material/filter_alt_off:", on_click=_drop, args=(formula,)
            )
        if st.button("Open in Rows", icon=":material/table_rows:"):
            links.open_rows(grid[0].to_pylist())
    if as_read:
        st.caption(f"The filter would drop rows where {quote(formula, 160)}.")
    else:
        st.caption("To make the box a row filter, go back to the data before the steps.")


def _drop(formula: str) -> None:
    with state.reporting():
        state.add_filter(formula)
