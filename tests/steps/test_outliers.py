"""Outliers: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler

from preplab.charts import outliers
from preplab.export.fitted import fitted_pipeline
from preplab.steps.outliers import Detector
from tests.helpers import (
    FILL,
    assert_script_agrees,
    lists,
    normal,
    run,
    transform,
)

FOREST = {"method": "isolation_forest"}


def verdict(found):
    return found.recipe.outliers.verdict(found.step(Detector).input)


def flagged(data, **outliers):
    return list(verdict(run(data, outliers=outliers)).flagged)


def test_forest_flags_one_per_cent_as_scikit_learn_does():
    data = normal(1000, 3)
    stock = IsolationForest(contamination=0.01, random_state=42).fit_predict(
        StandardScaler().fit_transform(data)
    )
    assert flagged(data, **FOREST) == list(np.flatnonzero(stock < 0))


def test_auto_is_a_fixed_cut_shown_with_its_count():
    found = run(normal(1000, 3), outliers=FOREST | {"contamination": "auto"})
    rows = len(verdict(found).flagged)
    assert rows > 80 and f"**{rows}**" in outliers.outcome(found.step(Detector))


@pytest.mark.parametrize(
    "settings",
    [
        FOREST | {"contamination": "auto"},
        FOREST,
        {"method": "lof"},
        {"method": "iqr"},
        {"method": "z_score"},
    ],
)
def test_identical_rows_are_never_outliers(settings):
    assert flagged("a,b\n" + "0.1,2.5\n" * 20, **settings) == []


def test_gaps_do_not_make_outliers():
    data = normal(3000, 6).mask(np.random.default_rng(5).random((3000, 6)) < 0.03)
    assert data.loc[flagged(data, contamination=0.03)].isna().any(axis=1).mean() < 0.25


@pytest.mark.parametrize(("offset", "unit"), [(1e10, 1), (0, 1e-10)])
def test_outlier_is_found_at_any_offset_or_scale(offset, unit):
    data = normal(300, 2)
    data.loc[7] = 30
    assert 7 in flagged(data * unit + offset, **FOREST)


def test_one_feature_and_all_features_stay_apart_in_json():
    recipes = [run(normal(50, 4), outliers={"max_features": value}) for value in (1, 1.0)]
    saved = [found.with_recipe(found.recipe.from_json(found.recipe.to_json())) for found in recipes]
    assert [len(verdict(found).scores.detector[-1].estimators_features_[0]) for found in saved] == [
        1,
        4,
    ]


def test_lof_matches_scikit_learn_and_is_not_upset_by_duplicates():
    data = normal(200, 2)
    stock = LocalOutlierFactor().fit(StandardScaler().fit_transform(data)).negative_outlier_factor_
    assert verdict(run(data, outliers={"method": "lof"})).scores.values.tolist() == approx(stock)
    crowded = pd.concat([data, *[data.head(1)] * 100])
    assert verdict(run(crowded, outliers={"method": "lof"})).scores.values.min() > -10


def test_fences_remove_or_clip_and_clipping_reaches_new_rows():
    data = pd.DataFrame(
        {"x": [1.0, 2, 3, 4, 100], "mostly_zero": [0, 0, 0, 0, 9.0]}
    )  # Fences: -1, 7.
    assert flagged(data, method="iqr") == [4] == flagged(data, method="z_score", threshold=1.9)
    found = run(data, outliers={"method": "iqr", "action": "clip"})
    assert lists(found.outputs()["train"]) == {"x": [1, 2, 3, 4, 7], "mostly_zero": [0, 0, 0, 0, 9]}
    assert transform(found, x=[-50.0], mostly_zero=[1.0])["x"].tolist() == [-1]


def test_flag_reaches_new_rows_and_reasons_name_the_column():
    data = normal(200, 3)
    data.loc[5, "x1"] = 40
    found = run(data, outliers={"method": "z_score", "threshold": 5, "action": "flag"})
    assert found.outputs()["train"]["outlier"].sum() == 1
    assert transform(found, x0=[0.0, 0.0], x1=[0.0, 99.0], x2=[0.0, 0.0])["outlier"].tolist() == [
        0,
        1,
    ]
    assert outliers.flagged_rows(found.step(Detector))["Why"][0].startswith("x1 is 40 (+13.")


def test_a_row_put_back_stays_in_this_file_only():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 100]})
    step = {"method": "iqr", "put_back": {"digest": run(data).source.digest, "rows": [5]}}
    assert flagged(data, **step) == [] and flagged(data * 2, **step) == [4]
    assert_script_agrees(run(data, outliers=step))


def test_a_class_that_is_wiped_out_is_named():
    data = normal(300, 2).assign(kind=["rare"] * 3 + ["usual"] * 297)
    data.loc[:2, "x0"] = 50
    found = run(data, target={"column": "kind"}, outliers={"method": "z_score", "threshold": 5})
    assert outliers.hard_hit_classes(found.step(Detector)).to_dict() == {"rare": 1}


@pytest.mark.parametrize("method", ["isolation_forest", "lof", "iqr"])
@pytest.mark.parametrize("drop_rows", [False, True])
def test_the_flag_is_part_of_the_pipeline_and_rows_put_back_lose_it(method, drop_rows):
    data = normal(120, 2).mask(normal(120, 2, 1) > 2)
    data.loc[[5, 6]] = [[40, 0], [0, -50]]
    put_back = {"digest": run(data).source.digest, "rows": [6]}
    step = {"method": method, "action": "flag", "put_back": put_back}
    step |= {"factor": 5} if method == "iqr" else {}
    found = run(data, outliers=step, impute=FILL | {"drop_rows": drop_rows}, pca={})
    assert list(found.outputs()["train"].query("outlier == 1").index) == [6]
    new = fitted_pipeline(found).transform(data.loc[[5, 6, 7]])
    assert list(new) == ["outlier", "PC1", "PC2"] and new["outlier"].tolist() == [1, 1, 0]
    assert_script_agrees(found)
