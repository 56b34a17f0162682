"""Other shapes: each command as a whole process, then the slowest methods when fitted alone."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import (
    STARTERS,
    Rows,
    generated,
    make_table,
    preplab,
    recipe_file,
    save_csv,
    table_file,
    timed,
)
from preplab.engine.run import Run
from preplab.export.tables import write_table
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import Cache
from preplab.runtime.errors import PrepError
from preplab.steps.base import Method
from preplab.steps.category_encoders import Encoder
from preplab.steps.impute import Imputer
from preplab.steps.outliers import Detector
from preplab.steps.scale import Scaler
from preplab.steps.select import FILTERS


def _wide(path: Path) -> None:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(5000, 2000)).round(4)).add_prefix("n")
    save_csv(table.mask(random.random(table.shape) < 0.01), path)


def _text(path: Path) -> None:
    random = np.random.default_rng(0)
    levels = {f"c{n}": random.zipf(1.3, 200_000) % (10 * 2 ** (n % 10)) for n in range(20)}
    save_csv(
        ("level " + pd.DataFrame(levels).astype("str")).assign(n0=random.normal(size=200_000)), path
    )


SHAPES: dict[str, tuple[str, Callable[[Path], object]]] = {
    "500 × 50": ("small.csv", lambda path: save_csv(make_table(500), path)),
    "5,000 × 2,000": ("wide.csv", _wide),
    "200,000 × 21, text with up to 5,000 levels": ("text.csv", _text),
    "200,000 × 50, European CSV": (
        "european.csv",
        lambda path: make_table(200_000).to_csv(path, sep=";", decimal=",", index=False),
    ),
    "100,000 × 50, workbook": (
        "book.xlsx",
        lambda path: write_table(make_table(100_000), path, "xlsx"),
    ),
}


def method_times(data: Path) -> dict[str, float]:
    """Each method with its defaults, after whichever steps it needs."""

    def each(family: type[Method]) -> list[dict]:
        return [{"method": kind.model_fields["method"].default} for kind in family.__subclasses__()]

    ready = {"impute": STARTERS["impute"], "encode": STARTERS["encode"]}
    trials = [("outliers", m["method"], {"outliers": m}) for m in each(Detector)]
    trials += [
        ("impute", m["method"], {"impute": {"numbers": m}})
        for m in each(Imputer)
        if m["method"] != "own_level"
    ]
    trials += [("encode", m["method"], ready | {"encode": {"default": m}}) for m in each(Encoder)]
    trials += [("select", name, ready | {"select": {name: {}}}) for name in FILTERS]
    trials += [("scale", m["method"], ready | {"scale": {"default": m}}) for m in each(Scaler)]
    trials += [("pca", "pca", ready | {"pca": {}})]
    run, times = Run.open(Source(data), Recipe.of(), Cache(3 * 2**30)), {}
    for step, name, settings in trials:
        trial = run.with_recipe(Recipe.of(target={"column": "n0"}, **settings))
        trial.before(step)
        try:
            times[name] = timed(partial(trial.stage, step))[0]
        except PrepError:
            times[f"{name} (refused)"] = 0
    return times


def measure(folder: Path) -> Rows:
    files = {title: generated(folder / name, write) for title, (name, write) in SHAPES.items()}
    for title, data in (files | {"1,000,000 × 50": table_file(folder, 1_000_000)}).items():
        costs = {
            "inspect": preplab("inspect", data),
            "suggest": preplab("suggest", data, "--target", "n0"),
        }
        recipe = recipe_file(folder, json.loads(costs["suggest"].output))
        costs["run"] = preplab("run", recipe, data, "--out", folder / "shape")
        costs["apply"] = preplab(
            "apply", recipe, data, "--fit", data, "--out", folder / "shape.csv"
        )
        times = method_times(data)
        slowest = sorted(times, key=times.__getitem__, reverse=True)[:6]
        yield {
            "Table": title,
            **{f"`{name}`": f"{cost.seconds:.1f} s" for name, cost in costs.items()},
            "Slowest methods": ", ".join(f"{name} {times[name]:.1f} s" for name in slowest),
        }
