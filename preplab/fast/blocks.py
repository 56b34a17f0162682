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


def _moments(values: np.ndarray) -> tuple[float, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.mean()
        pieces = (values[start : start + 2**15] - mean for start in range(0, len(values), 2**15))
        return mean, sum(np.einsum("i,i", piece, piece) for piece in pieces) / len(values)


class Standardising(FastPath):
    """Column by column, on every core, so it makes no spare copy of the table."""

    handles = {
        StandardScaler: {"with_mean": ANY, "with_std": ANY},
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        columns = [column.to_numpy(dtype="float64") for _, column in table.items()]
        means, variances = np.transpose(in_threads(_moments, columns, "Measuring columns"))
        # Gaps, and columns that may count as constant, have rules of their own.
        is_plain = np.isfinite(variances) & (variances > (means * 1e-6) ** 2 + 1e-20)
        if not (estimator.with_std and is_plain.all()):
            super().fit(estimator, table, y)
            return
        estimator.fit(table.head(2))
        estimator.mean_, estimator.var_, estimator.scale_ = means, variances, np.sqrt(variances)
        estimator.n_samples_seen_ = np.float64(len(table))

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
