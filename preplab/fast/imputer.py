"""SimpleImputer: fitted on one row of the fills, and applied column by column."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer

from preplab.fast.path import ANY, FastPath
from preplab.runtime.levels import level_counts
from preplab.runtime.parallel import in_threads


def _median(values: np.ndarray) -> float:
    """It reorders the values. `np.median` cuts at several places, which takes six times as long."""
    half = len(values) // 2
    values.partition(half)
    return values[half] if len(values) % 2 else (values[:half].max() + values[half]) / 2


def _fill_value(column: pd.Series, strategy: str) -> Any:
    """A value from which the imputer learns what it would from the whole column."""
    if column.dtype != "float64":
        return next(iter(level_counts(column).index.dropna()), np.nan)
    values = column.to_numpy()
    known = values[~np.isnan(values)]
    if not len(known):
        return np.nan
    if strategy == "most_frequent":
        distinct, counts = np.unique(known, return_counts=True)
        return distinct[counts.argmax()]
    return _median(known) if strategy == "median" else known.mean()


def _filled(column: pd.Series, value: Any) -> pd.Series:
    if column.dtype == "float64":
        gaps = np.isnan(values := column.to_numpy())
        if not gaps.any():
            return column
        return pd.Series(np.where(gaps, float(value), values), column.index, copy=False)
    if not column.hasnans:
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.set_categories(column.cat.categories.union([value]))
    return column.fillna(value)


class Imputing(FastPath):
    handles = {
        SimpleImputer: {
            "strategy": ["mean", "median", "most_frequent", "constant"],
            "fill_value": ANY,
        }
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        row = in_threads(
            lambda name: _fill_value(table[name], estimator.strategy), list(table), "Finding fills"
        )
        estimator.fit(pd.DataFrame([row], columns=table.columns))

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        fills = dict(zip(table, estimator.statistics_, strict=True))
        names = list(estimator.get_feature_names_out())
        filled = in_threads(lambda name: _filled(table[name], fills[name]), names, "Filling gaps")
        return pd.DataFrame(dict(zip(names, filled, strict=True)), table.index, copy=False)


PATHS = [Imputing()]
