"""Runs the exported script in a fresh process and compares its output with the download."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from preplab.engine.run import Run
from preplab.export.script import script
from preplab.export.tables import write_table
from preplab.reading.cells import to_number
from preplab.reading.delimited import TEXT
from preplab.runtime.progress import report
from preplab.runtime.words import count, listing, quote

TOLERANCE = 1e-6
WITHOUT_PREPLAB = (
    "import runpy, sys; sys.modules['preplab'] = None; sys.argv[0] = 'pipeline.py';"
    "runpy.run_path('pipeline.py', run_name='__main__')"
)


@dataclass(frozen=True)
class Check:
    matches: bool
    message: str


def verify(run: Run, parts: Mapping[str, pd.DataFrame] | None = None) -> Check:
    parts = parts or run.outputs()
    with tempfile.TemporaryDirectory(prefix="preplab-") as scratch:
        folder = Path(scratch)
        (folder / "pipeline.py").write_text(script(run), encoding="utf-8")
        if failure := _run_script(folder, run.source.path.resolve()):
            return Check(False, f"The script stopped with {quote(failure, 300)}.")
        for name, part in parts.items():
            write_table(part, folder / f"{name}.csv", "csv")
            if found := difference(folder / f"{name}.csv", folder / "out" / f"{name}.csv"):
                return Check(False, f"The script's {name} data differs from the download: {found}.")
    rows = count(sum(map(len, parts.values())), "row")
    columns = count(parts["train"].shape[1], "column")
    return Check(True, f"The script matches the download: {rows} × {columns}.")


def _run_script(folder: Path, data: Path) -> str:
    """The last line of the script's error, if it fails."""
    command = [sys.executable, "-c", WITHOUT_PREPLAB, str(data), "--out", "out"]
    with (
        (folder / "log").open("w+") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            while process.poll() is None:
                report("Running the script in a fresh process")
                time.sleep(0.1)
        finally:
            process.kill()
        log.seek(0)
        return (log.read().strip().splitlines() or ["no message"])[-1] if process.returncode else ""


def difference(ours: Path, theirs: Path) -> str:
    """How two CSV files differ, beyond the tolerance. Empty if they do not."""
    first, second = (
        pd.read_csv(path, dtype=TEXT, keep_default_na=False, na_values=[""], skip_blank_lines=False)
        for path in (ours, theirs)
    )
    if first.shape != second.shape:
        return (
            f"it has {second.shape[0]:,} × {second.shape[1]:,} cells, not "
            f"{first.shape[0]:,} × {first.shape[1]:,}"
        )
    if list(first) != list(second):
        return "its columns have other names"
    unequal = [name for name in first if not _same(first[name], second[name])]
    return f"other values in {listing(unequal)}" if unequal else ""


def _same(first: pd.Series, second: pd.Series) -> bool:
    if first.equals(second):
        return True
    if first.str.match(r"\d{4}-\d\d-\d\d").all():  # A time of 00:00 may be written or not.
        dates = (
            pd.to_datetime(cells, errors="coerce", format="ISO8601") for cells in (first, second)
        )
        return bool(
            first.isna().equals(second.isna()) and (next(dates) == next(dates))[first.notna()].all()
        )
    numbers = to_number(first), to_number(second)
    return numbers[0].count() == first.count() and np.allclose(
        *numbers, TOLERANCE, TOLERANCE, equal_nan=True
    )
