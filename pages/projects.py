"""Projects: every file and recipe of this browser, and loading a saved recipe."""

from datetime import datetime

import streamlit as st

from components import background, layout, navigation, state, uploads, views
from preplab.projects.project import LONGEST_TITLE, Project
from preplab.runtime import limits
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote, size

layout.heading(
    "projects", "Each file is saved with its recipe on every change. Only this browser sees them."
)
opened, recent = state.project(), state.store().recent()
settings, listed = layout.columns()


def about(project: Project) -> str:
    facts, title, recipe = project.facts, project.title, project.recipe
    derived = ["derive"] if recipe.derive or recipe.filter else []
    pages = [*derived, *(name for name, _ in recipe.active_steps())]
    steps = ", ".join(navigation.TITLES[name] for name in pages)
    when = datetime.fromtimestamp(project.changed)
    badge = " :blue-badge[In this tab]" if project == opened else ""
    file = f" · {quote(facts.name)}" if title != facts.name else ""
    return (
        f"**{quote(title)}**{badge}  \n"
        f"{steps or 'No steps yet'}{file} · {size(facts.size)} · {when:%d %b %Y, %H:%M}"
    )


def rename(project: Project) -> None:
    key, popover = f"title {project.id}", f"rename {project.id}"

    def save() -> None:
        with state.reporting():
            project.rename(st.session_state[key])
        st.session_state[popover] = False

    with (
        st.popover("Rename", key=popover, on_change="rerun"),
        st.form(f"form {project.id}", border=False, width=300),
    ):
        name = project.facts.name
        st.text_input("Name", project.title, LONGEST_TITLE, key, placeholder=name)
        st.form_submit_button("Save", type="primary", on_click=save)


def delete(project: Project) -> None:
    with st.popover("Delete", key=f"ask {project.id}"):
        st.markdown("This deletes PrepLab's copy of the file, and the recipe. It cannot be undone.")
        key = f"delete {project.id}"
        st.button("Delete for good", key, type="primary", on_click=state.delete, args=(project,))


def card(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        try:
            st.markdown(about(project), width="stretch")
            is_whole = True
        except PrepError:
            st.markdown(":red-badge[Damaged] This project cannot be opened.", width="stretch")
            is_whole = False
        if st.button("Open", key=f"open {project.id}"):
            state.open_project(project)
            st.switch_page(navigation.page("data"))
        if is_whole:
            rename(project)
        delete(project)
    st.caption(f"Kept in {quote(project.folder, 300)}")


with listed:
    if not recent:
        st.info("There are no projects yet. Each file that you upload becomes one.")
    for project in recent:
        with st.container(border=True, gap="xsmall"):
            card(project)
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
