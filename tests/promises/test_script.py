"""The script gives the download, and reads as people write it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from preplab.engine import ledger
from preplab.export.fitted import fitted_pipeline
from preplab.export.script import step_code
from preplab.recipe.schema import Recipe
from preplab.report.bundle import Bundle
from tests.helpers import STARTERS, assert_script_agrees, import_script, run, shop
from tests.refusals import finished
from tests.strategies import jobs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")


@given(jobs())
def test_script_and_fitted_pipeline_give_the_download_and_the_ledger_adds_up(job):
    table, _, recipe = job
    found, parts = finished(table, recipe)
    assert_script_agrees(found)

    rows = import_script(found).load(found.source.path)
    ours = found.fitted_recipe().features(found.table.frame.loc[found.stage().rows.train])
    theirs = fitted_pipeline(found).transform(rows.loc[ours.index])
    as_text = dict.fromkeys(ours.select_dtypes("category"), "str")
    pd.testing.assert_frame_equal(
        theirs.astype(as_text), ours.astype(as_text), check_dtype=False, atol=1e-6
    )

    for name, _ in found.recipe.active_steps():
        exec(step_code(found, name), {})

    summary = ledger.summary(found, found.stage())
    rows = summary["rows"]
    assert rows["train"] + rows["test"] + sum(out["count"] for out in rows["removed"]) == len(table)
    outputs = {name for column in summary["columns"] for name in column["outputs"]}
    assert outputs | {*found.stage().beside} == set(parts["train"])
    assert parts["train"].columns.is_unique
    assert all(column["outputs"] or column["dropped"] for column in summary["columns"])


def test_exported_recipe_gives_the_same_data_again():
    found = run(shop(), target={"column": "price"}, split={}, **STARTERS)
    again = found.with_recipe(Recipe.from_json(Bundle(found).recipe_json))
    pd.testing.assert_frame_equal(again.outputs()["train"], found.outputs()["train"])


def test_pipeline_survives_a_refit_where_other_columns_exist():
    table = shop().assign(rare=np.nan)
    table.loc[0, ["rare", "zone"]] = [1.5, "west"]
    overrides = {"default": {"method": "standard"}, "columns": {"total": {"method": "robust"}}}
    steps = STARTERS | {"scale": overrides, "outliers": None}
    found = run(table, target={"column": "price"}, **steps)
    script = import_script(found)
    rows = script.load(found.source.path)
    model = make_pipeline(script.build_preprocessor(), Ridge())
    with pytest.warns(UserWarning, match="without any observed"):
        assert cross_val_score(model, rows, rows["price"], error_score="raise").mean() > 0.6
