"""Select: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.outliers_influence import variance_inflation_factor

from preplab.charts import select
from preplab.steps.select import Select
from tests.helpers import (
    ONE_HOT,
    assert_script_agrees,
    fitted,
    normal,
    refusal,
    run,
    train,
)


def test_rounding_noise_is_constant_and_dropping_all_is_explained():
    noise = "a,b\n0.3,1.5\n0.30000000000000004,2.5\n"
    assert list(train(noise, select={"variance": {}})) == ["b"]
    assert "every column" in refusal(noise, select={"variance": {"threshold": 5}})


@pytest.mark.parametrize("seed", range(5))
def test_vif_drops_what_statsmodels_would_in_the_same_order(seed):
    base, random = normal(200, 5, seed).to_numpy(), np.random.default_rng(seed + 9)
    mixes = base @ random.normal(size=(5, 5)) + random.normal(size=(200, 5)) * [
        1e-4,
        0.01,
        0.1,
        0.5,
        1,
    ]
    data = left = pd.DataFrame(np.c_[base, mixes] + 50).add_prefix("x")
    expected = {}
    while (
        max(vifs := [variance_inflation_factor(left.to_numpy(), i) for i in range(left.shape[1])])
        > 5
    ):
        expected[left.columns[np.argmax(vifs)]] = max(vifs)
        left = left.drop(columns=list(expected)[-1])
    dropped = fitted(run(data, select={"vif": {"threshold": 5}}), "vif").dropped_
    assert list(dropped) == list(expected) and dropped == approx(expected, rel=1e-4)


def test_exact_collinearity_is_infinite_drops_the_last_and_is_explained():
    data = normal(60, 3).round(2).set_axis(["floor1", "floor2", "other"], axis=1)
    found = run(data.assign(area=data["floor1"] + data["floor2"]), select={"vif": {}})
    assert fitted(found, "vif").dropped_ == {"area": np.inf}
    assert np.isinf(select.vifs_before(found.step(Select))).to_dict() == {
        "floor1": True,
        "floor2": True,
        "area": True,
        "other": False,
    }
    assert select.explain_vif(found.step(Select), "area") in [
        f"`area` ≈ 1.0·`floor{a}` + 1.0·`floor{b}`, R² = 1.00" for a, b in ("12", "21")
    ]
    assert "floor2" not in train(found.source.path, select={"vif": {}, "protect": ["area"]})


def test_vif_leaves_dummies_and_constants_and_explains_a_wide_table():
    data = normal(30, 2).assign(flat=1.5, c=list("abc") * 10)
    assert train(data, encode=ONE_HOT, select={"vif": {}}).shape[1] == 6
    assert "more rows than columns" in refusal(normal(5, 8), select={"vif": {}})


def test_correlation_filter_and_best_k():
    data = normal(300, 4).assign(x3=lambda d: -d["x0"] + d["x3"] / 50, y=lambda d: d["x1"] ** 2)
    recipe = {"target": {"column": "y"}}
    assert list(train(data, select={"correlation": {}}, **recipe)) == ["x0", "x1", "x2", "y"]
    assert list(train(data, select={"best_k": {"k": 1}, "protect": ["x2"]}, **recipe)) == [
        "x1",
        "x2",
        "y",
    ]


@pytest.mark.parametrize("name", ["variance", "correlation", "vif", "best_k"])
def test_a_gap_that_only_a_test_row_has_passes_through(name):
    table = normal(20, 3).assign(order=range(20))
    table.loc[19, "x0"] = np.nan
    found = run(
        table,
        target={"column": "x2"},
        split={"method": "time", "column": "order"},
        select={name: {}},
    )
    assert found.outputs()["test"]["x0"].isna().tolist() == [False, False, False, True]
    assert_script_agrees(found)
