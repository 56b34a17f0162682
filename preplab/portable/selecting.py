"""Column selectors. Each keeps its evidence for dropping a column in `dropped_`."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, mutual_info_classif, mutual_info_regression
from sklearn.utils.validation import validate_data

from preplab.portable.sampling import sample_rows


class CorrelationSelector(SelectorMixin, BaseEstimator):
    """Of two columns that correlate above `threshold`, drops the later one."""

    def __init__(self, threshold: float = 0.95, protect: Sequence[str] = ()) -> None:
        self.threshold = threshold
        self.protect = protect

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        values = validate_data(self, X, dtype=float)
        varies = np.ptp(values, axis=0) > 1e-14 * abs(values).max(axis=0)
        return self.choose(np.atleast_2d(np.corrcoef(values.T[varies])), X.columns[varies])

    def choose(self, correlation: np.ndarray, names: pd.Index) -> Self:
        kept, self.dropped_ = names.isin(self.protect), {}
        for column in np.flatnonzero(~kept):
            strength = abs(correlation[column]).round(12) * kept
            twin = strength.argmax()
            kept[column] = strength[twin] <= self.threshold
            if not kept[column]:
                self.dropped_[names[column]] = (names[twin], correlation[column, twin])
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[self.get_feature_names_out()]  # The inherited one refuses gaps in new rows.

    def _get_support_mask(self) -> np.ndarray:
        return ~np.isin(self.feature_names_in_, list(self.dropped_))


class VIFSelector(SelectorMixin, BaseEstimator):
    """Drops the column with the highest variance inflation factor, until none is too high."""

    def __init__(self, threshold: float = 10.0, protect: Sequence[str] = ()) -> None:
        self.threshold = threshold
        self.protect = protect

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        varies = np.ptp(validate_data(self, X), axis=0) > 1e-14 * X.abs().max()  # Beyond rounding.
        left, self.dropped_ = X.loc[:, varies].corr(), {}
        while len(left.index.difference(self.protect)):
            strengths, axes = np.linalg.eigh(left)
            vif = pd.Series(axes**2 @ (1 / strengths.clip(1e-12)), left.index)
            vif[(abs(axes[:, strengths < 1e-12]) > 1e-6).any(axis=1)] = np.inf  # An exact mix.
            vif = vif[~vif.index.isin(self.protect)]
            if vif.max() <= self.threshold * (1 + 1e-9):
                break
            worst = vif.index[vif >= vif.max() * (1 - 1e-7)][-1]  # Of a tie, the last goes.
            left, self.dropped_[worst] = left.drop(index=worst, columns=worst), vif[worst]
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[self.get_feature_names_out()]  # The inherited one refuses gaps in new rows.

    def _get_support_mask(self) -> np.ndarray:
        return ~np.isin(self.feature_names_in_, list(self.dropped_))


class BestKSelector(SelectorMixin, BaseEstimator):
    """Keeps the `k` columns that share most information with the target, in `sample` rows."""

    def __init__(
        self,
        k: int = 10,
        task: str = "regression",
        protect: Sequence[str] = (),
        sample: int = 5000,
        random_state: int = 0,
    ) -> None:
        self.k = k
        self.task = task
        self.protect = protect
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        validate_data(self, X, skip_check_array=True)
        rows = sample_rows(X.reset_index(drop=True), self.sample, self.random_state)
        score, target = mutual_info_regression, np.asarray(y)[rows.index]
        if self.task == "classification":
            score, target = mutual_info_classif, pd.factorize(target)[0]
        # Single precision, so that the last digit of a value cannot reorder its neighbours.
        values = (rows - rows.min()).to_numpy(dtype="float32").astype(float)
        dummies = (rows.dtypes == "uint8").to_numpy()
        scores = score(values, target, discrete_features=dummies, random_state=self.random_state)
        self.scores_ = pd.Series(scores.round(10), X.columns).sort_values(
            ascending=False, kind="stable"
        )
        self.dropped_ = self.scores_[self.k :].drop(list(self.protect), errors="ignore").to_dict()
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X[self.get_feature_names_out()]  # The inherited one refuses gaps in new rows.

    def _get_support_mask(self) -> np.ndarray:
        return ~np.isin(self.feature_names_in_, list(self.dropped_))
