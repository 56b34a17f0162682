"""Encoders that scikit-learn lacks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data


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
