"""KNN filling, with all distances from two products of matrices."""

from typing import Any

import numpy as np

BLOCK_DISTANCES = 1_000_000
FINENESS = 1e9  # As SteadyKNNImputer rounds a mean squared difference.


def _terms(rows: np.ndarray, holed: np.ndarray) -> tuple[np.ndarray, ...]:
    """The values with gaps as 0, then their squares and presence, with complete columns as one."""
    present = ~np.isnan(rows)
    values = np.where(present, rows, 0)
    squares = np.column_stack([values[:, holed] ** 2, (values[:, ~holed] ** 2).sum(axis=1)])
    return values, squares, np.column_stack([present[:, holed], np.ones(len(rows))])


def fill(imputer: Any, rows: np.ndarray) -> np.ndarray:
    donors, gaps = imputer._fit_X, np.isnan(rows)
    holed = gaps.any(axis=0) | imputer._mask_fit_X.any(axis=0)
    values, squares, present = _terms(donors, holed)
    theirs = np.hstack([-2 * values, present, squares]).T * FINENESS
    shared = (present * [*np.ones(holed.sum()), (~holed).sum()]).T
    values, squares, present = _terms(rows, holed)
    ours, filled = np.hstack([values, squares, present]), rows.copy()
    step = max(1, BLOCK_DISTANCES // len(donors))
    for start in range(0, len(rows), step):
        block = slice(start, start + step)
        counts = present[block] @ shared
        if not counts.all():  # Rows with no column in common have a rule of their own.
            filled[block] = imputer.transform(rows[block])
            continue
        nearness = ours[block] @ theirs
        nearness /= counts
        np.rint(np.abs(nearness, out=nearness), out=nearness)
        for column in np.flatnonzero(gaps[block].any(axis=0)):
            own = gaps[block, column]
            filled[block][own, column] = _mean_of_nearest(
                nearness[own], donors[:, column], imputer.n_neighbors
            )
    return filled


def _mean_of_nearest(nearness: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    """It uses up `nearness`. Of equally near rows, `argmin` takes the earlier one."""
    lacking, rows = np.flatnonzero(np.isnan(values)), np.arange(len(nearness))
    nearness[:, lacking] = np.inf
    count, total = min(count, len(values) - len(lacking)), np.zeros(len(rows))
    for _ in range(count):
        nearest = nearness.argmin(axis=1)
        total += values[nearest]
        nearness[rows, nearest] = np.inf
    return total / count
