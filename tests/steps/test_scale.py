"""Scale: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

from preplab.export.fitted import fitted_pipeline
from preplab.runtime.parallel import in_threads
from tests.helpers import (
    FILL,
    STANDARD,
    assert_script_agrees,
    normal,
    refusal,
    run,
    train,
    transform,
)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"method": "standard"}, np.array([-3, -1, 4]) / np.sqrt(26 / 3)),
        ({"method": "min_max", "range": [0, 7]}, [0, 2, 7]),
        ({"method": "max_abs"}, [-0.4, 0, 1]),
        ({"method": "robust"}, [-2 / 3.5, 0, 5 / 3.5]),
        ({"method": "quantile"}, [0, 0.5, 1]),
        ({"method": "log"}, [-np.log(3), 0, np.log(6)]),
    ],
)
def test_scalers_by_hand(settings, expected):
    assert train("x\n-2\n0\n5\n", scale={"default": settings})["x"].tolist() == approx(expected)


def test_power_neither_collapses_far_from_zero_nor_explodes_beyond_the_range():
    data = pd.DataFrame(
        {"far": 1e4 + np.exp(normal(400, 1)["x0"]) / 10, "rare": [0.0] * 397 + [1, 2, 9]}
    )
    found = run(data, scale={"default": {"method": "power"}})
    assert found.outputs()["train"].std(ddof=0).tolist() == approx([1, 1])
    assert transform(found, far=[-1e9, 1e9], rare=[-500.0, 500.0]).abs().max(axis=None) < 20


def test_names_survive_in_another_thread():
    found = run(normal(10, 2), impute=FILL, scale=STANDARD)
    pipeline = fitted_pipeline(found)
    assert [list(out) for out in in_threads(pipeline.transform, [found.table.frame] * 2, "")] == [
        ["x0", "x1"]
    ] * 2


@pytest.mark.parametrize("spread", [0.5, 12])
def test_quantile_bell_keeps_tiny_values_apart(spread):
    data = pd.DataFrame({"molar": np.random.default_rng(0).lognormal(-19, spread, 200)})
    found = run(data, scale={"default": {"method": "quantile", "output": "normal"}})
    ranks = (data["molar"].rank() - 1) / 199
    assert found.outputs()["train"]["molar"].tolist() == approx(
        norm.ppf(ranks.clip(1e-7, 1 - 1e-7))
    )
    assert_script_agrees(found)


@pytest.mark.parametrize("degree", [1, 3])
def test_splines_sum_to_one_at_a_ceiling(degree):
    data = normal(300, 2).assign(x0=lambda table: table["x0"].clip(upper=0))
    spline = {"method": "spline", "knots": "quantile", "degree": degree}
    found = run(data, scale={"default": spline})
    new = transform(found, x0=[-1e-4, 0.0, 5.0], x1=[0.0] * 3).filter(like="x0_")
    assert new.sum(axis=1).tolist() == approx([1, 1, 1])
    assert new.iloc[0].tolist() == approx(new.iloc[1].tolist(), abs=0.01)
    assert_script_agrees(found)


@pytest.mark.parametrize("size", [1e160, 1e308, 1e-170])
@pytest.mark.parametrize(
    "step",
    [
        {"scale": STANDARD},
        {"pca": {}},
        {"outliers": {}},
        {"select": {"vif": {}}},
        {"impute": {"numbers": {"method": "knn"}}},
    ],
)
def test_numbers_that_cannot_be_squared_are_refused_by_name(step, size):
    data = normal(20, 2).assign(mass=lambda table: table["x0"] / table["x0"].abs().max() * size)
    assert "`mass` reaches" in refusal(data, **step)
    assert train(data, scale={"default": {"method": "quantile"}})["mass"].nunique() == 20


@pytest.mark.parametrize("method", ["min_max", "max_abs", "robust", "power"])
def test_a_scaler_that_would_leave_tiny_numbers_alone_refuses_them(method):
    assert "`x0` reaches" in refusal(normal(20, 1) * 1e-19, scale={"default": {"method": method}})


def test_plain_log_and_a_new_value_that_has_none():
    found = run("rate\n0.08\n0.02\n0.5\n", scale={"default": {"method": "plain_log"}})
    np.testing.assert_allclose(found.outputs()["train"]["rate"], np.log([0.08, 0.02, 0.5]))
    np.testing.assert_allclose(transform(found, rate=[0.0, 0.01])["rate"], np.log([0.02, 0.01]))
    assert "above 0" in refusal("a\n0\n1.5\n", scale={"default": {"method": "plain_log"}})


def test_bins_hold_equally_many_rows():
    table = np.exp(normal(200, 1))
    result = train(table, scale={"default": {"method": "bins", "n_bins": 4}})
    assert result["x0"].tolist() == pd.qcut(table["x0"], 4, labels=False).tolist()


def test_new_values_can_be_limited_to_the_training_range():
    found = run("a\n1.5\n2.5\n", scale={"default": {"method": "standard"}, "clip": True})
    assert transform(found, a=[-90.0, 2.25, 1e9])["a"].tolist() == [-1, 0.5, 1]
