"""Local Outlier Factor's neighbours: shortlisted in single precision, then measured exactly."""

from copy import copy
from typing import Any

import numpy as np
from sklearn.neighbors import LocalOutlierFactor

from preplab.fast.path import twin
from preplab.portable.detecting import DistinctLOF

BLOCK_DISTANCES = 1_500_000
GROUPS_A_NEIGHBOUR = 8
FEWEST_COLUMNS = 5  # With fewer, scikit-learn's tree is quicker than looking at every row.
LONGEST_SHORTLIST = 3  # Times the number of neighbours.
TIE = 1e-9


class _Shortlisting(LocalOutlierFactor):
    def kneighbors(self, X: np.ndarray, n_neighbors: int) -> tuple[np.ndarray, np.ndarray]:
        known, step = self._fit_X, max(1, BLOCK_DISTANCES // len(self._fit_X))
        terms = np.c_[-2 * known, np.einsum("ij,ij->i", known, known)].astype("float32")
        found = [
            _nearest(X[start : start + step], known, terms, n_neighbors)
            for start in range(0, len(X), step)
        ]
        squares, places = (np.concatenate(parts) for parts in zip(*found, strict=True))
        last, runner_up = squares[:, -2], squares[:, -1]
        distances, places = np.sqrt(squares[:, :-1]), places[:, :-1]
        # Which of equally near rows counts is the stock search's choice, as it is in the script.
        if (is_open := ~(last < runner_up * (1 - TIE) - TIE)).any():
            distances[is_open], places[is_open] = super().kneighbors(X[is_open], n_neighbors)
        return distances, places


def _nearest(
    rows: np.ndarray, known: np.ndarray, terms: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The squared distances and places of `count` + 1 neighbours. Infinite where it cannot tell."""
    own, listed = _shortlist(rows, terms, count + 1)
    lengths = np.bincount(own, minlength=len(rows))
    if (is_crowded := lengths > LONGEST_SHORTLIST * (count + 1)).any():
        own, listed = (each[~is_crowded[own]] for each in (own, listed))
        lengths[is_crowded] = 0
    is_listed = np.arange(lengths.max(initial=count + 1)) < lengths[:, None]
    squares, places = np.full(is_listed.shape, np.inf), np.zeros(is_listed.shape, "intp")
    apart = known.take(listed, axis=0)
    apart -= rows.repeat(lengths, axis=0)
    squares[is_listed], places[is_listed] = np.einsum("ij,ij->i", apart, apart), listed
    order = np.argsort(squares, axis=1)[:, : count + 1]
    return np.take_along_axis(squares, order, 1), np.take_along_axis(places, order, 1)


def _shortlist(rows: np.ndarray, terms: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row and a known row, among which are each row's `count` nearest.

    Of the best of each group of known rows, the one in that place is at least as far as they are.
    """
    groups = GROUPS_A_NEIGHBOUR * count
    with np.errstate(over="ignore", invalid="ignore"):  # Such a row is left with no shortlist.
        rough = terms @ np.c_[rows, np.ones(len(rows))].astype("float32").T
        grouped = rough[: len(terms) // groups * groups].reshape(-1, groups, len(rows))
        reach = np.partition(grouped.min(axis=0).T.copy(), count - 1, axis=1)[:, count - 1]
        # No known row that is within reach is longer than this, so none has more rounding.
        squares = np.einsum("ij,ij->i", rows, rows)
        longest = np.sqrt(squares) + np.sqrt(np.abs(reach + squares))
        rounding = 4 * (terms.shape[1] + 2) * np.finfo("float32").eps * longest**2
        near = np.flatnonzero(rough <= (reach + rounding).astype("float32"))
    listed, own = np.divmod(near, len(rows))
    order = np.argsort(own.astype(np.min_scalar_type(len(rows))), kind="stable")
    return own[order], listed[order]


def with_quick_search(detector: Any) -> Any:
    """A fitted detector that gives the same scores, and sooner if it is one that searches."""
    if type(detector) is not DistinctLOF:
        return detector
    rows, columns = detector.lof_._fit_X.shape
    if columns < FEWEST_COLUMNS or rows < 4 * GROUPS_A_NEIGHBOUR * (detector.n_neighbors + 1):
        return detector
    quick = copy(detector)
    quick.lof_ = twin(detector.lof_, _Shortlisting)
    return quick
