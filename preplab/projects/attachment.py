"""The reading options of a project's file on the New data page."""

from typing import Any

from pydantic import ValidationError

from preplab.projects.project import Project
from preplab.reading.options import SHEET_OPTIONS, ReadOptions

OPTIONS_FILE = "new-data.json"


def attach(project: Project, name: str, data: bytes | memoryview) -> None:
    """A new file starts with nothing stated: the last one's footer or sheet could cost it rows."""
    project.attach(name, data)
    (project.folder / OPTIONS_FILE).unlink(missing_ok=True)


def options(project: Project) -> ReadOptions:
    try:
        return ReadOptions.model_validate_json((project.folder / OPTIONS_FILE).read_bytes())
    except OSError, ValidationError:
        return ReadOptions()


def state_option(project: Project, name: str, value: Any) -> None:
    stated = options(project).model_dump(exclude_unset=True) | {name: value}
    stated |= dict.fromkeys(SHEET_OPTIONS) if name == "sheet" else {}
    text = ReadOptions.model_validate(stated).model_dump_json(exclude_unset=True, exclude_none=True)
    project.write_files({OPTIONS_FILE: text.encode()})
