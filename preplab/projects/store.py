"""The projects of each browser, and their expiry."""

import hashlib
import re
import secrets
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from preplab.projects.project import FORMAT, Facts, Project
from preplab.recipe.schema import Recipe
from preplab.runtime import limits

PROJECT_ID = re.compile(r"[0-9a-f]{16}")


@dataclass(frozen=True)
class ProjectStore:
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
        project.write_files(
            {facts.file: data} | {name: text.encode() for name, text in texts.items()}
        )
        return project


def expire_projects() -> None:
    """On a server with an expiry, delete the projects that nobody has opened for that long."""
    if days := limits.expiry_days():
        for folder in (limits.home() / "projects").glob("*"):
            for project in ProjectStore(folder).recent():
                if time.time() - project.changed > days * 86_400:
                    project.delete()
