"""Download links. Files are written to disk and streamed, only to the browser that owns them."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from components import background, server, state, views
from preplab.engine.run import Run
from preplab.report import downloads
from preplab.report.bundle import Bundle
from preplab.report.downloads import make_room as make_room
from preplab.runtime.cache import key_of

FORMATS = {"csv": "CSV", "parquet": "Parquet", "xlsx": "Excel"}


def format_picker(**look: Any) -> str:
    options: dict[str, Any] = {"key": "format", "persist_state": "session", **look}
    options["bind"] = "query-params"  # A reload comes back to the file that is being prepared.
    return st.segmented_control(
        "Format",
        list(FORMATS),
        default="csv",
        required=True,
        format_func=FORMATS.__getitem__,
        **options,
    )


def path_for(run: Run, name: str, variant: object) -> Path:
    """Where a page keeps a download of this recipe that it writes itself, after `make_room`."""
    key = downloads.recipe_key(run.recipe)
    return downloads.download_path(state.current(), key, key_of(variant), name)


def link(path: Path, label: str = "", **button: Any) -> None:
    look: dict[str, Any] = {"icon": ":material/download:", "width": "stretch"}
    st.link_button(label or path.name, server.address_of(state.current(), path), **look | button)


def offer(bundle: Bundle, name: str, slow: bool = False, **button: Any) -> None:
    """A link to one of the bundle's files. A slow one is first prepared on request."""
    path = downloads.bundle_path(state.current(), bundle, name)
    button = {"width": "stretch"} | button
    with views.explaining():
        if slow and not path.exists():
            work = partial(downloads.provide, path)
            background.on_request(f"Prepare {name}", name, str(path), work, waits=False, **button)
        if not slow or path.exists():
            link(path, **button)
