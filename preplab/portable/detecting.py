"""Outlier detectors. As in scikit-learn, a lower score is more unusual, and an outlier is -1."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, OutlierMixin, TransformerMixin, clone
from sklearn.neighbors import LocalOutlierFactor
from sklearn.utils.validation import validate_data

from preplab.portable.sampling import sample_rows


class Fences(OneToOneFeatureMixin, TransformerMixin, OutlierMixin, BaseEstimator):
    """Limits for each column: `factor` spreads beyond its quartiles, range or mean."""

    def __init__(self, rule: str = "iqr", factor: float = 1.5) -> None:
        self.rule = rule
        self.factor = factor

    def fit(self, X: Any, y: Any = None) -> Self:
        values = validate_data(self, X, ensure_all_finite="allow-nan")
        if self.rule != "z_score":
            ends = [0.25, 0.75] if self.rule == "iqr" else [0, 1]
            self.low_, self.high_ = np.nanquantile(values, ends, axis=0)
            spread = self.high_ - self.low_
        else:
            self.low_ = self.high_ = np.nanmean(values, axis=0)
            spread = np.nanstd(values, axis=0)
        self.spread_ = np.where(spread > 1e-13 * abs(self.high_), spread, np.inf)  # Flat: no limit.
        return self

    def transform(self, X: Any) -> np.ndarray:
        reach = self.factor * self.spread_
        low, high = np.fmax(self.low_ - reach, -np.inf), np.fmin(self.high_ + reach, np.inf)
        return np.asarray(X).clip(low, high)

    def score_samples(self, X: Any) -> np.ndarray:
        beyond = np.maximum(self.low_ - np.asarray(X), np.asarray(X) - self.high_) / self.spread_
        return -np.nanmax(beyond, axis=1, initial=0)

    def predict(self, X: Any) -> np.ndarray:
        return np.where(self.score_samples(X) < -self.factor, -1, 1)


class DistinctLOF(OutlierMixin, BaseEstimator):
    """Local Outlier Factor against a sample of distinct rows, since copies are infinitely dense."""

    def __init__(
        self,
        n_neighbors: int = 20,
        contamination: Any = 0.01,
        sample: int = 10_000,
        random_state: int = 0,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.contamination = contamination
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        table = pd.DataFrame(validate_data(self, X, dtype=float))
        rows = sample_rows(table, self.sample, self.random_state).drop_duplicates()
        rows = rows if len(rows) > 1 else pd.concat([rows, rows + 1])  # LOF needs a neighbour.
        neighbors = min(self.n_neighbors, len(rows) - 1)
        self.lof_ = LocalOutlierFactor(neighbors, novelty=True).fit(rows.to_numpy())
        hashes = pd.util.hash_pandas_object(rows, index=False)
        self.known_ = pd.Series(self.lof_.negative_outlier_factor_, hashes)
        self.offset_ = -1.5
        if self.contamination != "auto":
            self.offset_ = np.percentile(self.score_samples(X), 100 * self.contamination)
        return self

    def score_samples(self, X: Any) -> np.ndarray:
        values = validate_data(self, X, dtype=float, reset=False)
        # A row that was learned from must not count as its own neighbour.
        hashes = pd.util.hash_pandas_object(pd.DataFrame(values), index=False)
        scores = self.known_.reindex(hashes).to_numpy(copy=True)
        if (new := np.isnan(scores)).any():
            scores[new] = self.lof_.score_samples(values[new])
        return scores

    def predict(self, X: Any) -> np.ndarray:
        return np.where(self.score_samples(X) < self.offset_, -1, 1)


class OutlierFlag(TransformerMixin, BaseEstimator):
    """One column that is 1 in the rows that a detector calls outliers."""

    def __init__(self, detector: Any, name: str = "outlier") -> None:
        self.detector = detector
        self.name = name

    def fit(self, X: Any, y: Any = None) -> Self:
        self.detector_ = clone(self.detector).fit(X)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return (self.detector_.predict(X) == -1).astype("uint8").reshape(-1, 1)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([self.name], dtype=object)


def put_back(path: Path | str, digest: str, rows: Sequence[int]) -> list[int]:
    """The index of the rows that were put back by hand, which mean nothing in another file."""
    is_same_file = hashlib.sha256(Path(path).read_bytes()).hexdigest() == digest
    return [row - 1 for row in rows] if is_same_file else []
