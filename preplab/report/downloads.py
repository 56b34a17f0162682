"""A project's downloads on disk. Each belongs to one recipe, and is given only while that holds."""

import shutil
import threading
from pathlib import Path

from preplab.engine.run import Run
from preplab.engine.tables import column_types, read_file
from preplab.export.tables import WRITERS
from preplab.projects.project import Project
from preplab.recipe.matching import fit_to_columns
from preplab.recipe.schema import Recipe
from preplab.report.bundle import Bundle
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged

FOLDER = "downloads"
# The folder's name says how to make a bundle's file, so a link needs nothing from memory.
BUNDLES = {
    f"{form}-together" if together else form: (form, together)
    for form in WRITERS
    for together in (False, True)
}
_clearing = threading.Lock()


class OutdatedDownload(PrepError):
    """The link was right once, and the page has a new one."""


def recipe_key(recipe: Recipe) -> str:
    return key_of(recipe.to_json())


def download_path(project: Project, key: str, variant: str, name: str) -> Path:
    return project.folder / FOLDER / key / variant / name


def bundle_path(project: Project, bundle: Bundle, name: str) -> Path:
    """Files that hold no data are the same in every format, and so are made once."""
    holds_data = name in bundle.data_files or name.endswith(".zip")
    variants = (v for v, made in BUNDLES.items() if made == (bundle.form, bundle.together))
    variant = next(variants if holds_data else iter(BUNDLES))
    return download_path(project, recipe_key(bundle.run.recipe), variant, name)


def _owner(path: Path) -> tuple[Project, str]:
    """The project that a download belongs to, and the key of its recipe."""
    return Project(path.parents[3]), path.parents[1].name


def _recipe_in_use(project: Project, saved: Recipe, key: str) -> Recipe | None:
    """The saved recipe as the pages run it, if it has this key."""
    if recipe_key(saved) == key:
        return saved
    try:
        table = read_file(project.source, saved, SHARED)
    except PrepError:
        return None
    fitting, _ = fit_to_columns(saved, column_types(table))
    return fitting if recipe_key(fitting) == key else None


def _need_current(path: Path) -> Recipe:
    project, key = _owner(path)
    if (recipe := _recipe_in_use(project, project.recipe, key)) is None:
        raise OutdatedDownload(
            "The recipe has changed since this link was made. Reload the page for a new one."
        )
    return recipe


def make_room(path: Path) -> None:
    """Before a file of the current recipe is written, delete those of earlier ones."""
    project, key = _owner(path)
    if not project.folder.exists():
        raise PrepError("This project was deleted.")
    if _recipe_in_use(project, saved := project.recipe, key):
        with _clearing:
            # Listed first: a folder that is already there was made for a recipe already saved.
            others = [other for other in path.parents[2].glob("*") if other.name != key]
            if recipe_key(project.recipe) == recipe_key(saved):
                for other in others:
                    shutil.rmtree(other, ignore_errors=True)


def provide(path: Path) -> None:
    """Make sure that the file is on disk and shows the project's current recipe, or refuse."""
    recipe = _need_current(path)
    if path.is_file():
        return
    gone = OutdatedDownload("This file is no longer kept. Reload the page to make it again.")
    if (variant := BUNDLES.get(path.parent.name)) is None:
        raise gone
    bundle = Bundle(Run.open(_owner(path)[0].source, recipe), *variant)
    if path.name not in bundle.downloads:
        raise gone
    make_room(path)
    try:
        with staged(path) as draft:
            bundle.downloads[path.name](draft)
    finally:
        _need_current(path)  # A change meanwhile outdates the file, and may have cleared it.
