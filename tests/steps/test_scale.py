"""Scale: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from preplab.runtime.parallel import in_threads
from tests.helpers import (
    FILL,
    STANDARD,
    normal,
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
    pipeline = found.fitted_recipe().pipeline
    assert [list(out) for out in in_threads(pipeline.transform, [found.table.frame] * 2, "")] == [
        ["x0", "x1"]
    ] * 2
