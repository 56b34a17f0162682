"""ModelFill: the rows with gaps, in blocks, on every core, by quicker forms of its imputers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.impute import IterativeImputer

from preplab.fast import iterative, neighbours
from preplab.fast.blocks import row_blocks
from preplab.fast.path import ANY, FastPath, has_only
from preplab.portable.filling import ModelFill, SteadyKNNImputer
from preplab.runtime.parallel import blas_on_one_thread, in_threads
from preplab.runtime.progress import report

Fill = Callable[[Any, np.ndarray], np.ndarray]
FILLS: dict[type, tuple[Fill, list[str]]] = {
    IterativeImputer: (iterative.fill, ["max_iter", "n_nearest_features", "random_state"]),
    SteadyKNNImputer: (neighbours.fill, ["n_neighbors"]),
}


def _fill_for(imputer: Any) -> Fill | None:
    fill, parameters = FILLS.get(type(imputer), (None, []))
    return fill if fill and has_only(imputer, dict.fromkeys(parameters, ANY)) else None


class Predicting(FastPath):
    handles = {ModelFill: dict.fromkeys(["imputer", "columns", "sample", "random_state"], ANY)}

    def accepts(self, estimator: Any, table: pd.DataFrame) -> bool:
        return _fill_for(estimator.imputer) is not None

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        report("Learning how the columns move together")
        stock = estimator.imputer
        if _fill_for(stock) is not iterative.fill:
            super().fit(estimator, table, y)
            return
        estimator.imputer = clone(stock).set_params(estimator=iterative.SummarisedRidge())
        with blas_on_one_thread():
            super().fit(estimator, table, y)
        estimator.imputer = stock
        iterative.as_if_stock(estimator.imputer_)

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        fill, scaler = _fill_for(estimator.imputer), estimator.scaler_
        assert fill
        own = table.columns.isin(estimator.columns or table.columns)
        read = table.columns.get_indexer(estimator.read_)
        values = np.empty(table.shape[::-1]).T

        def fill_block(block: slice) -> None:
            rows = values[block]
            rows[...] = table.iloc[block].to_numpy(dtype=float)
            gaps = np.isnan(rows) & own
            if len(holed := np.flatnonzero(gaps.any(axis=1))):
                guesses = np.tile(estimator.means_.to_numpy(), (len(holed), 1))
                scaled = (rows[holed][:, read] - scaler.mean_) / scaler.scale_
                guesses[:, read] = fill(estimator.imputer_, scaled) * scaler.scale_ + scaler.mean_
                rows[gaps] = guesses[gaps[holed]]

        in_threads(fill_block, row_blocks(table), "Predicting gaps")
        return pd.DataFrame(values, table.index, table.columns, copy=False)


PATHS = [Predicting()]
