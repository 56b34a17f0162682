"""Projects: plain folders that hold a user's file, its recipe and the undo history."""

import contextlib
import hashlib
import json
import os
import shutil
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from preplab.reading.source import Source
from preplab.recipe.remembering import Remembered
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged, write_durably
from preplab.runtime.words import quote

FORMAT = 2  # It differs from 1 only in the version of its recipes.
MOST_UNDO_STEPS = 50
LONGEST_TITLE = 80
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
        except OSError, ValidationError:
            raise self._damage("`project.json` is missing or unreadable") from None
        if facts.format > FORMAT:
            raise PrepError("A newer PrepLab saved this project. Upgrade PrepLab to open it.")
        return facts

    @property
    def title(self) -> str:
        """What the user calls the project. Scripts and downloads go on using the file's name."""
        name = self.facts.name
        try:
            return (self.folder / "title.txt").read_text(encoding="utf-8") or name
        except OSError, ValueError:
            return name

    def rename(self, title: str) -> None:
        """A blank title gives the file's name back."""
        tidy = " ".join(title.split())[:LONGEST_TITLE]
        if tidy != self.title:  # Reading it refuses a deleted project, which writing would revive.
            self.write_files({"title.txt": tidy.encode()})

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
        except OSError, PrepError:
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
        except OSError, ValueError, LookupError, TypeError:
            return {"undo": [], "redo": []}

    @property
    def remembered(self) -> Remembered:
        """Settings that are not in use now. A project is whole without them."""
        try:
            return Remembered.model_validate_json((self.folder / "remembered.json").read_bytes())
        except OSError, ValidationError:
            return Remembered()

    @property
    def revision(self) -> str:
        """Changes whenever the recipe does, even one that cannot be read."""
        with contextlib.suppress(OSError):
            return hashlib.sha256((self.folder / "recipe.json").read_bytes()).hexdigest()
        return ""

    def save(self, recipe: Recipe) -> bool:
        """Whether this changed anything."""
        with _saving:
            current = self.recipe
            if changed := recipe.to_json() != current.to_json():  # As text: 1 and 1.0 differ.
                undo = [*self.history()["undo"], current.to_dict()][-MOST_UNDO_STEPS:]
                self._write(recipe, {"undo": undo, "redo": []})
            return changed

    def undo(self) -> None:
        self._restore("undo")

    def redo(self) -> None:
        self._restore("redo")

    def _restore(self, way: Literal["undo", "redo"]) -> None:
        with _saving:
            history = self.history()
            if history[way]:
                recipe = Recipe.checked(history[way].pop())
                history["redo" if way == "undo" else "undo"].append(self.recipe.to_dict())
                self._write(recipe, history)

    def _write(self, recipe: Recipe, history: dict[str, list[Any]]) -> None:
        texts = {
            "remembered.json": self.remembered.after(self.recipe, recipe).model_dump_json(),
            "recipe.json": recipe.to_json(),
            "history.json": json.dumps(history),
        }
        self.write_files({name: text.encode() for name, text in texts.items()})

    def write_files(self, files: Mapping[str, bytes | memoryview]) -> None:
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
        except OSError, ValueError:
            name = "new data"
        return Source(path, name) if path.is_file() else None

    def attach(self, name: str, data: bytes | memoryview) -> None:
        self.write_files({"new-data": data, "new-data.name": name.encode()})

    def touch(self) -> None:
        """Count as used now, for the list of recent projects and for expiry."""
        with contextlib.suppress(OSError):
            os.utime(self.folder)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
