"""Encoders that scikit-learn lacks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin, clone
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import validate_data

from preplab.portable.sampling import sample_rows


class FrequencyEncoder(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Replaces each level with its share of the training rows. An unseen level gets 0."""

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        levels = validate_data(self, X, skip_check_array=True).astype(object)
        self.shares_ = {name: levels[name].value_counts(True, dropna=False) for name in levels}
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        levels = X.astype(object)
        return np.transpose([self.shares_[name].reindex(levels[name], fill_value=0) for name in X])


def date_parts(table: pd.DataFrame, parts: Sequence[str]) -> pd.DataFrame:
    """Each date's parts, such as its year and month, as numbers."""
    columns = {}
    for name, dates in table.items():
        for part in parts:
            columns[f"{name}_{part}"] = getattr(dates.dt, part.replace("weekday", "day_of_week"))
    return pd.DataFrame(columns, dtype=float)


def cyclic_date_parts(table: pd.DataFrame, parts: Sequence[str]) -> pd.DataFrame:
    """A sine and a cosine for each part that wraps round, so that December is next to January."""
    periods = {"month": 12, "day": 31, "weekday": 7, "hour": 24, "minute": 60}
    columns = {}
    for name, values in date_parts(table, parts).items():
        if period := periods.get(name.rpartition("_")[2]):
            # Rounded, or the sine of half a turn would be noise that scaling blows up.
            columns[f"{name}_sin"] = np.sin(2 * np.pi * values / period).round(12)
            columns[f"{name}_cos"] = np.cos(2 * np.pi * values / period).round(12)
        else:
            columns[name] = values
    return pd.DataFrame(columns)


def date_part_names(step: Any, names: Sequence[str]) -> pd.Index:
    return step.func(pd.DataFrame(columns=names, dtype="datetime64[us]"), **step.kw_args).columns


class ChoiceDummies(TransformerMixin, BaseEstimator):
    """A 0/1 column for each of the `most` commonest choices in cells such as "tea; jam"."""

    def __init__(self, separator: str = ";", most: int = 50) -> None:
        self.separator = separator
        self.most = most

    def _choices(self, cells: pd.Series) -> pd.Series:
        pieces = cells.reset_index(drop=True).astype("str").str.split(self.separator, regex=False)
        return pieces.explode().astype("str").str.strip().replace("", None).dropna()

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.parts_ = {}
        for name in X:
            cells = X[name].astype("str").value_counts()
            choices = self._choices(cells.index.to_series())
            counts = cells.iloc[choices.index].groupby(choices.to_numpy()).sum()
            self.parts_[name] = sorted(counts.nlargest(self.most).index)
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        dummies = np.zeros((len(X), len(self.get_feature_names_out())), "uint8")
        start = 0
        for name, known in self.parts_.items():
            choices = self._choices(X[name])
            choices = choices[choices.isin(known)]
            dummies[choices.index, start + pd.Index(known).get_indexer(choices)] = 1
            start += len(known)
        return dummies

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(
            [f"{name}_{c}" for name, known in self.parts_.items() for c in known], object
        )


class TextComponents(TransformerMixin, BaseEstimator):
    """Each column's TF-IDF, reduced by SVD. As a Pipeline these would take no gaps and no table."""

    def __init__(
        self, vectorizer: Any, components: int = 30, sample: int = 50_000, random_state: int = 0
    ) -> None:
        self.vectorizer = vectorizer
        self.components = components
        self.sample = sample
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        self.steps_, self.parts_ = {}, {}
        for name, cells in sample_rows(X, self.sample, self.random_state).items():
            words = clone(self.vectorizer)
            weights = words.fit_transform(cells.astype("str").fillna(""))
            _, strengths, axes = randomized_svd(
                weights, self.components, random_state=self.random_state
            )
            self.steps_[name] = words, axes[strengths > 1e-6]  # The text may hold fewer.
            self.parts_[name] = range(1, (strengths > 1e-6).sum() + 1)
        return self

    def transform(self, X: pd.DataFrame) -> np.ndarray:
        texts = X.astype("str").fillna("")
        return np.hstack(
            [w.transform(texts[name]) @ axes.T for name, (w, axes) in self.steps_.items()]
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(
            [f"{name}_{n}" for name, numbers in self.parts_.items() for n in numbers], object
        )
