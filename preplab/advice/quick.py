"""What the quick models behind findings share: the target as numbers, a score, a few columns."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from preplab.stats.profile import is_ordered, numbers_of

FEWEST_ROWS, MOST_CLASSES = 60, 10
FAINT = 1e-12


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column with its median in the gaps, at mean 0 and deviation 1."""
    values = np.array(values, dtype="float64").reshape(len(values), -1)
    for column in values.T:
        gaps = ~np.isfinite(column)
        column[gaps] = 0 if gaps.all() else np.median(column[~gaps])
        column /= abs(column).max() or 1  # Or squares could overflow.
    values -= values.mean(axis=0)
    deviations = values.std(axis=0)
    return values / np.where(deviations > FAINT, deviations, np.inf)


def codes_of(column: pd.Series) -> np.ndarray:
    return pd.factorize(column, use_na_sentinel=False)[0]


class QuickTarget:
    """The target as columns: the amount, or a dummy for each of the commonest classes."""

    def __init__(self, target: pd.Series, has_classes: bool) -> None:
        self.has_classes, self.metric = has_classes, "AUC" if has_classes else "R²"
        if has_classes:
            codes = codes_of(target)
            common = np.argsort(-np.bincount(codes), kind="stable")[:MOST_CLASSES]
            self.values = (codes[:, None] == common[: 1 if len(common) == 2 else None]) * 1.0
        else:
            self.values = standardised(target.to_numpy())

    def score(self, rows: np.ndarray, guesses: np.ndarray) -> float:
        """R², or AUC averaged over the classes. NaN if the target is the same in these rows."""
        truth = self.values[rows]
        varies = np.ptp(truth, axis=0) > 0
        if not varies.any():
            return np.nan
        truth, guesses = truth[:, varies], guesses.reshape(truth.shape)[:, varies]
        if not self.has_classes:
            return float(r2_score(truth, guesses))
        hits = truth.sum(axis=0)
        wins = (rankdata(guesses, axis=0) * truth).sum(axis=0) - hits * (hits + 1) / 2
        return float(np.mean(wins / hits / (len(truth) - hits)))

    def level_means(self, column: pd.Series, learn: np.ndarray, seed: int) -> np.ndarray:
        """Target encoding by the rows in `learn`, each of which is encoded by the other folds."""
        codes, means = codes_of(column)[:, None], np.empty_like(self.values)
        folds = KFold(5, shuffle=True, random_state=seed)
        encoder = TargetEncoder(target_type="continuous", smooth=2.0, cv=folds)
        for place, target in enumerate(self.values.T):
            own = encoder.fit_transform(codes[learn], target[learn])
            means[:, place] = np.asarray(encoder.transform(codes))[:, 0]
            means[learn, place] = np.asarray(own)[:, 0]
        return means

    def most_related(self, table: pd.DataFrame, most: int) -> list[str]:
        """The columns whose levels, or tenths, explain most of the target beyond chance."""
        if table.shape[1] <= most:
            return list(table)
        targets, explained = standardised(self.values), {}
        for name, column in table.items():
            codes = _tenths(numbers_of(column)) if is_ordered(column) else codes_of(column)
            sizes = np.bincount(codes)
            sums = sum(np.bincount(codes, target) ** 2 for target in targets.T)
            by_chance = np.count_nonzero(sizes) * targets.shape[1]
            explained[name] = (sums / np.maximum(sizes, 1)).sum() - by_chance
        return sorted(explained, key=lambda name: -explained[name])[:most]


def _tenths(values: np.ndarray) -> np.ndarray:
    return np.searchsorted(np.sort(values)[:: len(values) // 10 + 1], values)
