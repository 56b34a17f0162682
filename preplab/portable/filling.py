"""What the Impute step needs beyond scikit-learn's imputers."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

from preplab.portable.sampling import sample_rows


def gap_flags(table: pd.DataFrame) -> pd.DataFrame:
    """1 where a value is missing, since a gap can itself be telling."""
    return table.isna().astype("uint8")


def gap_flag_names(step: Any, names: Sequence[str]) -> list[str]:
    return [f"{name}_was_missing" for name in names]


class MedianDate(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fills the gaps in dates with the middle training date."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        validate_data(self, X, skip_check_array=True)
        self.statistics_ = X.quantile(0.5, interpolation="lower")
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return X.fillna(self.statistics_)


class ModelFill(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Predicts the gaps in `columns` (default: all) from every column, standardised.

    Otherwise large units would rule. It learns from at most `sample` rows.
    """

    def __init__(
        self,
        imputer: Any,
        columns: Sequence[str] | None = None,
        sample: int = 5000,
        random_state: int = 0,
    ) -> None:
        self.imputer = imputer
        self.columns = columns
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        validate_data(self, X, skip_check_array=True)
        rows = sample_rows(X, self.sample, self.random_state).dropna(axis=1, how="all")
        self.read_, self.means_ = list(rows), X.mean().fillna(0)
        self.scaler_ = StandardScaler().fit(X[self.read_])
        self.imputer_ = clone(self.imputer).fit(self.scaler_.transform(rows))
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        own = X.columns.intersection(self.columns or X.columns)
        rows = X.reset_index(drop=True)
        holed = rows.loc[rows[own].isna().any(axis=1), self.read_]
        if len(holed):
            scaled = self.imputer_.transform(self.scaler_.transform(holed))
            guesses = pd.DataFrame(self.scaler_.inverse_transform(scaled), holed.index, self.read_)
            rows = rows.fillna(guesses.filter(own)).fillna(self.means_[own])
        return rows.set_axis(X.index)


class SteadyKNNImputer(KNNImputer):
    """Of equally near rows it takes the earlier ones, where rounding would otherwise choose."""

    def _calc_impute(self, distances: np.ndarray, *others: Any) -> np.ndarray:
        nearness = np.round(distances**2 / self.n_features_in_ * 1e9)
        return super()._calc_impute(nearness + np.linspace(0, 0.5, distances.shape[1]), *others)
