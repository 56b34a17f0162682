"""Seconds from Cancel until the work has ended, on 1,000,000 rows: the worst of three moments."""

import time
from collections.abc import Callable
from concurrent.futures import wait
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.common import STARTERS, Rows, table_file
from benchmarks.shapes import shape_files
from preplab.advice.evaluate import evaluate
from preplab.advice.search import search
from preplab.engine.run import Run
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.report.bundle import Bundle
from preplab.runtime import jobs
from preplab.runtime.cache import Cache

MOMENTS = (0.4, 1.1, 2.5)
READY: dict[str, Any] = {name: STARTERS[name] for name in ("impute", "encode", "scale")}


def _seconds_to_stop(work: Callable[[], object], moment: float) -> float:
    slot = jobs.Slot("user", "project", "benchmark")
    job = jobs.start(slot, "key", work)
    wait([job.future], moment)
    start = time.perf_counter()
    jobs.forget(slot)
    wait([job.future])
    return time.perf_counter() - start


def measure(folder: Path) -> Rows:
    source = Source(table_file(folder, 1_000_000))
    book = Source(shape_files(folder)["book.xlsx"])
    table = Run.open(source, Recipe.of(), Cache(1)).table
    cases: dict[str, tuple[dict[str, Any], Callable[[Run], object]]] = {
        "Reading the file": ({}, lambda run: Run.open(source, run.recipe, Cache(1))),
        "Reading a workbook of 100,000 rows": (
            {},
            lambda run: Run.open(book, run.recipe, Cache(1)),
        ),
        "A forest of 2,000 trees": ({"outliers": {"n_estimators": 2000}}, Run.stage),
        "LOF": ({"outliers": {"method": "lof", "sample": 10_000}}, Run.stage),
        "KNN": ({"impute": {"numbers": {"method": "knn"}}}, Run.stage),
        "Iterative": ({"impute": {"numbers": {"method": "iterative"}}}, Run.stage),
        "TF-IDF": ({"encode": {"default": {"method": "tfidf"}}}, Run.stage),
        "Best k": (READY | {"select": {"best_k": {}}}, Run.stage),
        "Quantile": ({"scale": {"default": {"method": "quantile"}}}, Run.stage),
        "Evaluate": (READY, evaluate),
        "The search, with boosting": (READY, partial(search, model="boosting")),
        "The zip": ({}, lambda run: Bundle(run).write_zip(folder / "stopped.zip")),
    }
    for title, (steps, work) in cases.items():
        recipe = Recipe.of(target={"column": "n0"}, **steps)
        seconds = max(
            _seconds_to_stop(partial(work, Run(source, table, recipe, Cache(2**32))), moment)
            for moment in MOMENTS
        )
        yield {"Work": title, "Stops within": f"{seconds:.2f} s"}
