"""Download links. Files are written to disk and streamed, only to the browser that owns them."""

import shutil
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import streamlit as st

from components import background, server, state, views
from preplab.engine.run import Run
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.report.bundle import Bundle
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged

FORMATS = {"csv": "CSV", "parquet": "Parquet", "xlsx": "Excel"}
_clearing = threading.Lock()


def format_picker() -> str:
    options: dict[str, Any] = {"key": "format", "persist_state": "session"}
    return st.segmented_control(
        "Format",
        list(FORMATS),
        default="csv",
        required=True,
        format_func=FORMATS.__getitem__,
        **options,
    )


def path_for(run: Run, name: str, variant: object) -> Path:
    """Where a download of this recipe is kept."""
    return state.current().folder / "downloads" / key_of(run.recipe) / key_of(variant) / name


def make_room(path: Path) -> None:
    """Downloads can be made again, so only those of the latest recipe stay on disk."""
    _, own, downloads, project = path.parents[:4]
    if not project.exists():
        raise PrepError("This project was deleted.")
    with _clearing:
        for other in downloads.glob("*"):
            if other != own:
                shutil.rmtree(other, ignore_errors=True)


@dataclass(frozen=True)
class Export:
    """A file that is written when first asked for. It holds no table, so a link costs no memory."""

    source: Source
    recipe: Recipe
    form: str
    together: bool
    path: Path

    def __call__(self) -> None:
        if not self.path.exists():
            make_room(self.path)
            bundle = Bundle(Run.open(self.source, self.recipe), self.form, self.together)
            with staged(self.path) as draft:
                bundle.downloads[self.path.name](draft)


def link(path: Path, build: Export | None = None, label: str = "", **button: Any) -> None:
    address = server.publish(server.Download(state.secret(), path, build))
    st.link_button(
        label or path.name, address, icon=":material/download:", width="stretch", **button
    )


def offer(bundle: Bundle, name: str, slow: bool = False, **button: Any) -> None:
    """A link to one of the bundle's files. A slow one is first prepared on request."""
    path = path_for(
        bundle.run, name, (bundle.form, bundle.together) if name.endswith(".zip") else ""
    )
    build = Export(bundle.run.source, bundle.run.recipe, bundle.form, bundle.together, path)
    with views.explaining():
        if slow and not path.exists():
            background.on_request(
                f"Prepare {name}", name, str(path), build, width="stretch", **button
            )
        if not slow or path.exists():
            link(path, build, **button)
