"""Short ways to run a recipe on a small table."""

import contextlib
import io
import itertools
import sys
import tempfile
import types
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from preplab import cli
from preplab.engine.run import Run
from preplab.export.verify import difference
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.report.bundle import Bundle
from preplab.runtime.cache import Cache
from preplab.runtime.errors import PrepError
from preplab.steps.registry import STEPS

ROOT = Path(__file__).resolve().parent.parent
STARTERS = {name: step.starter for name, step in STEPS.items()}
FILL, ONE_HOT, STANDARD = STARTERS["impute"], STARTERS["encode"], STARTERS["scale"]
AWKWARD = [
    "![x](http://127.0.0.1:9/x)",
    "<b>x</b>",
    "*a*",
    '"""',
    "a`b",
    "%{x}",
    "back\\slash",
    "it's",
]
_scratch, _numbers = tempfile.TemporaryDirectory(), itertools.count()


def fresh_path(name="data.csv"):
    folder = Path(_scratch.name) / str(next(_numbers))
    folder.mkdir()
    return folder / name


def save(data, name="data.csv"):
    if isinstance(data, Path):
        return data
    if isinstance(data, pd.DataFrame):
        data = data.to_csv(index=False)
    path = fresh_path(name)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def run(data, **recipe):
    return Run.open(Source(save(data)), Recipe.of(**recipe), Cache(2**28))


def train(data, **recipe):
    return run(data, **recipe).outputs()["train"]


def fitted(found, name):
    """The first estimator of the operation with this name."""
    return next(each for each in found.stage().operations if each.name == name).routes[0].estimator


def transform(found, **columns):
    """New rows through a fitted recipe."""
    return found.fitted_recipe().apply(pd.DataFrame(columns))


def refusal(data, **recipe):
    with pytest.raises(PrepError) as caught:
        run(data, **recipe).outputs()
    return str(caught.value)


def normal(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def lists(table):
    """A table as plain lists, with None for a gap."""
    return table.astype(object).where(table.notna(), None).to_dict("list")


def import_script(found):
    """The exported script as a module, which may not import PrepLab."""
    module = types.ModuleType("pipeline")
    code = Bundle(found).script
    assert "preplab" not in code
    with mock.patch.dict(sys.modules, pipeline=module):
        exec(compile(code, "pipeline.py", "exec"), vars(module))
    return module


def assert_script_agrees(found):
    ours, theirs = fresh_path("ours"), fresh_path("theirs")
    bundle = Bundle(found)
    ours.mkdir()
    for name, write in bundle.data_files.items():
        write(ours / name)
    with (
        mock.patch.object(
            sys, "argv", ["pipeline.py", str(found.source.path), "--out", str(theirs)]
        ),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        exec(compile(bundle.script, "pipeline.py", "exec"), {"__name__": "__main__"})
    assert sorted(path.name for path in theirs.iterdir()) == sorted(bundle.data_files)
    for name in bundle.data_files:
        assert not difference(ours / name, theirs / name)


def command(*words):
    """Run the command line in this process: its status, output and errors."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["preplab", *map(str, words)]),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code
    return status, out.getvalue(), err.getvalue()


def recipe_file(**recipe):
    return save(Recipe.of(**recipe).to_json(), "recipe.json")


def shop(rows=300, seed=0):
    """A table with a bit of everything, whose price depends on area, zone and grade."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "area": random.gamma(4, 20, rows).round(2),
            "age": random.normal(40, 12, rows).round(1),
            "floor": random.normal(0, 1, rows).round(3),
            "zone": random.choice(["north", "south", "east"], rows),
            "grade": random.choice(["Low", "Medium", "High"], rows),
            "sold": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    table["total"] = table["area"] + table["floor"]
    signal = table["area"] * 3 + (table["zone"] == "north") * 80 + (table["grade"] == "High") * 60
    table["price"] = (signal + random.normal(0, 60, rows)).round(2)
    table.loc[random.random(rows) < 0.08, "age"] = np.nan
    table.loc[random.random(rows) < 0.05, "zone"] = None
    return table
