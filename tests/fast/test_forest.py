"""A long table's forest has scikit-learn's own trees, and gives its very scores."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import IsolationForest

from preplab.fast.detectors import fit_detector
from tests.helpers import normal

TABLES = {
    "bells": lambda table: table,
    "ties": lambda table: table.round().assign(x1=7.0),
    "neighbours in single precision": lambda table: 1 + table.round() * 2.0**-23,
    "gaps": lambda table: table.mask(table > 2.5),
    "one value": lambda table: table * 0,
}
SETTINGS = [{}, {"max_features": 2}, {"bootstrap": True}, {"max_samples": 3}, {"max_samples": 0.5}]


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("settings", SETTINGS)
def test_scores_are_scikit_learns(form, settings):
    table = TABLES[form](normal(45_000, 4))
    stock = IsolationForest(n_estimators=12, random_state=1, **settings)
    ours = clone(stock)

    scores = fit_detector(ours, table)

    np.testing.assert_array_equal(scores, stock.fit(table).score_samples(table))
    assert ours.get_params() == stock.get_params() and vars(ours).keys() == vars(stock).keys()
    assert b"preplab" not in pickle.dumps(ours)
