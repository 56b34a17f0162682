"""Getting files in: a table, a sample or a recipe."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from components import background, state, views
from preplab.engine.tables import file_key
from preplab.projects.project import Project
from preplab.projects.samples import SAMPLES
from preplab.reading.options import ReadOptions
from preplab.reading.table import Table
from preplab.recipe.loading import LoadedRecipe, load_recipe
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.errors import PrepError

FORMATS = "CSV or other text (also .gz and .zip), Excel, Parquet, JSON, ARFF, Stata or SPSS."
MOST_REASONS = 12


@dataclass(frozen=True)
class Loading:
    """A recipe that has yet to be matched to a project's file. `done` is what to say after."""

    project: Project
    match: Callable[[], LoadedRecipe]
    done: str


def uploader(label: str, take: Callable[[UploadedFile], None], **options: Any) -> None:
    """Hand an upload over once, then let go of it, since Streamlit would keep it in memory."""
    turn = st.session_state.setdefault("uploads", 0)
    key = f"upload {label} {turn}"

    def receive() -> None:
        if (file := st.session_state[key]) is not None:
            with state.reporting():
                take(file)
            st.session_state["uploads"] += 1
            if context := get_script_run_ctx():
                context.uploaded_file_mgr.remove_session_files(context.session_id)

    st.file_uploader(label, key=key, on_change=receive, **options)


def _start(name: str, data: bytes | memoryview) -> None:
    with state.reporting():
        earlier = state.project() if st.session_state.get("keep recipe") else None
        recipe = earlier.recipe if earlier else Recipe.of()
        project = state.store().create(name, data, recipe)
        state.open_project(project)
        st.session_state["keep recipe"] = False
        if earlier:
            table = SHARED.peek(file_key(earlier.source, recipe))
            known = list(table.columns) if isinstance(table, Table) else []
            match = partial(load_recipe, recipe, project.source, ReadOptions(), known)
            st.session_state["loading"] = Loading(project, match, "The recipe is kept.")


def table_uploader() -> None:
    uploader("Upload a table", lambda file: _start(file.name, file.getbuffer()), help=FORMATS)


def samples(detailed: bool) -> None:
    for place, sample in zip(st.columns(4 if detailed else 2) * 2, SAMPLES, strict=False):
        with place.container(
            border=detailed, gap="xsmall", height="stretch" if detailed else "content"
        ):
            st.button(
                sample.title,
                on_click=lambda s=sample: _start(s.file_name, s.csv()),
                width="stretch",
            )
            if detailed:
                st.markdown(sample.about)
                st.caption(sample.credit)


def recipe_uploader() -> None:
    def take(file: UploadedFile) -> None:
        project, recipe = state.current(), Recipe.from_json(file.getvalue())
        match = partial(load_recipe, recipe, project.source, project.recipe.read)
        done = "The recipe is loaded. Undo takes it back."
        st.session_state["loading"] = Loading(project, match, done)

    uploader("Load a recipe", take, type="json", max_upload_size=20)


def finish_loading() -> None:
    """Matching reads the file, which can take a while, so it goes on whichever page is opened."""
    place, loading = st.empty(), st.session_state.get("loading")
    if loading and loading.project == state.project():
        try:
            with place:
                loaded = background.wait("load", key_of(loading), loading.match)
            loading.project.save(loaded.recipe)
            _report(loaded, loading.done)
        except PrepError as error:
            state.tell(f"The recipe could not be matched to this file. {error}", "error")
        except background.Stop:
            place.empty()
            background.forget("load")
            state.tell("Cancelled, so the recipe was not matched to this file.")
    st.session_state.pop("loading", None)


def _report(loaded: LoadedRecipe, done: str) -> None:
    reasons = loaded.left_out[:MOST_REASONS]
    if more := len(loaded.left_out) - len(reasons):
        reasons.append(f"And {more:,} more.")
    if reasons:
        state.tell(f"{done} Left out:\n{views.as_bullets(reasons)}", "warning")
    else:
        state.tell(done, "success")
    if loaded.to_check:
        state.tell(" ".join(loaded.to_check))
