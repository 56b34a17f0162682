"""Outlier detectors: each row scored once, in blocks, on every core."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.pipeline import Pipeline

from preplab import fast
from preplab.fast import forest
from preplab.fast.blocks import row_blocks
from preplab.fast.nearest import with_quick_search
from preplab.fast.path import ANY, FastPath, twin
from preplab.portable.detecting import OutlierFlag
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report


def fit_detector(detector: Any, table: pd.DataFrame) -> np.ndarray:
    """Fit a detector, or a Pipeline that ends in one, and give the scores of these rows."""
    *footing, detector = _steps(detector)
    for step in footing[:-1]:
        table = fast.fit_transform(step, table)
    for step in footing[-1:]:
        fast.fit(step.set_output(transform="pandas"), table)
    rows = _prepared(detector, table, footing[-1:])
    del table
    report("Learning what is usual")
    if type(detector) is IsolationForest and detector.contamination == "auto":
        forest.grow(detector, rows)
    else:
        detector.fit(rows)
    if not hasattr(detector, "score_samples"):  # Local Outlier Factor has scored them in fitting.
        return detector.negative_outlier_factor_
    return _in_blocks(detector, "score_samples", rows)


def _steps(detector: Any) -> list[Any]:
    return [step for _, step in detector.steps] if isinstance(detector, Pipeline) else [detector]


def _prepared(detector: Any, table: pd.DataFrame, scalers: list[Any]) -> pd.DataFrame:
    """A scaled copy, in the precision and the order in memory that suit the detector."""
    is_forest = type(detector) is IsolationForest
    values = np.empty(table.shape, "float32", "F") if is_forest else np.empty(table.shape)

    def copy(block: slice) -> None:
        rows = table.iloc[block]
        for scaler in scalers:
            rows = fast.transform(scaler, rows)
        values[block] = rows.to_numpy()

    in_threads(copy, row_blocks(table), "Preparing rows")
    return pd.DataFrame(values, columns=table.columns, copy=False)


def _in_blocks(detector: Any, method: str, rows: pd.DataFrame) -> np.ndarray:
    if type(detector) is IsolationForest:
        quick, blocks = twin(detector, forest.CuttingForest), forest.blocks(len(rows))
    else:
        quick, blocks = with_quick_search(detector), row_blocks(rows)
    judge = getattr(quick, method)
    return np.concatenate(in_threads(lambda at: judge(rows.iloc[at]), blocks, "Scoring rows"))


class Flagging(FastPath):
    handles = {OutlierFlag: {"detector": ANY, "name": ANY}}

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        *footing, detector = _steps(estimator.detector_)
        flags = _in_blocks(detector, "predict", _prepared(detector, table, footing)) == -1
        return pd.DataFrame({estimator.name: flags.astype("uint8")}, table.index)


PATHS = [Flagging()]
