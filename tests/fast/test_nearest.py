"""The quick search for neighbours gives Local Outlier Factor's own scores."""

import numpy as np
import pytest

from preplab.fast.nearest import with_quick_search
from preplab.portable.detecting import DistinctLOF

FORMS = {
    "bells": lambda values: values,
    "ties": lambda values: values.round(),
    "long tails": lambda values: np.exp(3 * values),
    "tight clusters far apart": lambda values: values * 1e-3 + 100 * (values[:, :1] > 0),
    "rows beyond single precision": lambda values: np.r_[values[:-1], values[-1:] * 1e40],
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("columns", "neighbours"), [(6, 1), (20, 20)])
def test_scores_equal_the_stock_search(form, columns, neighbours):
    values = FORMS[form](np.random.default_rng(columns).normal(size=(2500, columns)))
    detector = DistinctLOF(neighbours, "auto", sample=1001).fit(values[:-1])

    quick = with_quick_search(detector)

    assert quick is not detector
    np.testing.assert_allclose(quick.score_samples(values), detector.score_samples(values), 1e-6)
