"""PCA: against oracles, and the traps that the stock calls set."""

import pandas as pd
import pytest
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from tests.helpers import (
    ONE_HOT,
    normal,
    refusal,
    train,
)


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_matches_scikit_learn(whiten):
    data = normal(100, 5) @ normal(5, 5, 1).to_numpy()
    stock = PCA(0.9, whiten=whiten, svd_solver="full").fit_transform(
        StandardScaler().fit_transform(data)
    )
    assert train(
        data.add_prefix("x"), pca={"variance": 0.9, "whiten": whiten}
    ).to_numpy() == approx(stock)


def test_pca_standardises_measures_only_and_passes_columns_through():
    data = normal(200, 2).assign(c=["rare"] + ["usual"] * 199, age=1.5)
    result = train(data, encode=ONE_HOT, pca={"variance": 0.95, "passthrough": ["age"]})
    assert list(result) == ["PC1", "PC2", "age"] and (result["age"] == 1.5).all()


def test_pca_clamps_and_keeps_precision_far_from_zero_and_across_units():
    assert train(normal(30, 3), pca={"components": 9}).shape[1] == 3
    assert train(normal(5, 30), pca={"variance": 1}).shape[1] == 4
    for spreads, offset in (([3, 2, 1], 1e9), ([1e9, 1, 0.01], 0)):
        scores = train(
            normal(3000, 3) * spreads + offset, pca={"variance": 1, "standardize": False}
        )
        assert scores.std().tolist() == approx(spreads, rel=0.05)


def test_tied_components_do_not_depend_on_rounding():
    design = pd.DataFrame(
        [(a, b, c) for a in (0.1, 0.7) for b in (0.2, 0.9) for c in (0.3, 1.1)] * 3
    ).add_prefix("x")
    nudged = design * (1 + normal(24, 3).to_numpy() * 1e-15)
    assert train(design, pca={"components": 2}).to_numpy() == approx(
        train(nudged, pca={"components": 2}).to_numpy()
    )


def test_gaps_that_reach_pca_are_named_in_training_and_in_test_rows():
    data = normal(20, 2).assign(day=range(20))
    for row, remedy in ((0, "Impute page"), (19, "test or new rows")):
        holed = data.assign(x1=data["x1"].mask(data.index == row))
        message = refusal(holed, split={"method": "time", "column": "day"}, pca={})
        assert "`x1` has 1 gap" in message and remedy in message
