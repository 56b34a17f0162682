"""The standard job, CSV to CSV, as whole processes with their outputs checked equal."""

import shutil
from functools import partial
from pathlib import Path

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
from preplab.export.verify import difference

# Rows, number columns, category columns, and the share of gaps.
MIXED = [(700_000, 24, 14, 0.02), (500_000, 90, 3, 0.01), (2_000_000, 6, 6, 0.05)]


def _write_mixed(shape: tuple, path: Path) -> None:
    save_csv(mixed_table(*shape), path)


def tables(folder: Path) -> dict[str, Path]:
    files = {f"{rows:,} × 50, standard": table_file(folder, rows) for rows in (500, 10**5, 10**6)}
    for shape in MIXED:
        title = "{:,} rows, {} number and {} category columns, {:.0%} gaps".format(*shape)
        files[title] = generated(folder / f"mixed-{shape[0]}.csv", partial(_write_mixed, shape))
    return files


def measure(folder: Path) -> Rows:
    for title, data in tables(folder).items():
        out, repeats = folder / "job", 5 if data.stat().st_size < 10**6 else 1
        plain = python("benchmarks/plain.py", data, folder / "plain.csv", repeats=repeats)
        ours = preplab("run", recipe_file(folder), data, "--out", out, repeats=repeats)
        script = python(out / "pipeline.py", data, "--out", out / "script", repeats=repeats)
        for other in (folder / "plain.csv", out / "script" / "train.csv"):
            if found := difference(out / "train.csv", other):
                raise AssertionError(f"{other.name}: {found}")
        shutil.rmtree(out)
        yield {
            "Table": title,
            "Plain script": plain,
            "`preplab run`": f"{ours} (**{plain.seconds / ours.seconds:.1f}x**)",
            "Exported script": f"{script} ({plain.seconds / script.seconds:.1f}x)",
        }
