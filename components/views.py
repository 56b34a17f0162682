"""Showing results: charts, tables, tabs and refusals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from components.background import Stop
from preplab.runtime.errors import PrepError

Tabs = dict[str, Callable[[], object]]
PREVIEW_ROWS, PREVIEW_COLUMNS = 100, 100
CODE_LINE = 18  # Pixels.
CHART_CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "zoomIn2d", "zoomOut2d", "autoScale2d"],
}


@contextmanager
def explaining(quietly: bool = False, calmly: bool = False) -> Iterator[None]:
    """Show a refusal where it happens, and carry on with the rest of the page."""
    try:
        yield
    except PrepError as error:
        if not quietly:
            (st.info if calmly else st.error)(str(error))
    except Stop:
        pass


@contextmanager
def captioned(caption: str) -> Iterator[None]:
    """A line under a button. A tooltip would cover the button above."""
    with st.container(gap="xxsmall"):
        with st.container(gap="xxsmall"):
            yield
        st.caption(caption)


def tabs(key: str, contents: Tabs) -> None:
    """Tabs of which only the open one is computed."""
    if not contents:
        return
    opened = st.tabs(list(contents), key=f"tabs {key}", on_change="rerun")
    for tab, show in zip(opened, contents.values(), strict=True):
        if tab.open:
            with tab, explaining(calmly=True):
                show()


def chart(figure: go.Figure | None, key: str, empty: str = "There is nothing to draw.") -> None:
    if figure is None:
        st.info(empty)
        return
    st.plotly_chart(figure, key=f"chart {key}", config=CHART_CONFIG, height=figure.layout.height)
    if note := (figure.layout.meta or "").strip():
        st.caption(note)


def before_after(figures: Sequence[go.Figure], key: str) -> None:
    names = [figure.layout.yaxis.ticktext for figure in figures]
    shares_names = len(names) == 2 and names[0] and names[0] == names[1]
    if shares_names:  # Written once, they leave more room for the data.
        figures[1].update_yaxes(showticklabels=False)
    places = st.columns([3, 2] if shares_names else max(1, len(figures)))
    for place, figure, title in zip(
        places, figures, (":blue[**Before**]", ":orange[**After**]"), strict=False
    ):
        with place.container(gap=None):
            st.markdown(title)
            chart(figure.update_layout(margin_t=8), f"{key} {title}")


def code(source: str, height: int) -> None:
    """With a Copy button. Long lines wrap, and `height` is the most that it takes."""
    is_short = CODE_LINE * (source.count("\n") + 3) < height
    with st.container(key="copyable"):
        st.code(source, height="content" if is_short else height, wrap_lines=True)


def grid_look(frame: pd.DataFrame, height: int) -> dict[str, Any]:
    fits = "content" if 30 * (len(frame) + 1) < height else height
    return {"hide_index": True, "height": fits, "row_height": 30, "placeholder": ""}


def width_for(cells: Iterable[str], most: int, least: int = 90) -> int:
    """Pixels for a grid's column. By itself it would fit only the first few cells."""
    return min(most, max(least, 20 + 7 * max(map(len, cells), default=0)))


def table(frame: pd.DataFrame, empty: str = "", height: int = 370, **options: Any) -> None:
    if frame.empty:
        st.info(empty)
        return
    st.dataframe(frame, **grid_look(frame, height), **options)


def preview(frame: pd.DataFrame, rows: int, height: int = 330) -> None:
    """The corner of a table that has this many rows in all."""
    corner = frame.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    text = corner.select_dtypes("category").columns  # A category would carry all its levels along.
    days = [
        name
        for name, cells in corner.select_dtypes("datetime").items()
        if not (cells > cells.dt.normalize()).any()
    ]
    config = dict.fromkeys(days, st.column_config.DateColumn())
    table(corner.astype(dict.fromkeys(text, "str")), height=height, column_config=config)
    shown, width = corner.shape[1], frame.shape[1]
    columns = f" and {shown} of {width:,} columns" if shown < width else ""
    if len(corner) < rows or columns:
        st.caption(f"The first {len(corner):,} of {rows:,} rows{columns}.")


def pick_column(
    names: Sequence[str], label: str = "Column", key: str = "", start: int = 0, width: int = 300
) -> str:
    """Which column a chart shows. This is no part of the recipe."""
    if not names:
        raise PrepError("There is no such column to show.")
    index, key = min(start, len(names) - 1), f"pick {key} {label}"
    if st.session_state.get(key) not in names:
        st.session_state[key] = names[index]
    return st.selectbox(
        label,
        names,
        key=key,
        width=width,
        label_visibility="collapsed" if label == "Column" else "visible",
    )


def show_column(key: str, name: str) -> None:
    """Turn a page's charts to this column."""
    st.session_state[f"pick {key} Column"] = name


def as_bullets(lines: Sequence[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def bullets(lines: Sequence[str]) -> None:
    st.markdown(as_bullets(lines))
