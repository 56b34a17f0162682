"""Isolation Forest on a long table: each tree sees only its rows, and cuts whole columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest
from sklearn.ensemble._iforest import _average_path_length
from sklearn.tree import ExtraTreeRegressor

from preplab.runtime.parallel import cores
from preplab.runtime.progress import check, in_stints

SHORTEST_BLOCK, LONGEST_BLOCK = 100_000, 400_000
FEWEST_ROWS, MOST_LEAVES = 8000, 256


class _Unweighted(ExtraTreeRegressor):
    """A forest gives a tree that takes no weights its own rows, and not all rows with weight 0."""

    def fit(self, X: np.ndarray, y: np.ndarray, check_input: bool = True) -> _Unweighted:
        return super().fit(X, y, check_input=check_input)


def grow(forest: IsolationForest, table: pd.DataFrame) -> None:
    """A few trees at a time, so that progress shows. The trees are those of one `fit`."""
    grower = IsolationForest(**forest.get_params() | {"warm_start": True})
    if not forest.bootstrap:  # A row that is drawn twice must count once.
        tree = _Unweighted(**grower._get_estimator().get_params())
        grower._get_estimator = lambda: tree
    for trees in in_stints(forest.n_estimators, "Growing trees", first=10):
        grower.set_params(n_estimators=trees).fit(table)
    vars(grower).pop("_get_estimator", None)
    for tree in (grower.estimator_, *grower.estimators_):
        tree.__class__ = ExtraTreeRegressor
    vars(forest).update(vars(grower) | {"warm_start": forest.warm_start})


def blocks(rows: int) -> list[slice]:
    """Equal shares for the cores. With short ones, the threads would wait for each other."""
    turns = -(-rows // (LONGEST_BLOCK * cores()))
    size = max(SHORTEST_BLOCK, -(-rows // (turns * cores())))
    return [slice(start, start + size) for start in range(0, rows, size)]


class CuttingForest(IsolationForest):
    """Comparing every row at every cut beats following each row's path, which no CPU foresees."""

    def score_samples(self, X: pd.DataFrame) -> np.ndarray:
        values, trees = X.to_numpy(dtype="float32"), [each.tree_ for each in self.estimators_]
        has_small_trees = all(1 < tree.n_leaves <= MOST_LEAVES for tree in trees)
        if len(X) < FEWEST_ROWS or not has_small_trees or np.isnan(values).any():
            return super().score_samples(X)
        depths = np.zeros(len(X))
        for tree, features in zip(trees, self.estimators_features_, strict=True):
            check()
            own = features if len(features) < X.shape[1] else np.arange(X.shape[1])
            places, leaves = _Cuts(tree, values, own).below(0)
            lengths = tree.compute_node_depths() + _average_path_length(tree.n_node_samples) - 1.0
            depths += lengths[leaves].take(places)
        return -(2 ** -(depths / (len(trees) * _average_path_length([self.max_samples_]))))


class _Cuts:
    def __init__(self, tree: Any, values: np.ndarray, features: np.ndarray) -> None:
        self.values, self.features = values, features[tree.feature.clip(0)].tolist()
        self.left, self.right = tree.children_left.tolist(), tree.children_right.tolist()
        # Rounded down, a limit parts single-precision values just as it did.
        limits = tree.threshold.astype("float32")
        self.limits = np.where(limits > tree.threshold, np.nextafter(limits, -np.inf), limits)

    def below(self, node: int) -> tuple[Any, list[int]]:
        """The leaves below a node, after each row's place among them. A leaf gives no places."""
        if self.left[node] < 0:
            return None, [node]
        sides = self.below(self.left[node]), self.below(self.right[node])
        compare: np.ufunc = np.greater
        if sides[1][0] is None:  # A leaf goes first, where its place of 0 takes no arithmetic.
            sides, compare = sides[::-1], np.less_equal
        (first, first_leaves), (second, second_leaves) = sides
        places = compare(self.values[:, self.features[node]], self.limits[node]).view("uint8")
        if second is not None:
            second += len(first_leaves)
            if first is None:
                places *= second
            else:
                second -= first
                places *= second
                places += first
        return places, first_leaves + second_leaves
