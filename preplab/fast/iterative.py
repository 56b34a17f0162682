"""IterativeImputer: each regression fitted on a summary, and applied only where there are gaps."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import BayesianRidge

from preplab.fast.moments import stand_in_rows

WORST_CONDITION = 1e8  # Beyond it, the columns' products have lost digits that the rows still have.


class SummarisedRidge(BaseEstimator):
    """Fits the stock regression on a few weighted rows that have the real ones' moments."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rows = np.column_stack([X, y])
        means = rows.mean(axis=0)
        rows -= means
        squares, axes = np.linalg.eigh(rows.T @ rows)
        if squares[0] * WORST_CONDITION <= squares[-1]:
            self.ridge_ = BayesianRidge().fit(X, y)
            return self
        weight = len(rows) / (2 * len(means))
        few = stand_in_rows(squares / weight, axes) + means
        self.ridge_ = BayesianRidge().fit(few[:, :-1], few[:, -1], np.full(len(few), weight))
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.ridge_.coef_ + self.ridge_.intercept_


def as_if_stock(imputer: Any) -> None:
    """Leave in an imputer that was fitted with SummarisedRidge only scikit-learn's own objects."""
    imputer.estimator, imputer._estimator = None, BayesianRidge()
    imputer.imputation_sequence_ = [
        step._replace(estimator=step.estimator.ridge_) for step in imputer.imputation_sequence_
    ]


def fill(imputer: Any, rows: np.ndarray) -> np.ndarray:
    gaps = np.isnan(rows)
    filled = np.ascontiguousarray(np.where(gaps, imputer.initial_imputer_.statistics_, rows))
    holed = [np.flatnonzero(column) for column in gaps.T]
    for column, others, ridge in imputer.imputation_sequence_:
        if len(own := holed[column]):
            filled[own, column] = filled[np.ix_(own, others)] @ ridge.coef_ + ridge.intercept_
    return filled
