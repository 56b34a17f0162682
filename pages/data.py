"""Data: read a table, choose the target and roles, and hold out test rows."""

import streamlit as st

from components import (
    advice,
    background,
    columns,
    layout,
    navigation,
    reading,
    state,
    uploads,
    views,
)
from preplab.charts import data
from preplab.runtime.errors import PrepError

PREVIEW_HEIGHT = 187  # Five rows, which leaves a laptop's screen room for the findings.


def welcome() -> None:
    uploads.table_uploader()
    st.caption(f"{uploads.FORMATS} The file is saved where PrepLab runs, and sent nowhere else.")
    st.subheader("Or try a sample", anchor=False)
    uploads.samples(detailed=True)


layout.heading("data", "Turn a messy table into model-ready data, and keep the code that does it.")
if state.project() is None:
    welcome()
    raise background.Stop

try:
    with st.container():
        run = background.open_run()
except PrepError as error:
    with views.explaining():
        reading.refusal(error, state.current())
    st.subheader("Or start with another file", anchor=False)
    welcome()
    raise background.Stop from None

with st.container():
    reading.doubts(run)
settings, effect = layout.columns()
with settings:
    reading.sheet_choice(run.recipe.read, run.table)
    columns.target(run)
    suggestion = st.container()
    columns.split(run)
    # No popover: closing one would abandon an upload that is under way.
    with st.expander("Use another file", icon=":material/upload:"):
        st.checkbox("Keep this recipe", key="keep recipe")
        st.caption("Either way, this project stays on the Projects page.")
        uploads.table_uploader()
        uploads.samples(detailed=False)
    with suggestion, views.explaining():
        advice.suggestion(run)

with effect:
    frame = run.table.frame
    with st.container(gap=None):
        size, refusals = st.empty(), st.container()
        size.markdown(data.size(run))
    tabs: views.Tabs = {
        "Preview": lambda: views.preview(frame, len(frame), PREVIEW_HEIGHT),
        "Columns": lambda: columns.editor(run),
        "How this file was read": lambda: reading.panel(run.recipe.read, run),
    }
    views.tabs("data", tabs)
    with refusals, views.explaining():
        background.finish(run, "data")
        size.markdown(data.outcome(run))

navigation.show_recipe(run)
layout.footer(run, "data", effect)
