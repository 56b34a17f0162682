"""`run` replaces an earlier run whole, and nothing else."""

import json
from pathlib import Path

import pytest

from preplab.cli.run_folder import RECORD, RunFolder
from preplab.runtime.errors import PrepError
from tests.helpers import command, fresh_path, recipe_file, save

SMALL = "a,b\n" + "".join(f"{n}.5,{n * n}.5\n" for n in range(10))


def run_into(out, *words, **recipe):
    status, _, err = command("run", recipe_file(**recipe), save(SMALL), "--out", out, *words)
    return status, err


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def out():
    folder = fresh_path("out")
    assert run_into(folder, split={})[0] == 0
    return folder


@pytest.mark.parametrize("name", ["train.csv", "recipe.json", "summary.json"])
def test_a_users_file_is_named_and_left_alone(name):
    folder = save("{}", name).parent
    status, err = run_into(folder)
    assert status == 1 and name in err and contents(folder) == {name: b"{}"}


def test_a_rerun_takes_all_of_the_earlier_run_and_nothing_else(out):
    (out / "notes.csv").write_text("mine")
    assert run_into(out, "--format", "parquet")[0] == 0
    assert [path.name for path in out.glob("*.csv")] == ["notes.csv"]


def test_a_file_edited_since_is_the_users(out):
    edited = (out / "test.csv").read_bytes().replace(b".5", b".6")
    (out / "test.csv").write_bytes(edited)
    before = contents(out)
    status, err = run_into(out, split={})
    assert status == 1 and "`test.csv`" in err and "changed" in err and contents(out) == before
    status, err = run_into(out)
    assert status == 0 and "Left `test.csv`" in err and (out / "test.csv").read_bytes() == edited


def test_a_file_saved_while_the_run_works_is_the_users(out):
    with pytest.raises(PrepError, match="changed"), RunFolder(out, ["train.csv"]).replaced() as new:
        new.mkdir()
        (new / "train.csv").write_text("new")
        (out / "train.csv").write_text("mine")
    assert (out / "train.csv").read_text() == "mine"


def test_an_earlier_output_that_is_now_the_input_stays(out):
    words = ["run", recipe_file(), out / "train.csv", "--out", out, "--format", "parquet"]
    assert "the input" in command(*words)[2] and (out / "train.csv").exists()


def test_a_folder_from_release_1_gets_the_upgrade_step(out):
    (out / RECORD).unlink()
    assert "1.0 kept no record" in run_into(out, split={})[1]


def test_the_record_reaches_no_file_outside_its_folder(out):
    outside = out.parent / "train.csv"
    outside.write_bytes((out / "train.csv").read_bytes())
    files = json.loads((out / RECORD).read_text())["files"]
    (out / RECORD).write_text(json.dumps({"files": files | {"../train.csv": files["train.csv"]}}))
    assert run_into(out)[0] == 0 and outside.exists()


def test_one_locked_file_leaves_the_earlier_run_whole(out, monkeypatch):
    before, move = contents(out), Path.replace

    def locked(path, target):
        if out / "test.csv" in (path, target):
            raise PermissionError(13, "In use")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    status, err = run_into(out, split={"test_size": 0.5})
    assert status == 1 and "`test.csv`" in err and contents(out) == before
