"""This tab's project. Its recipe, on disk, is the only state: widgets show it and replace it."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import streamlit as st

from components.server import COOKIE, valid_secret
from preplab.projects.project import Project
from preplab.projects.store import ProjectStore
from preplab.recipe.formulas import usual_rows
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime import jobs
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote
from preplab.steps.base import Path

GONE = (
    "This project was deleted, or it belongs to another browser. "
    "Open one of yours on the Projects page, or upload a file."
)


def secret() -> str:
    """The browser's secret. If cookies are blocked, one that lasts as long as the tab."""
    own = st.session_state.setdefault("secret", secrets.token_urlsafe(32))
    return valid_secret(st.context.cookies.get(COOKIE)) or own


def store() -> ProjectStore:
    return ProjectStore.of(secret())


def user() -> str:
    """Whose work a job is."""
    return store().folder.name


def project() -> Project | None:
    """The tab's project: the one that it has open, the one in its address, or else the latest."""
    if "project" not in st.session_state:
        if asked := st.query_params.get("project"):
            st.session_state["project"] = asked
            if found := store().get(asked):
                found.touch()
        else:
            open_project(next(iter(store().recent()), None))
    return store().get(st.session_state["project"])


def open_project(opened: Project | None) -> None:
    st.session_state["project"] = opened.id if opened else ""
    if opened:
        opened.touch()


def current() -> Project:
    if (found := project()) is None:
        raise PrepError(GONE)
    return found


def delete(doomed: Project) -> None:
    if doomed == project():
        open_project(None)
    jobs.cancel_all(doomed.id)
    doomed.delete()


def keep_project_in_address() -> None:
    """So that a refresh returns to it, whatever other tabs have opened since.

    A project that is gone stays in the address too, or a refresh would open another.
    """
    found, asked = project(), st.session_state["project"]
    if st.query_params.get("project", "") != asked:
        st.query_params.from_dict({"project": asked} if asked else {})
    if asked and not found:
        tell(GONE, "warning")


def tell(message: str, kind: str = "info") -> None:
    """Leave a message for the top of the page that is about to be drawn."""
    messages = st.session_state.setdefault("messages", [])
    if message not in (text for _, text in messages):
        messages.append((kind, message))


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


def recall(path: Path, default: Any, kinds: Sequence[str] = ()) -> Any:
    """The settings that this project last had at a path, or the default."""
    return current().remembered.recall(current().recipe, path, default, kinds)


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


def add_filter(formula: str) -> None:
    recipe = current().recipe
    rows = usual_rows(recipe, formula)
    which = "training rows" if rows == "train" else "rows"
    edited = recipe.edit({("filter",): [*recipe.filter, {"drop": formula, "rows": rows}]})
    replace_recipe(edited)
    st.toast(f"Dropping the {which} where {quote(formula, 120)}. The Derive page lists it.")
