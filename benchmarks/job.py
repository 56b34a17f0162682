"""The standard job, CSV to CSV, as whole processes with their outputs checked equal."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import (
    Rows,
    generated,
    mixed_table,
    preplab,
    python,
    recipe_file,
    save_csv,
    table_file,
)

# Rows, number columns, category columns, and the share of gaps.
MIXED = [
    (700_000, 24, 14, 0.02),
    (500_000, 90, 3, 0.01),
    (2_000_000, 6, 6, 0.05),
    (60_000, 400, 30, 0.03),
    (5_000, 2_000, 10, 0.01),
]


def _write_mixed(shape: tuple, path: Path) -> None:
    save_csv(mixed_table(*shape), path)


def tables(folder: Path) -> dict[str, Path]:
    files = {f"{rows:,} × 50, standard": table_file(folder, rows) for rows in (500, 10**5, 10**6)}
    for shape in MIXED:
        title = "{:,} rows, {:,} number and {} category columns, {:.0%} gaps".format(*shape)
        files[title] = generated(folder / f"mixed-{shape[0]}.csv", partial(_write_mixed, shape))
    return files


def _check_equal(*paths: Path) -> None:
    """Where two columns tie, rounding chooses a component's sign in the plain script."""
    ours, script, plain = (pd.read_csv(path).to_numpy() for path in paths)
    signs = np.sign(np.einsum("ij,ij->j", ours, plain))
    if not all(np.allclose(ours, other, 1e-6, 1e-6) for other in (script, plain * signs)):
        raise AssertionError("The outputs differ.")


def measure(folder: Path) -> Rows:
    for title, data in tables(folder).items():
        out, repeats = folder / "job", 5 if data.stat().st_size < 10**6 else 1
        plain = python("benchmarks/plain.py", data, folder / "plain.csv", repeats=repeats)
        runs = []
        for _ in range(max(3, repeats)):
            shutil.rmtree(out, ignore_errors=True)
            runs.append(preplab("run", recipe_file(folder), data, "--out", out))
        runs.sort(key=lambda cost: cost.seconds)
        ours, slowest = runs[len(runs) // 2], runs[-1]
        script = python(out / "pipeline.py", data, "--out", out / "script", repeats=repeats)
        _check_equal(out / "train.csv", out / "script" / "train.csv", folder / "plain.csv")
        shutil.rmtree(out)
        yield {
            "Table": title,
            "Plain script": plain,
            "`preplab run`": f"{ours} (**{plain.seconds / ours.seconds:.1f}x**)",
            "Its slowest run": f"{slowest.seconds:.1f} s ({plain.seconds / slowest.seconds:.1f}x)",
            "Exported script": f"{script} ({plain.seconds / script.seconds:.1f}x)",
        }
