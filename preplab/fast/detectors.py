"""Outlier detectors: each row scored once, in blocks, on every core."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.pipeline import Pipeline

from preplab import fast
from preplab.fast.blocks import row_blocks
from preplab.fast.nearest import with_quick_search
from preplab.fast.path import ANY, FastPath
from preplab.portable.detecting import OutlierFlag
from preplab.runtime.parallel import cores, in_threads
from preplab.runtime.progress import in_stints, report

NARROW, LONG, SORTING_TREES = 12, 200_000, 7


def fit_detector(detector: Any, table: pd.DataFrame) -> np.ndarray:
    """Fit a detector, or a Pipeline that ends in one, and give the scores of these rows."""
    *footing, detector = _steps(detector)
    for step in footing[:-1]:
        table = fast.fit_transform(step, table)
    for step in footing[-1:]:
        fast.fit(step.set_output(transform="pandas"), table)
    rows = _row_by_row(detector, table, footing[-1:])
    del table
    report("Learning what is usual")
    if type(detector) is IsolationForest and detector.contamination == "auto":
        _grow(detector, rows)
    else:
        detector.fit(rows)
    if not hasattr(detector, "score_samples"):  # Local Outlier Factor has scored them in fitting.
        return detector.negative_outlier_factor_
    return _in_blocks(
        with_quick_search(detector).score_samples, rows, _like_with_like(detector, rows)
    )


def _steps(detector: Any) -> list[Any]:
    return [step for _, step in detector.steps] if isinstance(detector, Pipeline) else [detector]


def _grow(forest: IsolationForest, table: pd.DataFrame) -> None:
    """A few trees at a time, so that progress shows. The trees are those of one `fit`."""
    settings = forest.get_params()
    forest.set_params(warm_start=True, n_jobs=cores() if len(table) > 50_000 else None)
    for trees in in_stints(forest.n_estimators, "Growing trees", first=cores()):
        forest.set_params(n_estimators=trees).fit(table)
    forest.set_params(**settings)


def _row_by_row(detector: Any, table: pd.DataFrame, scalers: list[Any]) -> pd.DataFrame:
    """A scaled copy with each row together in memory, in the detector's own precision."""
    values = np.empty(table.shape, "float32" if type(detector) is IsolationForest else "float64")

    def copy(block: slice) -> None:
        rows = table.iloc[block]
        for scaler in scalers:
            rows = fast.transform(scaler, rows)
        values[block] = rows.to_numpy()

    in_threads(copy, row_blocks(table), "Preparing rows")
    return pd.DataFrame(values, columns=table.columns, copy=False)


def _like_with_like(detector: Any, rows: pd.DataFrame) -> np.ndarray | None:
    """An order in which rows take the same branches as the row before, which a CPU foresees.

    It pays only where a few trees cut all the columns.
    """
    if type(detector) is not IsolationForest or rows.shape[1] > NARROW or len(rows) < LONG:
        return None
    trees, values = detector.estimators_[:SORTING_TREES], rows.to_numpy()
    if trees[0].n_features_in_ < rows.shape[1]:
        return None
    places = np.zeros(len(rows), "int64")
    for leaves in in_threads(lambda tree: tree.apply(values, check_input=False), trees, ""):
        places = places * 512 + leaves
    return np.argsort(places)


def _in_blocks(judge: Any, rows: pd.DataFrame, order: np.ndarray | None = None) -> np.ndarray:
    results, values = np.empty(len(rows)), rows.to_numpy()

    def judge_block(block: Any) -> None:
        block = block if order is None else order[block]
        results[block] = judge(pd.DataFrame(values[block], columns=rows.columns, copy=False))

    in_threads(judge_block, row_blocks(rows), "Scoring rows")
    return results


class Flagging(FastPath):
    handles = {OutlierFlag: {"detector": ANY, "name": ANY}}

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        *footing, detector = _steps(estimator.detector_)
        rows = _row_by_row(detector, table, footing)
        flags = _in_blocks(with_quick_search(detector).predict, rows) == -1
        return pd.DataFrame({estimator.name: flags.astype("uint8")}, table.index)


PATHS = [Flagging()]
