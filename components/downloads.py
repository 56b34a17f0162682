"""Download links. Files are written to disk and streamed, only to the browser that owns them."""

import shutil
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st

from components import background, server, state, views
from preplab.cache import SHARED, key_of
from preplab.engine import Run
from preplab.errors import PrepError
from preplab.export.bundle import Writer
from preplab.files import staged

_clearing = threading.Lock()


def format_picker() -> str:
    titles = {"csv": "CSV", "parquet": "Parquet", "xlsx": "Excel"}
    options = {"required": True, "key": "format", "persist_state": "session"}
    return st.segmented_control(
        "Format", list(titles), default="csv", format_func=titles.get, **options
    )


def folder_for(run: Run) -> Path:
    return state.current().folder / "downloads" / key_of(run.source.key, run.recipe)


def clear_outdated(folder: Path) -> None:
    """Downloads can be made again, so only those of the latest recipe stay on disk."""
    with _clearing:
        for other in folder.parent.glob("*"):
            if other != folder:
                shutil.rmtree(other, ignore_errors=True)


def link(label: str, name: str, key: str, build: Callable[[], Path], **button: Any) -> None:
    secret = state.secret()
    address = server.publish(key_of(secret, key, name), server.Download(secret, name, build))
    st.link_button(label, address, icon=":material/download:", **button)


def offer(
    run: Run,
    name: str,
    writer: Callable[[Run], Writer],
    slow: bool = False,
    variant: object = "",
    **button: Any,
) -> None:
    """A link to a file of this run. A slow one is first prepared on request, with progress."""
    project, source, recipe = state.current(), run.source, run.recipe
    folder = folder_for(run)
    path = folder / key_of(variant) / name

    def build() -> Path:  # It holds no table, so a waiting link costs no memory.
        if not path.exists():
            if not project.folder.exists():
                raise PrepError("This project was deleted.")
            clear_outdated(folder)
            with staged(path) as draft:
                writer(Run.open(source, recipe, SHARED))(draft)
        return path

    with views.explaining():
        if (
            not slow
            or path.exists()
            or background.on_request(f"Prepare {name}", name, str(path), build, **button)
        ):
            link(name, name, str(path), build, **button)
