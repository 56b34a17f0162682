"""The generated table, the standard job, and timing."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil

from preplab.export.csv_writing import write_csv
from preplab.steps.registry import STEPS

ROOT = Path(__file__).resolve().parent.parent
STARTERS = {name: step.starter for name, step in STEPS.items()}
JOB = {
    "version": 2,
    **STARTERS,
    "select": {"variance": {}},
    "pca": {"variance": 0.95, "standardize": False},
}
Rows = Iterator[dict[str, Any]]


def make_table(rows: int, seed: int = 0) -> pd.DataFrame:
    """40 number columns, of which 10 are collinear and 13 have gaps, and 10 categories."""
    random = np.random.default_rng(seed)
    base = random.normal(size=(rows, 30))
    mixes = base[:, :10] + base[:, 10:20] + random.normal(0, 0.1, (rows, 10))
    values = np.c_[base, mixes] * np.logspace(0, 3, 40) + 100
    table = pd.DataFrame(values.round(4)).add_prefix("n")
    for name in table.columns[1::3]:
        table[name] = table[name].mask(random.random(rows) < 0.05)
    for place in range(10):
        weights = 1 / np.arange(1, place + 4)
        codes = random.choice(len(weights), rows, p=weights / weights.sum())
        codes[random.random(rows) < 0.02 * (place % 3 == 0)] = -1
        table[f"c{place}"] = pd.Categorical.from_codes(
            codes, [f"level{n:02}" for n in range(len(weights))]
        )
    return table


def mixed_table(rows: int, numbers: int, categories: int, gaps: float) -> pd.DataFrame:
    """Skewed amounts, counts and bells that share a few factors, with gaps in every column."""
    random = np.random.default_rng(rows)
    factors = random.normal(size=(rows, 4))
    table = {}
    for place in range(numbers):
        values = factors @ random.normal(size=4) / 2 + random.normal(size=rows)
        forms = np.exp(values / 2 + 5).round(2), (values * 4 + 20).round(), values.round(5)
        table[f"n{place}"] = np.where(random.random(rows) < gaps, np.nan, forms[place % 3])
    for place in range(categories):
        levels = [f"kind {place} {letter}" for letter in "ABCDEFGHIJKL"[: 2 + place * 5 % 11]]
        codes = random.binomial(len(levels) - 1, 0.4, rows)
        codes[random.random(rows) < gaps] = -1
        table[f"c{place}"] = pd.Categorical.from_codes(codes, levels)
    return pd.DataFrame(table)


def generated(path: Path, write: Callable[[Path], object]) -> Path:
    if not path.exists():
        write(path)
    return path


def save_csv(table: pd.DataFrame, path: Path) -> None:
    with path.open("wb") as file:
        write_csv(table, file)


def table_file(folder: Path, rows: int, seed: int = 0) -> Path:
    return generated(
        folder / f"table-{rows}-{seed}.csv", lambda path: save_csv(make_table(rows, seed), path)
    )


def recipe_file(folder: Path, recipe: dict[str, Any] = JOB) -> Path:
    (folder / "recipe.json").write_text(json.dumps(recipe))
    return folder / "recipe.json"


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def python(*words: object, repeats: int = 1) -> Cost:
    """The wall time and peak memory of a whole process, in the median run."""
    costs = sorted((_cost(words) for _ in range(repeats)), key=lambda cost: cost.seconds)
    return costs[repeats // 2]


def _cost(words: tuple[object, ...]) -> Cost:
    start, peak = time.perf_counter(), 0
    command = [sys.executable, *map(str, words)]
    with psutil.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        while True:
            try:
                peak = max(peak, process.memory_info().rss)
                output, errors = process.communicate(timeout=0.02)
                break
            except subprocess.TimeoutExpired:
                continue
    if process.returncode:
        raise RuntimeError(errors)
    return Cost(time.perf_counter() - start, peak / 1e9, output)


def preplab(*words: object, repeats: int = 1) -> Cost:
    return python("-m", "preplab", *words, repeats=repeats)


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The median seconds, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result
