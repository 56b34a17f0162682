"""This tab's project. Its recipe, on disk, is the only state: widgets show it and replace it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from components.server import COOKIE, valid_secret
from preplab.projects.project import Project
from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime import jobs
from preplab.runtime.errors import PrepError


def secret() -> str:
    """The browser's secret. If cookies are blocked, one that lasts as long as the tab."""
    own = st.session_state.setdefault("secret", secrets.token_urlsafe(32))
    return valid_secret(st.context.cookies.get(COOKIE)) or own


def store() -> ProjectStore:
    return ProjectStore.of(secret())


def project() -> Project | None:
    """The tab's project: the one that it has open, the one in its address, or the latest."""
    if "project" not in st.session_state:
        found = store().get(st.query_params.get("project", ""))
        open_project(found or next(iter(store().recent()), None))
    return store().get(st.session_state["project"])


def open_project(opened: Project | None) -> None:
    st.session_state["project"] = opened.id if opened else ""
    if opened:
        opened.touch()


def current() -> Project:
    if (found := project()) is None:
        raise PrepError("This project was deleted. Open another, or upload a file.")
    return found


def delete(doomed: Project) -> None:
    jobs.cancel_all(owner=doomed.id)
    doomed.delete()


def keep_project_in_address() -> None:
    """So that a refresh returns to it, whatever other tabs have opened since."""
    found = project()
    if st.query_params.get("project") != (found and found.id):
        st.query_params.from_dict({"project": found.id} if found else {})


def tell(message: str, kind: str = "info") -> None:
    """Leave a message for the top of the page that is about to be drawn."""
    st.session_state.setdefault("messages", []).append((kind, message))


@contextmanager
def reporting() -> Iterator[None]:
    """In a callback, turn a refusal into a message. The recipe stays as it was."""
    try:
        yield
    except PrepError as error:
        tell(str(error), "error")


def change(edits: Edits) -> None:
    with reporting():
        current().save(current().recipe.edit(edits))


def replace_recipe(recipe: Recipe, message: str = "") -> None:
    with reporting():
        current().save(recipe)
        if message:
            tell(message, "success")


def undo() -> None:
    with reporting():
        current().undo()


def redo() -> None:
    with reporting():
        current().redo()
