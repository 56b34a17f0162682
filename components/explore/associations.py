"""One map of how the columns go together, and the strongest pairs."""

import streamlit as st

from components import views
from components.explore import links, shared
from preplab.charts import explore
from preplab.stats.associations import associations
from preplab.stats.snapshot import Snapshot


def show(data: Snapshot) -> None:
    found = shared.computed(data, ("associations",), lambda: associations(data))
    names = list(found.strength)
    if not names:
        st.info("A map needs two columns that vary, among the features and the target.")
        return
    left, right = st.columns([6, 5], gap="medium")
    with left.container(gap="xsmall"):
        with st.container(horizontal=True, wrap=False):
            around = shared.choice(
                "Around one column",
                names,
                "explore around",
                placeholder="Around one column",
                label_visibility="collapsed",
                width=240,
            )
            most = _size_choice(len(names))
        chart = shared.computed(
            data, ("map", most, around), lambda: explore.association_map(data, most, around)
        )
        views.chart(chart, "associations")
    with right.container(gap="xsmall"):
        st.markdown("**The strongest pairs**", help=explore.MAP_HELP)
        shared.clickable(
            f"explore pairs {around}",
            shared.computed(data, ("strongest", around), lambda: found.pairs(around)),
            lambda row: links.open_pair(row["Column"], row["Goes with"]),
            column_config={
                "Column": st.column_config.TextColumn(width=115),
                "Goes with": st.column_config.TextColumn(width=115),
                "Strength": shared.strength_column(explore.MAP_HELP),
                "Direction": st.column_config.TextColumn(
                    width=74, help="Whether two numbers or dates rise together."
                ),
            },
        )
        st.caption("Click a pair to draw it.")


def _size_choice(columns: int) -> int:
    if columns <= explore.NAMED_IN_MAP:
        return columns
    sizes = [explore.NAMED_IN_MAP, min(columns, explore.MOST_IN_MAP)]
    return st.segmented_control(
        "Columns in the map",
        sizes,
        default=sizes[0],
        required=True,
        format_func=lambda size: f"All {size}" if size == columns else f"Closest {size}",
        label_visibility="collapsed",
    )
