"""Output that appears whole or not at all."""

import os
import subprocess
import sys

from preplab.runtime.files import staged
from tests.helpers import ROOT

KILLED = """
import os, pathlib, sys
from preplab.runtime.files import staged
with staged(pathlib.Path(sys.argv[1])) as draft:
    draft.write_text("half")
    os._exit(9)
"""


def write(path):
    with staged(path) as draft:
        draft.write_text("whole")


def test_a_dead_writers_draft_is_cleared_and_a_live_ones_is_not(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "a"], cwd=ROOT)
    assert len(list(tmp_path.glob(".partial-*"))) == 1
    with staged(tmp_path / "b") as draft:
        draft.write_text("slow")
        write(tmp_path / "a")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a": "whole",
        "b": "slow",
    }


def test_a_draft_of_unknown_owner_goes_only_once_it_is_old(tmp_path):
    old, recent, users = (tmp_path / f".partial-{end}" for end in ("aaaa1111", "bbbb2222", "notes"))
    for folder in (old, recent, users):
        folder.mkdir()
    os.utime(old, (0, 0))
    os.utime(users, (0, 0))
    write(tmp_path / "a")
    assert set(tmp_path.glob(".*")) == {recent, users}
