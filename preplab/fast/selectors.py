"""Selectors: fitted on summaries, and applied with no copy of the columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import VarianceThreshold
from sklearn.utils.validation import validate_data

from preplab.fast.moments import correlations
from preplab.fast.path import ANY, FastPath
from preplab.portable.selecting import CorrelationSelector
from preplab.runtime.parallel import in_threads


class Selecting(FastPath):
    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        return table[list(estimator.get_feature_names_out())]


def variance_of(column: pd.Series) -> float:
    """Exactly 0 for a constant, whose mean may be off by rounding."""
    values = column.to_numpy()
    known = values[~np.isnan(values)] if column.hasnans else values
    return np.nan if not len(known) else float(known.var()) if np.ptp(known) else 0.0


class ByVariance(Selecting):
    handles = {VarianceThreshold: {"threshold": ANY}}

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        def measure(name: str) -> float:
            variance, values = variance_of(column := table[name]), column.to_numpy()
            if estimator.threshold:
                return variance
            return min(variance, float(np.fmax.reduce(values)) - float(np.fmin.reduce(values)))

        variances = np.array(in_threads(measure, list(table), "Measuring columns"))
        # With gaps, rounding decides whether the stock call finds a constant. With nothing left, it
        # has an error to raise.
        holed_constant = any(table[name].hasnans for name in table.columns[variances == 0])
        if holed_constant or not (variances > estimator.threshold).any():
            estimator.fit(table)
            return
        validate_data(estimator, table, skip_check_array=True)
        estimator.variances_ = variances


class ByCorrelation(Selecting):
    handles = {CorrelationSelector: {"threshold": ANY, "protect": ANY}}

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        matrix = correlations(validate_data(estimator, table, skip_check_array=True))
        estimator.choose(matrix.to_numpy(), matrix.columns)


PATHS = [ByVariance(), ByCorrelation()]
