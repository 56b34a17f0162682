"""The row filter: which rows train, which test, and why the others are out."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.pipeline import Pipeline

from preplab.engine import fast
from preplab.engine.roles import Roles
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.parallel import cores, in_threads
from preplab.runtime.progress import report
from preplab.steps.base import StepInput
from preplab.steps.impute import Impute
from preplab.steps.outliers import Detector

NO_TARGET = "no target value"
DUPLICATE = "duplicate of an earlier row"
OUTLIER = "outlier"
HAS_GAPS = "training row with gaps"


@dataclass(frozen=True)
class Partition:
    """The table's rows by their place in it. `removed` has the rows that are out, by reason."""

    train: pd.Index
    test: pd.Index
    removed: dict[str, pd.Index]
    hold_out: partial | None = None

    def without(self, rows: pd.Index, reason: str) -> "Partition":
        if rows.empty:
            return self
        if len(rows) == len(self.train):
            raise PrepError(
                f"Every one of the {len(rows):,} training rows would be removed ({reason}). "
                "Loosen that setting, or turn it off."
            )
        kept = np.ones(self.train[-1] + 1, dtype=bool)
        kept[rows] = False
        return Partition(
            self.train[kept[self.train]], self.test, {**self.removed, reason: rows}, self.hold_out
        )


def partition(frame: pd.DataFrame, recipe: Recipe, roles: Roles) -> Partition:
    rows = Partition(frame.index, frame.index[:0], {})
    if roles.target:
        rows = rows.without(frame.index[frame[roles.target].isna()], NO_TARGET)
    if recipe.drop_duplicates:
        rows = rows.without(duplicate_rows(fast.take_rows(frame, rows.train)), DUPLICATE)
    if not recipe.split:
        return rows
    needed = dict.fromkeys(filter(None, [roles.classes, recipe.at(("split", "column"))]))
    table = frame[list(needed)].loc[rows.train]
    hold_out = recipe.split.hold_out(table, roles.classes, recipe.seed)
    held = hold_out(table)
    return Partition(rows.train[~held], rows.train[held], rows.removed, hold_out)


def duplicate_rows(table: pd.DataFrame) -> pd.Index:
    """The rows that `drop_duplicates` drops. Most rows are ruled out by a few columns."""
    for start in range(0, min(table.shape[1], 12), 2):
        table = table[table.iloc[:, : start + 2].duplicated(keep=False)] if len(table) else table
    return table.index[table.duplicated()] if len(table) else table.index


def rows_with_gaps(features: pd.DataFrame, impute: Impute) -> tuple[pd.Index, dict[str, float]]:
    """The rows with a gap in a column that Impute keeps, and the columns that it does not."""
    dropper = impute.dropper().fit(features)
    return features.index[dropper.transform(features).isna().any(axis=1)], dropper.dropped_


@dataclass(frozen=True)
class Scores:
    """A fitted detector, and how it scored the training rows. Lower is more unusual."""

    detector: Any
    columns: list[str]
    values: pd.Series

    def of(self, table: pd.DataFrame) -> np.ndarray:
        table, detector = table[self.columns], self.detector
        if isinstance(detector, Pipeline):
            table, detector = fast.transform(detector[:-1], table), detector[-1]
        return _score_in_blocks(detector, _as_input(detector, table))


@dataclass(frozen=True)
class Verdict:
    """The training rows beyond the cut. `put_back` are those that the user overruled."""

    scores: Scores
    cut: float
    flagged: pd.Index
    put_back: pd.Index


def score_rows(method: Detector, given: StepInput) -> Scores:
    columns = method.judged_columns(given)
    table, detector = given.table[columns], method.estimator(given)
    last = detector
    if isinstance(detector, Pipeline):
        detector.set_output(transform="pandas")
        table, last = fast.fit_transform(detector[:-1], table), detector[-1]
    values = _as_input(last, table)
    del table
    report("Learning what is usual")
    threads = {"n_jobs": cores()} if "n_jobs" in last.get_params() and len(values) > 50_000 else {}
    last.set_params(**threads).fit(values).set_params(**dict.fromkeys(threads))
    return Scores(detector, columns, pd.Series(_score_in_blocks(last, values), given.table.index))


def _as_input(detector: Any, table: pd.DataFrame) -> np.ndarray:
    """Row by row in memory, in the precision that the detector would convert to anyway."""
    values = np.empty(
        table.shape, np.float32 if isinstance(detector, IsolationForest) else np.float64
    )

    def copy(block: slice) -> None:
        values[block] = table.iloc[block].to_numpy()

    in_threads(copy, fast.row_blocks(table), "Preparing rows")
    return values


def _score_in_blocks(detector: Any, values: np.ndarray) -> np.ndarray:
    blocks = np.array_split(values, -(-len(values) // 16_000))
    return np.concatenate(in_threads(detector.score_samples, blocks, "Scoring rows"))


def judge_rows(method: Detector, scores: Scores, put_back: list[int]) -> Verdict:
    cut = method.cut()(scores.values.to_numpy())
    beyond = scores.values.index[scores.values.to_numpy() < cut]
    overruled = (beyond + 1).isin(put_back)
    return Verdict(scores, cut, beyond[~overruled], beyond[overruled])
