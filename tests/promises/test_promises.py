"""The promises that hold for every table and every recipe."""

import ast
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from preplab.engine import ledger
from preplab.recipe.schema import STARTERS, Recipe
from preplab.report.bundle import Bundle
from preplab.runtime.errors import PrepError
from tests.helpers import ROOT, assert_script_agrees, import_script, run, save, shop
from tests.strategies import jobs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def finished(table, recipe):
    """A refusal is a fair answer to a random recipe. Any other error is not."""
    try:
        found = run(table, **recipe)
        return found, found.outputs()
    except PrepError:
        assume(False)


@given(jobs())
def test_script_gives_the_download_and_the_ledger_adds_up(job):
    table, _, recipe = job
    found, parts = finished(table, recipe)
    assert_script_agrees(found)
    summary = ledger.summary(found, found.stage())
    rows = summary["rows"]
    assert rows["train"] + rows["test"] + sum(out["count"] for out in rows["removed"]) == len(table)
    outputs = {name for column in summary["columns"] for name in column["outputs"]}
    flag = {found.fitted_recipe().flag_name} if found.fitted_recipe().flagger else set()
    assert outputs | flag == set(parts["train"]) and parts["train"].columns.is_unique
    assert all(column["outputs"] or column["dropped"] for column in summary["columns"])


@given(jobs())
def test_changing_test_rows_changes_nothing_fitted(job):
    table, kinds, recipe = job
    recipe["split"] = recipe["split"] or {"method": "random"}
    first, parts = finished(table, recipe)
    held, changed = first.stage().rows.test, table.copy()
    other = {"number": 987.5, "category": "unseen", "date": pd.Timestamp("1999-09-09 09:09")}
    for name, kind in kinds.items():
        changed[name] = changed[name].astype(object)
        changed.loc[held, name] = other[kind]
    changed.loc[held, "y"] *= 100
    second = run(changed, **recipe)
    as_text = dict.fromkeys(parts["train"].select_dtypes("category"), "str")
    pd.testing.assert_frame_equal(
        second.outputs()["train"].astype(as_text), parts["train"].astype(as_text), check_exact=True
    )
    again = second.fitted_recipe().apply(first.table.frame.loc[held])
    pd.testing.assert_frame_equal(again.astype(as_text), parts["test"].astype(as_text))


def test_exported_recipe_gives_the_same_data_again():
    found = run(shop(), target={"column": "price"}, split={}, **STARTERS)
    again = found.with_recipe(Recipe.from_json(Bundle(found).recipe_json))
    pd.testing.assert_frame_equal(again.outputs()["train"], found.outputs()["train"])


def test_the_scripts_own_example_trains_a_model_when_the_target_has_gaps(monkeypatch):
    found = run(shop(), target={"column": "zone"}, **STARTERS)
    script = import_script(found)
    monkeypatch.setitem(sys.modules, "pipeline", script)
    example = [line[4:] for line in script.__doc__.splitlines() if line.startswith("    ")][1:]
    names = {"model": LogisticRegression()}
    exec("\n".join(example).replace('"DATA"', repr(str(found.source.path))), names)
    assert list(names["fitted"].classes_) == ["east", "north", "south"]


def test_pipeline_survives_a_refit_where_other_columns_exist():
    table = shop().assign(rare=np.nan)
    table.loc[0, ["rare", "zone"]] = [1.5, "west"]
    overrides = {"default": {"method": "standard"}, "columns": {"total": {"method": "robust"}}}
    found = run(
        table, target={"column": "price"}, **STARTERS | {"scale": overrides, "outliers": None}
    )
    script = import_script(found)
    rows = script.load(found.source.path)
    model = make_pipeline(script.build_preprocessor(), Ridge())
    with pytest.warns(UserWarning, match="without any observed"):
        assert cross_val_score(model, rows, rows["price"], error_score="raise").mean() > 0.6


@pytest.mark.parametrize(
    "recipe", [{}, {"target": {"column": "zone", "encode": True}, "split": {}, **STARTERS}]
)
def test_script_has_nothing_unused_or_undefined(recipe):
    code = Bundle(run(shop(), **recipe)).script
    lint = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--isolated",
        "--select",
        "F",
        save(code, "pipeline.py"),
    ]
    assert (
        subprocess.run(lint, capture_output=True, text=True).stdout.strip() == "All checks passed!"
    )
    tree = ast.parse(code)
    defined = {
        getattr(node, "name", None) or node.targets[0].id
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign)
    }
    used = {
        node.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    assert defined <= used


def imports_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


@pytest.mark.parametrize(
    ("folder", "banned"),
    [
        ("preplab", {"streamlit", "components", "pages"}),
        ("components", {"pages", "sklearn"}),
        ("pages", {"pandas", "numpy", "sklearn", "plotly"}),
    ],
)
def test_imports_run_one_way(folder, banned):
    assert not {name.split(".")[0] for name in imports_in(folder)} & banned


def test_portable_code_stands_alone():
    outside = {
        name.split(".")[0]
        for name in imports_in("preplab/portable")
        if not name.startswith("preplab.portable")
    }
    assert outside - sys.stdlib_module_names == {"numpy", "pandas", "pyarrow", "sklearn"}
