"""Which of the file's columns a model leans on: the score that it loses when one is shuffled.

A column is shuffled before the recipe, so all that is made of it goes with it.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from preplab.advice.evaluate import evaluate
from preplab.advice.scoring import (
    FoldFit,
    as_matrices,
    ignoring_model_warnings,
    predict,
    score_predictions,
)
from preplab.engine.run import Run
from preplab.portable.sampling import sample_rows
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report
from preplab.runtime.words import count
from preplab.steps.derive import Derivation, made_from, needed_for

# In a fold, fewer rows are shuffled several times, and more are sampled.
ROWS_PER_FOLD, MOST_SHUFFLES = 400, 10
MOST_GROUPS, CELLS_AT_ONCE, SMALLEST_LOSS = 100, 4_000_000, 0.001
SHUFFLING = "Shuffling the columns"


@dataclass(frozen=True)
class Reliance:
    """`losses` has the columns that were shuffled singly, largest first, out of all `columns`."""

    model: str
    metric: str
    losses: pd.Series
    columns: int
    rows: int

    @property
    def leaned_on(self) -> pd.Series:
        return self.losses[self.losses >= SMALLEST_LOSS]

    @property
    def basis(self) -> str:
        basis = f"Each column is shuffled in {count(self.rows, 'held-out row')} of the folds."
        if len(self.losses) == self.columns:
            return basis
        return (
            f"{basis} The {self.columns:,} columns were first shuffled in groups, to find the "
            f"{len(self.losses):,} that are worth a look of their own."
        )


def reliance(run: Run, model: str) -> Reliance:
    return run.remember(("reliance", model), lambda: _reliance(run, model))


def _reliance(run: Run, model: str) -> Reliance:
    found = evaluate(run)
    used = needed_for(run.roles.features, run.table.derivations)
    names = [name for name in run.table.as_read.columns if name in used]
    formulas = [each for each in run.table.derivations if each.name in used]
    table = run.table.frame[[name for name in run.table.columns if name in used]]
    folds = [
        Shuffler(fit, model, table.loc[fit.rows], _places(run, fit), formulas, run.recipe.seed + at)
        for at, fit in enumerate(found.fits)
    ]

    def losses(groups: list[list[str]]) -> pd.Series:
        with ignoring_model_warnings():
            each_fold = in_threads(lambda fold: fold.losses(groups), folds, SHUFFLING)
        return pd.DataFrame(each_fold).mean().sort_values(ascending=False, kind="stable")

    columns = len(names)
    while len(names) > MOST_GROUPS:  # One at a time, the work would grow with the width squared.
        groups = [names[at::MOST_GROUPS] for at in range(MOST_GROUPS)]
        names = [name for at in losses(groups).index[: MOST_GROUPS // 4] for name in groups[at]]
    singly = losses([[name] for name in names]).rename(names.__getitem__)
    return Reliance(model, found.metric, singly, columns, sum(len(fold.places) for fold in folds))


def _places(run: Run, fit: FoldFit) -> np.ndarray:
    """Two classes are sampled apart, which spares a rare one and does not bias the AUC."""
    rows = pd.DataFrame({"truth": fit.truth})
    is_binary = run.roles.classes and rows["truth"].nunique() == 2
    parts = [part for _, part in rows.groupby("truth")] if is_binary else [rows]
    most = ROWS_PER_FOLD // len(parts)
    return pd.concat(sample_rows(part, most, run.recipe.seed) for part in parts).index.to_numpy()


@dataclass(frozen=True)
class Shuffler:
    """A fold's held-out rows. Those at `places` are scored, with values drawn from them all."""

    fit: FoldFit
    model: str
    table: pd.DataFrame
    places: np.ndarray
    formulas: list[Derivation]
    seed: int

    def losses(self, groups: list[list[str]]) -> np.ndarray:
        """For each group of columns, the score lost when they are shuffled."""
        places, random = self.places, np.random.default_rng(self.seed)
        shuffles = min(MOST_SHUFFLES, math.ceil(ROWS_PER_FOLD / len(places)))
        own = np.tile(places, shuffles)
        other = np.concatenate(
            [random.permutation(len(self.table))[: len(places)] for _ in range(shuffles)]
        )
        model, truth = self.fit.models[self.model], self.fit.truth
        width = max(self.fit.test.shape[1], self.table.shape[1])
        at_once = max(1, CELLS_AT_ONCE // (len(own) * width))
        scores = []
        for start in range(0, len(groups), at_once):
            report(SHUFFLING)
            batch = groups[start : start + at_once]
            (rows,) = as_matrices(self.fit.recipe.features(self._copies(batch, own, other)))
            for copy in np.split(predict(model, rows), len(batch)):
                scores.append(score_predictions(model, copy, truth[own]))
        whole = score_predictions(model, self.fit.predicted[self.model][places], truth[places])
        return whole - np.array(scores)

    def _copies(self, groups: list[list[str]], own: np.ndarray, other: np.ndarray) -> pd.DataFrame:
        """A copy of the rows for each group, in which its columns come from the other rows."""
        unshuffled = self.table.iloc[np.tile(own, len(groups))].reset_index(drop=True)
        places = {
            name: np.concatenate([other if each is group else own for each in groups])
            for group in groups
            for name in group
        }
        copies = pd.DataFrame(
            {
                name: self.table[name].array.take(places[name]) if name in places else column
                for name, column in unshuffled.items()
            }
        )
        stale = made_from(places, self.formulas)
        for each in self.formulas:
            if each.name in stale:
                copies[each.name] = _without_new_gaps(each.values(copies), unshuffled[each.name])
        return copies


def _without_new_gaps(values: pd.Series, before: pd.Series) -> pd.Series:
    """A shuffle can divide by 0 where no real row does, and the recipe may then fill no gaps."""
    if before.hasnans or not values.hasnans:
        return values
    return values.astype(object).fillna(before.astype(object)).astype(values.dtype.name)
