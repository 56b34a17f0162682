"""Explore: see the data before deciding, as read or after any step."""

import streamlit as st

from components import layout, views
from components.explore import associations, columns, links, pairs, rows, shared, target
from preplab.charts import explore
from preplab.engine.run import START

links.arrive()
run = layout.require_run(
    "explore",
    "See the data before you decide. Statistics and charts use training rows only.",
    [START],
)

with st.container(gap=None):
    with st.container(horizontal=True, vertical_alignment="center"):
        size = st.container()
        stage = shared.stage_choice(run)
    with views.explaining():
        with st.container():
            data = shared.data_at(run, stage)
        size.markdown(explore.size(data, is_split=bool(run.recipe.split)))
        tabs: views.Tabs = {
            "Columns": lambda: columns.show(run, data),
            "Target": lambda: target.show(run, data),
            "Pairs": lambda: pairs.show(run, data),
            "Associations": lambda: associations.show(data),
            "Rows": lambda: rows.show(run, stage),
        }
        views.tabs("explore", tabs)

layout.footer(run, "explore")
