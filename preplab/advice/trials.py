"""Tries a fix on a quick linear model, so that one that harms is never offered.

The model sees what Suggest would give it. Its columns are built once, and a trial swaps a few of
them, since refitting a whole recipe in every fold is too slow for a page that opens with findings.
"""

import math
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import linalg

from preplab.advice.quick import FEWEST_ROWS, QuickTarget, codes_of, standardised
from preplab.advice.scoring import Estimate
from preplab.engine.run import Run
from preplab.portable.sampling import sample_rows
from preplab.runtime.errors import PrepError
from preplab.runtime.parallel import in_threads
from preplab.stats.profile import is_ordered, numbers_of
from preplab.steps.split import RandomSplit

TRIAL_ROWS, MOST_COLUMNS, FOLDS, PENALTY = 2000, 80, 5, 3.0
MOST_GROUPS, GROUP_SIZE = 6, 4
NOTICEABLE = 0.005
Terms = Mapping[str, np.ndarray | None]  # What each column becomes. None leaves it out.


@dataclass(frozen=True)
class Effect:
    """A score without a fix and with it, and the gain on the same folds."""

    metric: str
    before: float
    after: float
    gain: Estimate

    @property
    def harms(self) -> bool:
        return self.gain.mean < -NOTICEABLE

    @property
    def helps(self) -> bool:
        return self.gain.mean > NOTICEABLE and self.gain.verdict == "helps"

    def __str__(self) -> str:
        before, after = f"{self.before:.3f}", f"{self.after:.3f}"
        change = f"stays at {after}" if before == after else f"goes from {before} to {after}"
        slight = ", next to no change" if 0 < abs(float(after) - float(before)) < NOTICEABLE else ""
        return f"With the fix, a quick linear model's {self.metric} {change}{slight}."


