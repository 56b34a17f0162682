"""Quicker ways to call estimators on big tables: on summaries, on distinct levels, in blocks.

A path is opt-in, for exact classes and the parameters that it names. Anything else, and any small
table, takes the stock call. Either way the estimator ends up fitted alike.
"""

from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from preplab.fast import (
    blocks,
    by_column,
    detectors,
    encoders,
    imputer,
    model_fill,
    pca,
    renaming,
    selectors,
    target_encoder,
    vif,
)
from preplab.fast.moments import Moments
from preplab.fast.path import STOCK, FastPath

SMALL_CELLS = 10_000
MODULES = (
    blocks,
    by_column,
    detectors,
    encoders,
    imputer,
    model_fill,
    pca,
    renaming,
    selectors,
    target_encoder,
    vif,
)
PATHS: dict[type, FastPath] = {
    kind: path for module in MODULES for path in module.PATHS for kind in path.handles
}


def path_for(estimator: Any, table: pd.DataFrame) -> FastPath:
    path = PATHS.get(type(estimator))
    pays = path and table.size >= SMALL_CELLS and path.accepts(estimator, table)
    return path if path and pays else STOCK


def fit(estimator: Any, table: pd.DataFrame, y: Any = None) -> Any:
    path_for(estimator, table).fit(estimator, table, y)
    return estimator


def fit_transform(
    estimator: Any, table: pd.DataFrame, y: Any = None, moments: Moments | None = None
) -> pd.DataFrame:
    if type(estimator) is not Pipeline:
        estimator.set_output(transform="pandas")
        return path_for(estimator, table).knowing(moments).fit_transform(estimator, table, y)
    for _, step in estimator.steps:
        table, moments = fit_transform(step, table, y, moments), None
    return table


def transform(estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
    if type(estimator) is not Pipeline:
        return path_for(estimator, table).transform(estimator, table)
    for _, step in estimator.steps:
        table = transform(step, table)
    return table
