"""Every row, with the part that it is in. The grid fetches and sorts them on the server."""

from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from components import background, views
from components.explore import links, shared
from preplab.engine.run import START, Run
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count
from preplab.stats import rows

COLUMNS_AT_ONCE = 200


def _parts(run: Run) -> pd.Series:
    """As far as the recipe runs, so that a row as read shows what a later step does to it."""
    reached = START
    for stage in rows.removing_stages(run):
        try:
            background.finish(run, stage)
        except PrepError:
            break
        reached = stage
    return rows.parts(run, reached)


def _query(parts: pd.Series) -> rows.RowQuery:
    look: dict[str, Any] = {"label_visibility": "collapsed", "width": 230}
    box: dict[str, Any] = {"type": "search", "persist_state": "page", **look}
    text = st.text_input("Search", key=links.SEARCH, placeholder="Search every column", **box)
    numbers = st.text_input(
        "Row numbers",
        key=links.NUMBERS,
        placeholder="Go to rows: 5, 20-30",
        icon=":material/tag:",
        **box,
    )
    part = shared.choice(
        "Part", list(parts.cat.categories), links.PART, placeholder="Any part", **look
    )
    return rows.RowQuery(text, numbers, part)


def _column_choice(names: list[str]) -> list[str]:
    if len(names) <= COLUMNS_AT_ONCE:
        return names
    pages = {
        f"Columns {at + 1:,} to {min(at + COLUMNS_AT_ONCE, len(names)):,}": at
        for at in range(0, len(names), COLUMNS_AT_ONCE)
    }
    start = pages[views.pick_column(list(pages), key="rows", width=210)]
    return names[start : start + COLUMNS_AT_ONCE]


def show(run: Run, stage: str) -> None:
    parts = _parts(run)
    table = background.wait("every row", run.keys[stage], lambda: rows.every_row(run, stage))
    with st.container(gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            query, names = _query(parts), _column_choice(list(table))
        key = key_of("grid", run.keys[stage], run.key, names[0], query)

        def find() -> pa.Table:
            return rows.listing(table[names], rows.find_rows(table, parts, query), parts)

        grid = background.wait("find rows", key, lambda: run.cache.get(key, find))
        if not len(grid):
            st.info("No row matches. Text is found anywhere in a cell, and a number only in full.")
            return
        show_listing(grid, shared.HEIGHT - 30)
        found = "All" if len(grid) == len(table) else f"{len(grid):,} of"
        st.caption(f"{found} {count(len(table), 'row')}. Click a heading to sort.")


def show_listing(grid: pa.Table, height: int) -> None:
    config = {grid.column_names[0]: st.column_config.NumberColumn(pinned=True)}
    st.dataframe(grid, lazy=True, column_config=config, **views.grid_look(grid, height))
