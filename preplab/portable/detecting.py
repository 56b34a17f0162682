"""Outlier detectors. As in scikit-learn, a lower score is more unusual."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import LocalOutlierFactor
from sklearn.utils.validation import check_is_fitted, validate_data

from preplab.portable.frames import FrameTransformer, sample_rows


class Fences(FrameTransformer):
    """Limits for each column, `factor` spreads beyond its quartiles ("iqr") or mean ("z_score").

    `transform` clips to the limits. A column with no spread has none.
    """

    def __init__(self, rule: str = "iqr", factor: float = 1.5) -> None:
        self.rule = rule
        self.factor = factor

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        if self.rule == "iqr":
            self.low_, self.high_ = table.quantile([0.25, 0.75]).to_numpy()
            spread = self.high_ - self.low_
        else:
            self.low_ = self.high_ = table.mean().to_numpy()
            spread = table.std(ddof=0).to_numpy()
        self.spread_ = np.where(spread > 1e-13 * np.abs(self.high_), spread, np.inf)

    def limits(self) -> tuple[np.ndarray, np.ndarray]:
        reach = self.factor * self.spread_
        return np.fmax(self.low_ - reach, -np.inf), np.fmin(self.high_ + reach, np.inf)

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(table.to_numpy().clip(*self.limits()), table.index, table.columns)

    def score_samples(self, X: Any) -> np.ndarray:
        """Minus the most spreads by which any of a row's values lies out."""
        check_is_fitted(self)
        values = self._as_table(X, reset=False).to_numpy()
        beyond = np.maximum(self.low_ - values, values - self.high_) / self.spread_
        return -np.nanmax(beyond, axis=1, initial=0)


class DistinctLOF(BaseEstimator):
    """Local Outlier Factor among distinct rows, since duplicates have infinite density.

    It learns from a seeded sample of at most `sample` rows, and scores any row against those.
    """

    def __init__(self, n_neighbors: int = 20, sample: int = 10_000, random_state: int = 0) -> None:
        self.n_neighbors = n_neighbors
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table = pd.DataFrame(validate_data(self, X, dtype="float64"))
        rows = sample_rows(table, self.sample, self.random_state).drop_duplicates()
        self.lof_, self.known_ = None, pd.Series(dtype="float64")
        if len(rows) > 1:
            neighbors = min(self.n_neighbors, len(rows) - 1)
            self.lof_ = LocalOutlierFactor(neighbors, novelty=True).fit(rows.to_numpy())
            hashes = pd.util.hash_pandas_object(rows, index=False)
            self.known_ = pd.Series(self.lof_.negative_outlier_factor_, hashes)
        return self

    def score_samples(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = validate_data(self, X, dtype="float64", reset=False)
        # A row that was learned from must not count as its own neighbour.
        hashes = pd.util.hash_pandas_object(pd.DataFrame(values), index=False)
        scores = self.known_.reindex(hashes).to_numpy(copy=True)
        if (new := np.isnan(scores)).any():
            scores[new] = self.lof_.score_samples(values[new]) if self.lof_ else -1.0
        return scores


def cut_at_share(scores: np.ndarray, share: float) -> float:
    """The score below which this share of the training rows lies."""
    return float(np.percentile(scores, 100 * share))


def cut_at_score(scores: np.ndarray, score: float) -> float:
    """A fixed cut, which flags nothing when all rows score alike."""
    return min(score, float(scores.max()))
