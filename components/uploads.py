"""Getting files in: a table, a sample or a recipe."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from components import state
from preplab.engine.roles import column_types
from preplab.engine.run import Run
from preplab.projects.samples import SAMPLES
from preplab.recipe.matching import fit_to_columns
from preplab.recipe.schema import REMOVE, Recipe
from preplab.runtime.words import listing

FORMATS = "CSV or other delimited text (also .gz and .zip), Excel or Parquet."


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
        recipe = Recipe.of()
        if st.session_state.get("keep recipe"):
            recipe = state.current().recipe.edit({("read",): REMOVE})
        state.open_project(state.store().create(name, data, recipe))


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


def recipe_uploader(run: Run) -> None:
    def load(file: UploadedFile) -> None:
        # Its reading options describe the file that it was made for.
        loaded = Recipe.from_json(file.getvalue()).edit({("read",): run.recipe.read})
        recipe, misfits = fit_to_columns(loaded, column_types(run.table))
        state.replace_recipe(recipe, "The recipe is loaded. Undo takes it back.")
        if misfits:
            state.tell(
                f"Left out, as this file has no matching column: {listing(misfits, 200)}.",
                "warning",
            )

    uploader(
        "Load a recipe",
        load,
        type="json",
        max_upload_size=20,
        help="A `recipe.json` from the Export page.",
    )