class Trials:
    """Fixed folds of a few training rows. Levels from `many_levels` up are target-encoded."""

    def __init__(self, run: Run, sample: pd.DataFrame, many_levels: int) -> None:
        self.run, self.many_levels, self.seed = run, many_levels, run.recipe.seed
        if sample.shape[1] > MOST_COLUMNS:
            # The rows that choose the columns would flatter them, so they are not scored.
            choosing = sample_rows(sample, len(sample) // 3, self.seed)
            names = self._target_in(choosing.index).most_related(choosing, MOST_COLUMNS)
            sample = sample[names].drop(index=choosing.index)
        self.table = sample_rows(sample, TRIAL_ROWS, self.seed)
        self.target = self._target_in(self.table.index)

    @classmethod
    def of(cls, run: Run, sample: pd.DataFrame, many_levels: int) -> Trials | None:
        """None if there is no target, or too little of it to score."""
        if not run.roles.target or len(sample) < FEWEST_ROWS:
            return None
        trials = cls(run, sample, many_levels)
        return trials if len(trials.folds) > 1 else None

    def _target_in(self, rows: pd.Index) -> QuickTarget:
        return QuickTarget(self.run.target(rows), bool(self.run.roles.classes))

    def column(self, name: str) -> pd.Series:
        """Any column of the table, in the trial's rows."""
        return self.run.table.frame[name].loc[self.table.index]

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """As strict as the split. Those in which the target does not vary are left out."""
        split, rows = self.run.recipe.split or RandomSplit(), self.table.index
        names = [self.run.roles.target, *(mention.column for mention in split.mentions())]
        table = pd.DataFrame({name: self.column(name) for name in names if name})
        try:
            pairs = split.folds(table, self.run.roles.classes, self.seed, FOLDS)
        except PrepError:  # Too few groups or times.
            return []
        folds = [(rows.get_indexer(train), rows.get_indexer(test)) for train, test in pairs]
        y = self.target.values
        return [fold for fold in folds if all(np.ptp(y[part], axis=0).any() for part in fold)]

    def as_levels(self, column: pd.Series) -> np.ndarray:
        codes = codes_of(column)
        if codes.max() + 1 < self.many_levels:
            return np.eye(codes.max() + 1)[codes]
        return standardised(self.target.level_means(column, np.arange(len(codes)), self.seed))

    def as_measure(self, values: np.ndarray) -> np.ndarray:
        gaps = np.isnan(values)
        return np.column_stack([standardised(values), *([gaps] if gaps.any() else [])])

    def _usual(self, cells: pd.Series) -> np.ndarray:
        return self.as_measure(numbers_of(cells)) if is_ordered(cells) else self.as_levels(cells)

    @cached_property
    def _terms(self) -> Terms:
        return {name: self._usual(cells) for name, cells in self.table.items()}

    def _guesses(self, changes: Terms, y: np.ndarray) -> list[np.ndarray]:
        """Ridge regression's guesses for each fold's held-out rows."""
        terms = [each for each in {**self._terms, **changes}.values() if each is not None]
        inputs = np.column_stack([np.ones(len(y)), *terms])
        penalty = np.diag([0, *[PENALTY] * (inputs.shape[1] - 1)])

        def guess(fold: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
            train, test = fold
            seen = inputs[train]
            factor = linalg.cho_factor(seen.T @ seen + penalty, check_finite=False)
            return inputs[test] @ linalg.cho_solve(factor, seen.T @ y[train])

        return in_threads(guess, self.folds, "Trying a fix")

    def _scores(self, changes: Terms) -> np.ndarray:
        pairs = zip(self.folds, self._guesses(changes, self.target.values), strict=True)
        return np.array([self.target.score(test, guesses) for (_, test), guesses in pairs])

    @cached_property
    def _usual_scores(self) -> np.ndarray:
        return self._scores({})

    def effect(self, fixed: Terms, unfixed: Terms | None = None) -> Effect:
        """The effect of new terms for some columns, against their usual or `unfixed` ones."""
        if unfixed is None:  # A column that a wide table left out must be there on both sides.
            absent = [name for name in fixed if name not in self.table and fixed[name] is not None]
            features = [name for name in absent if self.run.table.columns[name].type != "text"]
            unfixed = {name: self._usual(self.column(name)) for name in features}
        before = self._scores(unfixed) if unfixed else self._usual_scores
        after = self._scores(fixed) if fixed else self._usual_scores
        gain = Estimate.of(after - before, 1 / (FOLDS - 1))
        return Effect(self.target.metric, before.mean(), after.mean(), gain)

    def harmless(
        self, names: list[str], fixed: Callable[[str], np.ndarray]
    ) -> tuple[list[str], Effect | None]:
        """The columns that can take a fix, and its effect on them together.

        What suits one can ruin another, so they join one by one, or on a wide table a few at a
        time. Those beyond that are not tried, and so not offered.
        """
        columns = pd.DataFrame({name: self.column(name) for name in names})
        tried = self.target.most_related(columns, MOST_GROUPS * GROUP_SIZE)
        terms: dict[str, np.ndarray] = {}
        accepted, size = None, math.ceil(len(tried) / MOST_GROUPS)
        for start in range(0, len(tried), size):
            more = terms | {name: fixed(name) for name in tried[start : start + size]}
            effect = self.effect(more)
            # One column's gain must not pay for another's harm.
            if effect.gain.mean >= max(0, accepted.gain.mean if accepted else 0) - NOTICEABLE:
                terms, accepted = more, effect
        return [name for name in names if name in terms], accepted

    def typical_error(self, forth: Callable = np.asarray, back: Callable = np.asarray) -> float:
        """The mean absolute error in the target's units, when it is learned on another scale."""
        target = self.column(str(self.run.roles.target)).to_numpy()
        pairs = zip(self.folds, self._guesses({}, forth(target)), strict=True)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Overflow.
            return float(np.mean([abs(back(g) - target[test]).mean() for (_, test), g in pairs]))
