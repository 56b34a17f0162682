"""Outlier detectors: each row scored once, in blocks, on every core."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.pipeline import Pipeline

from preplab import fast
from preplab.fast.blocks import row_blocks
from preplab.fast.path import ANY, FastPath
from preplab.portable.detecting import OutlierFlag
from preplab.runtime.parallel import cores, in_threads
from preplab.runtime.progress import in_stints, report


def fit_detector(detector: Any, table: pd.DataFrame) -> np.ndarray:
    """Fit a detector, or a Pipeline that ends in one, and give the scores of these rows."""
    if isinstance(detector, Pipeline):
        table, detector = fast.fit_transform(detector[:-1], table), detector[-1]
    report("Learning what is usual")
    values = _row_by_row(detector, table)
    del table
    if type(detector) is IsolationForest and detector.contamination == "auto":
        _grow(detector, values)
    else:
        detector.fit(values)
    if not hasattr(detector, "score_samples"):  # Local Outlier Factor has scored them in fitting.
        return detector.negative_outlier_factor_
    return _in_blocks(detector.score_samples, values)


def _grow(forest: IsolationForest, table: pd.DataFrame) -> None:
    """A few trees at a time, so that it can be cancelled. The trees are those of one `fit`."""
    settings = forest.get_params()
    forest.set_params(warm_start=True, n_jobs=cores() if len(table) > 50_000 else None)
    for trees in in_stints(forest.n_estimators, "Growing trees", first=cores()):
        forest.set_params(n_estimators=trees).fit(table)
    forest.set_params(**settings)


def _row_by_row(detector: Any, table: pd.DataFrame) -> pd.DataFrame:
    """A copy with each row together in memory, in the precision that the detector works in."""
    values = np.empty(table.shape, "float32" if type(detector) is IsolationForest else "float64")

    def copy(block: slice) -> None:
        values[block] = table.iloc[block].to_numpy()

    in_threads(copy, row_blocks(table), "Preparing rows")
    return pd.DataFrame(values, columns=table.columns, copy=False)


def _in_blocks(judge: Any, table: pd.DataFrame) -> np.ndarray:
    blocks = [table.iloc[block] for block in row_blocks(table)]
    return np.concatenate(in_threads(judge, blocks, "Scoring rows"))


class Flagging(FastPath):
    handles = {OutlierFlag: {"detector": ANY, "name": ANY}}

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        detector = estimator.detector_
        if isinstance(detector, Pipeline):
            table, detector = fast.transform(detector[:-1], table), detector[-1]
        flags = _in_blocks(detector.predict, _row_by_row(detector, table)) == -1
        return pd.DataFrame({estimator.name: flags.astype("uint8")}, table.index)


PATHS = [Flagging()]
