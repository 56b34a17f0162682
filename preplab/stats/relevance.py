"""How much a column says about the target, on one scale for every type.

The column's rows are put into groups, and its strength is the root of the share of the target's
variation that lies between them, less what chance would put there. So a curve, a season or a
telling gap counts as much as a straight line, and an identifier counts for nothing.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from preplab.runtime.parallel import in_threads
from preplab.stats.groups import Groups, cross_counts, groups_of
from preplab.stats.profile import is_ordered, numbers_of
from preplab.stats.snapshot import Snapshot

MOST_RANGES, MOST_LEVELS, MOST_CLASSES = 20, 1000, 50
ROWS_PER_GROUP = 10


def centred_ranks(column: pd.Series) -> np.ndarray:
    """Ranks less their mean, with 0 for a gap. Equal values share a rank."""
    values = numbers_of(column)
    known = np.flatnonzero(~np.isnan(values))
    _, places, sizes = np.unique(values[known], return_inverse=True, return_counts=True)
    ranks = np.zeros(len(values))
    ranks[known] = (np.cumsum(sizes) - sizes / 2 - len(known) / 2)[places]
    return ranks


def _share_between(target: pd.Series, classes: bool) -> Callable[[Groups], float]:
    """Eta squared of a number's ranks, or its like for classes, Goodman and Kruskal's tau."""
    if classes:
        labels = groups_of(target.astype("category"), MOST_CLASSES)
        expected = np.square(labels.sizes, dtype=float).sum() / len(target)

        def of_classes(groups: Groups) -> float:
            counts = cross_counts(groups, labels).astype(float)
            found = (np.square(counts).sum(axis=1) / counts.sum(axis=1)).sum()
            return (found - expected) / (len(target) - expected)

        return of_classes
    ranks = centred_ranks(target)
    total = np.square(ranks).sum()
    return lambda groups: (np.bincount(groups.codes, ranks) ** 2 / groups.sizes).sum() / total


def strengths(columns: pd.DataFrame, target: pd.Series, classes: bool) -> pd.Series:
    """Each column's strength, from 0 to 1. Rows with no target value are left out."""
    if target.hasnans:
        columns, target = columns[target.notna()], target.dropna()
    rows = len(target)
    if not rows or (target == target.iloc[0]).all():
        return pd.Series(0.0, columns.columns)
    share_between, room = _share_between(target, classes), max(2, rows // ROWS_PER_GROUP)

    def strength_of(column: pd.Series) -> float:
        groups = groups_of(column, min(room, MOST_RANGES if is_ordered(column) else MOST_LEVELS))
        if len(groups.names) in (1, rows):
            return 0.0
        left = (1 - share_between(groups)) * (rows - 1) / (rows - len(groups.names))
        return float(np.sqrt(np.clip(1 - left, 0, 1)))

    each = [column for _, column in columns.items()]
    return pd.Series(in_threads(strength_of, each, "Ranking the features"), columns.columns, float)


def strength(values: pd.Series, target: pd.Series, classes: bool) -> float:
    return float(strengths(values.to_frame(), target, classes).iloc[0])


def ranking(data: Snapshot) -> pd.DataFrame:
    """All features, those that say most about the target first."""

    def rank() -> pd.DataFrame:
        found = strengths(data.frame[data.features], data.frame[data.target], data.classes)
        found = found.sort_values(ascending=False, kind="stable")
        types = [data.types[name] for name in found.index]
        return pd.DataFrame({"Column": found.index, "Type": types, "Strength": found.to_numpy()})

    return data.remember("ranking", rank)
