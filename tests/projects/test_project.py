"""Saved projects."""

import errno
import json
import os
import shutil
import time

import pandas as pd
import pytest

from preplab.engine.run import Run
from preplab.projects.project import Project
from preplab.projects.store import ProjectStore, expire_projects
from preplab.recipe.schema import VERSION, Recipe
from preplab.runtime.errors import PrepError
from tests.helpers import ROOT


@pytest.fixture
def project():
    return ProjectStore.of("me").create("../My data.CSV", b"a,b\n1,2\n", Recipe.of())


def test_a_project_is_a_private_plain_folder_that_others_cannot_name(project):
    assert {path.name for path in project.folder.iterdir()} == {
        "data.csv",
        "project.json",
        "recipe.json",
    }
    assert project.folder.stat().st_mode & 0o077 == 0 and ProjectStore.of("me").recent() == [
        project
    ]
    stranger = ProjectStore.of("you")
    assert stranger.recent() == [] and stranger.get(project.id) is None
    assert stranger.get(f"../{project.folder.parent.name}/{project.id}") is None


def test_undo_and_redo_survive_reopening(project):
    for seed in (1, 2):
        project.save(Recipe.of(seed=seed))
    seeds = []
    for way in ("undo", "undo", "undo", "redo"):
        getattr(Project(project.folder), way)()
        seeds.append(project.recipe.seed)
    project.save(Recipe.of(seed=9))
    assert seeds == [1, 42, 42, 1] and project.history()["redo"] == []


def test_a_full_disk_gives_a_message_and_changes_nothing(project, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for write in (
        lambda: project.save(Recipe.of(seed=1)),
        lambda: ProjectStore.of("me").create("b", b"1", Recipe.of()),
    ):
        with pytest.raises(PrepError, match="No space left"):
            write()
    assert project.recipe.seed == 42 and len(list(project.folder.parent.rglob("*"))) == 4


@pytest.mark.parametrize("name", ["data.csv", "project.json", "recipe.json"])
def test_damage_is_named_and_nothing_is_deleted(project, name):
    (project.folder / name).write_text("{")
    with pytest.raises(PrepError, match="damaged"):
        Run.open(project.source, project.recipe)
    assert ProjectStore.of("me").recent() == [project]


def test_projects_expire_only_when_asked(project, monkeypatch):
    os.utime(project.folder, (0, time.time() - 40 * 86_400))
    fresh = ProjectStore.of("me").create("b.csv", b"a\n1\n", Recipe.of())
    expire_projects()
    assert len(ProjectStore.of("me").recent()) == 2
    monkeypatch.setenv("PREPLAB_EXPIRE_DAYS", "30")
    expire_projects()
    assert ProjectStore.of("me").recent() == [fresh]


def holds(settings, stored):
    if not isinstance(stored, dict):
        return settings == stored
    return all(holds(settings[key], value) for key, value in stored.items())


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_saved_by_any_release_opens_whole(tmp_path, version):
    folder = ROOT / "tests" / "saved" / f"format_{version}"
    saved = Project(shutil.copytree(folder, tmp_path / "project"))
    stored = json.loads((folder / "recipe.json").read_text(encoding="utf-8"))
    assert stored["version"] == version and holds(
        saved.recipe.to_dict(), stored | {"version": VERSION}
    )
    result = Run.open(saved.source, saved.recipe).outputs()["train"]
    expected = pd.read_csv(saved.folder / "expected_train.csv")
    pd.testing.assert_frame_equal(
        result.reset_index(drop=True), expected, check_like=True, check_dtype=False, atol=1e-6
    )
    history, last = json.loads((folder / "history.json").read_text(encoding="utf-8")), saved.recipe
    for earlier in reversed(history["undo"]):
        saved.undo()
        assert holds(saved.recipe.to_dict(), earlier | {"version": VERSION})
    assert saved.recipe == Recipe.of()
    for _ in history["undo"]:
        saved.redo()
    assert saved.recipe == last


def test_a_title_lasts_and_leaves_the_file_its_name(project):
    project.rename("  Spring\n survey ")
    again = Project(project.folder)
    assert (again.title, again.source.name) == ("Spring survey", "../My data.CSV")
    again.rename(" ")
    assert project.title == "../My data.CSV"


def test_renaming_does_not_bring_back_a_deleted_project(project):
    project.delete()
    with pytest.raises(PrepError):
        project.rename("Gone")
    assert not project.folder.exists()
