"""Estimators that give floats and treat each row on its own: in blocks, on every core."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.preprocessing import SplineTransformer, StandardScaler

from preplab.fast.path import ANY, FastPath
from preplab.portable.detecting import Fences
from preplab.runtime.parallel import in_threads

BLOCK_CELLS = 1_500_000


def row_blocks(table: pd.DataFrame, most: int = 16_000) -> list[slice]:
    rows = max(1000, min(most, BLOCK_CELLS // max(1, table.shape[1])))
    return [slice(start, start + rows) for start in range(0, len(table), rows)]


class InBlocks(FastPath):
    handles = {
        SplineTransformer: {"n_knots": ANY, "degree": ANY, "knots": ANY},
        Fences: {"rule": ANY, "factor": ANY},
    }

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        names = estimator.get_feature_names_out()
        values = np.empty((len(names), len(table)))

        def transform_block(block: slice) -> None:
            with config_context(working_memory=64):
                values[:, block] = np.asarray(estimator.transform(table.iloc[block])).T

        in_threads(transform_block, row_blocks(table), "Transforming rows")
        return pd.DataFrame(values.T, table.index, names, copy=False)


class Standardising(FastPath):
    """Learns block by block, and transforms column by column, so it makes no spare copy."""

    handles = {
        StandardScaler: {"with_mean": ANY, "with_std": ANY},
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        # A block in which a column is empty would spoil what the others taught.
        if len(table) <= 50_000 or any(column.hasnans for _, column in table.items()):
            super().fit(estimator, table, y)
            return
        first, *others = row_blocks(table)
        estimator.fit(table.iloc[first])
        for block in others:
            estimator.partial_fit(table.iloc[block])

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        means = estimator.mean_ if estimator.with_mean else np.zeros(table.shape[1])

        def scale(item: tuple[int, tuple[str, pd.Series]]) -> tuple[str, np.ndarray]:
            place, (name, column) = item
            values = column.to_numpy() - means[place]
            if estimator.with_std:
                values /= estimator.scale_[place]
            return name, values

        scaled = in_threads(scale, list(enumerate(table.items())), "Scaling columns")
        return pd.DataFrame(dict(scaled), table.index, copy=False)


PATHS = [InBlocks(), Standardising()]
