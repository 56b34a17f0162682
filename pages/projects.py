"""Projects: every file and recipe of this browser, and loading a saved recipe."""

from datetime import datetime

import streamlit as st

from components import background, layout, navigation, state, uploads, views
from preplab.projects.project import Project
from preplab.runtime import limits
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote, size
from preplab.steps.registry import STEPS

layout.heading(
    "projects", "Each file is saved with its recipe on every change. Only this browser sees them."
)
opened, recent = state.project(), state.store().recent()
settings, listed = layout.columns()


def about(project: Project) -> str:
    try:
        facts, recipe = project.facts, project.recipe
    except PrepError:
        return ":red-badge[Damaged] This project cannot be opened."
    steps = ", ".join(STEPS[name].title for name, _ in recipe.active_steps()) or "No steps yet"
    when = datetime.fromtimestamp(project.changed)
    badge = " :blue-badge[In this tab]" if project == opened else ""
    return (
        f"**{quote(facts.name)}**{badge}  \n{steps} · {size(facts.size)} · {when:%d %b %Y, %H:%M}"
    )


with listed:
    if not recent:
        st.info("There are no projects yet. Each file that you upload becomes one.")
    for project in recent:
        with st.container(border=True, gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(about(project), width="stretch")
                if st.button("Open", key=f"open {project.id}"):
                    state.open_project(project)
                    st.switch_page(navigation.page("data"))
                with st.popover("Delete this project", key=f"ask {project.id}"):
                    st.markdown(
                        "This deletes PrepLab's copy of the file, and the "
                        "recipe. It cannot be undone."
                    )
                    st.button(
                        "Delete for good",
                        key=f"delete {project.id}",
                        type="primary",
                        on_click=state.delete,
                        args=(project,),
                    )
            st.caption(f"Kept in {quote(project.folder, 300)}")
    if days := limits.expiry_days():
        st.caption(f"This server deletes a project after {days:g} days without use.")

with settings:
    if opened:
        uploads.recipe_uploader()
        st.caption(
            "A `recipe.json` from the Export page goes onto the open project. "
            "All of it that fits this file applies, and the rest is listed."
        )
        with views.explaining():
            navigation.show_recipe(background.open_run())
    navigation.link("data", "Go to Data")
