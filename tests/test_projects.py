"""Saved projects, the cache and background jobs."""

import errno
import os
import shutil
import threading
import time

import numpy as np
import pandas as pd
import pytest

from preplab import jobs, progress, rows
from preplab.cache import Cache
from preplab.engine import Run
from preplab.errors import PrepError
from preplab.projects import Project, Shelf, expire_projects
from preplab.reading.source import Source
from preplab.recipe import STARTERS, Recipe
from tests.helpers import ROOT, normal, run, save, shop


@pytest.fixture
def project():
    return Shelf.of("me").create("../My data.CSV", b"a,b\n1,2\n", Recipe.of())


def test_a_project_is_a_private_plain_folder_that_others_cannot_name(project):
    assert {path.name for path in project.folder.iterdir()} == {
        "data.csv",
        "project.json",
        "recipe.json",
    }
    assert project.folder.stat().st_mode & 0o077 == 0 and Shelf.of("me").recent() == [project]
    stranger = Shelf.of("you")
    assert stranger.recent() == [] and stranger.get(project.id) is None
    assert stranger.get(f"../{project.folder.parent.name}/{project.id}") is None


def test_undo_and_redo_survive_reopening(project):
    for seed in (1, 2):
        project.save(Recipe.of(seed=seed))
    seeds = []
    for way in ("undo", "undo", "undo", "redo"):
        Project(project.folder).travel(way)
        seeds.append(project.recipe.seed)
    project.save(Recipe.of(seed=9))
    assert seeds == [1, 42, 42, 1] and project.history()["redo"] == []


def test_a_full_disk_gives_a_message_and_changes_nothing(project, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    for write in (
        lambda: project.save(Recipe.of(seed=1)),
        lambda: Shelf.of("me").create("b", b"1", Recipe.of()),
    ):
        with pytest.raises(PrepError, match="No space left"):
            write()
    assert project.recipe.seed == 42 and len(list(project.folder.parent.rglob("*"))) == 4


@pytest.mark.parametrize("name", ["data.csv", "project.json", "recipe.json"])
def test_damage_is_named_and_nothing_is_deleted(project, name):
    (project.folder / name).write_text("{")
    with pytest.raises(PrepError, match="damaged"):
        Run.open(project.source, project.recipe)
    assert Shelf.of("me").recent() == [project]


def test_projects_expire_only_when_asked(project, monkeypatch):
    os.utime(project.folder, (0, time.time() - 40 * 86_400))
    fresh = Shelf.of("me").create("b.csv", b"a\n1\n", Recipe.of())
    expire_projects()
    assert len(Shelf.of("me").recent()) == 2
    monkeypatch.setenv("PREPLAB_EXPIRE_DAYS", "30")
    expire_projects()
    assert Shelf.of("me").recent() == [fresh]


def test_a_project_saved_in_format_1_opens_whole(tmp_path):
    saved = Project(shutil.copytree(ROOT / "tests" / "saved" / "format_1", tmp_path / "project"))
    assert saved.recipe.to_json() == (saved.folder / "recipe.json").read_text(encoding="utf-8")
    result = Run.open(saved.source, saved.recipe).outputs()["train"]
    expected = pd.read_csv(saved.folder / "expected_train.csv")
    pd.testing.assert_frame_equal(
        result.reset_index(drop=True), expected, check_dtype=False, atol=1e-6
    )
    saved.travel("undo")
    assert saved.recipe == Recipe.of()


def test_cache_stays_within_its_budget():
    cache = Cache(10_000_000)
    for place in range(30):
        cache.get(str(place), lambda: np.zeros(200_000))
    assert cache.used <= 10_000_000 and cache.peek("0") is None and cache.peek("29") is not None


def test_one_changed_cell_in_a_big_file_is_never_served_stale():
    table, cache = normal(60_000, 2), Cache(2**28)
    changed = table.assign(x0=table["x0"].mask(table.index == 31_234, 1e6))
    highest = [
        Run.open(Source(save(t)), Recipe.of(), cache).stage().features["x0"].max()
        for t in (table, changed)
    ]
    assert highest[0] < 10 and highest[1] == 1e6


def test_no_later_change_or_new_threshold_scores_the_rows_again(monkeypatch):
    found = run(shop(), **STARTERS)
    before = len(found.stage().features)
    monkeypatch.setattr(rows, "score_rows", None)
    edited = found.with_recipe(
        found.recipe.edit({("outliers", "contamination"): 0.1, ("pca",): None})
    )
    assert (before, len(edited.stage().features)) == (297, 270)


def test_a_job_is_shared_until_outdated_and_then_stops_between_blocks():
    release = threading.Event()

    def work():
        release.wait(10)
        progress.report("block")
        return "done"

    old = jobs.start(("project", "step"), "old", work)
    assert jobs.start(("project", "step"), "old", work) is old
    new = jobs.start(("project", "step"), "new", work)
    release.set()
    assert new.future.result() == "done" and isinstance(old.future.exception(), progress.Cancelled)
