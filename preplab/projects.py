"""Projects: plain folders that hold a user's file, its recipe and the undo history."""

import contextlib
import hashlib
import json
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from preplab import limits
from preplab.errors import PrepError
from preplab.files import staged, write_durably
from preplab.reading.source import Source
from preplab.recipe import Recipe
from preplab.words import quote

FORMAT = 1
MOST_UNDO_STEPS = 50
PROJECT_ID = re.compile(r"[0-9a-f]{16}")
_saving = threading.RLock()


class Facts(BaseModel):
    """`project.json`, which never changes."""

    format: int
    name: str
    file: str = Field(pattern=r"^data(\.[a-z0-9]{1,10})?$")
    digest: str
    size: int


@dataclass(frozen=True)
class Project:
    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def changed(self) -> float:
        return self.folder.stat().st_mtime

    @property
    def facts(self) -> Facts:
        try:
            facts = Facts.model_validate_json((self.folder / "project.json").read_bytes())
        except (OSError, ValidationError):
            raise self._damage("`project.json` is missing or unreadable") from None
        if facts.format > FORMAT:
            raise PrepError("A newer PrepLab saved this project. Upgrade PrepLab to open it.")
        return facts

    @property
    def source(self) -> Source:
        facts = self.facts
        path = self.folder / facts.file
        if not path.is_file() or path.stat().st_size != facts.size:
            raise self._damage("its copy of the data is missing or was changed")
        return Source(path, facts.name, facts.digest)

    @property
    def recipe(self) -> Recipe:
        try:
            return Recipe.from_json((self.folder / "recipe.json").read_bytes())
        except (OSError, PrepError):
            raise self._damage("`recipe.json` is missing or unreadable") from None

    def _damage(self, what: str) -> PrepError:
        return PrepError(
            f"This project is damaged: {what}. Its files are in {quote(self.folder, 300)}. "
            "Other projects are not affected; open one, or upload the file again."
        )

    def history(self) -> dict[str, list[Any]]:
        """Earlier and undone recipes. Losing these costs only the undo steps."""
        try:
            saved = json.loads((self.folder / "history.json").read_bytes())
            return {way: list(saved[way]) for way in ("undo", "redo")}
        except (OSError, ValueError, LookupError, TypeError):
            return {"undo": [], "redo": []}

    def save(self, recipe: Recipe) -> None:
        with _saving:
            if recipe != (current := self.recipe):
                undo = [*self.history()["undo"], current.to_dict()][-MOST_UNDO_STEPS:]
                self._write(recipe, {"undo": undo, "redo": []})

    def travel(self, way: Literal["undo", "redo"]) -> None:
        with _saving:
            history = self.history()
            if history[way]:
                recipe = Recipe.checked(history[way].pop())
                history["redo" if way == "undo" else "undo"].append(self.recipe.to_dict())
                self._write(recipe, history)

    def _write(self, recipe: Recipe, history: dict[str, list[Any]]) -> None:
        self._write_files(
            {"recipe.json": recipe.to_json().encode(), "history.json": json.dumps(history).encode()}
        )

    def _write_files(self, files: Mapping[str, bytes | memoryview]) -> None:
        with staged(self.folder) as draft:  # All are written in full before any is moved in.
            draft.mkdir(0o700)
            for name, data in files.items():
                write_durably(draft / name, data)

    @property
    def attachment(self) -> Source | None:
        """The latest file for the New data page."""
        path = self.folder / "new-data"
        try:
            name = (self.folder / "new-data.name").read_text(encoding="utf-8")
        except (OSError, ValueError):
            name = "new data"
        return Source(path, name) if path.is_file() else None

    def attach(self, name: str, data: bytes | memoryview) -> None:
        self._write_files({"new-data": data, "new-data.name": name.encode()})

    def touch(self) -> None:
        """Count as used now, for the list of recent projects and for expiry."""
        with contextlib.suppress(OSError):
            os.utime(self.folder)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


@dataclass(frozen=True)
class Shelf:
    """The projects of one browser."""

    folder: Path

    @classmethod
    def of(cls, secret: str) -> Self:
        """The folder's name is a hash, so seeing it does not give away the browser's secret."""
        return cls(limits.home() / "projects" / hashlib.sha256(secret.encode()).hexdigest()[:24])

    def get(self, project_id: str) -> Project | None:
        known = PROJECT_ID.fullmatch(project_id) and (self.folder / project_id).is_dir()
        return Project(self.folder / project_id) if known else None

    def recent(self) -> list[Project]:
        projects = filter(None, (self.get(path.name) for path in self.folder.glob("*")))
        return sorted(projects, key=lambda project: project.changed, reverse=True)

    def create(self, name: str, data: bytes | memoryview, recipe: Recipe) -> Project:
        suffix = re.search(r"\.[a-z0-9]{1,10}$", name.lower())
        digest = hashlib.sha256(data).hexdigest()
        facts = Facts(
            format=FORMAT,
            name=name,
            file=f"data{suffix[0] if suffix else ''}",
            digest=digest,
            size=len(data),
        )
        project = Project(self.folder / secrets.token_hex(8))
        texts = {"project.json": facts.model_dump_json(indent=2), "recipe.json": recipe.to_json()}
        project._write_files(
            {facts.file: data} | {name: text.encode() for name, text in texts.items()}
        )
        return project


def expire_projects() -> None:
    """On a server with an expiry, delete the projects that nobody has opened for that long."""
    if days := limits.expiry_days():
        for folder in (limits.home() / "projects").glob("*"):
            for project in Shelf(folder).recent():
                if time.time() - project.changed > days * 86_400:
                    project.delete()
