"""KNN filling, with all distances from two products of matrices."""

from typing import Any

import numpy as np

BLOCK_DISTANCES = 1_000_000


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
    theirs = np.hstack([-2 * values, present, squares]).T * rows.shape[1]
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
        distances = ours[block] @ theirs
        distances /= counts
        np.sqrt(np.abs(distances, out=distances), out=distances)
        for column in np.flatnonzero(gaps[block].any(axis=0)):
            own, able = gaps[block, column], np.flatnonzero(~np.isnan(donors[:, column]))
            filled[block][own, column] = imputer._calc_impute(
                distances[own].take(able, axis=1),
                min(imputer.n_neighbors, len(able)),
                donors[able, column],
                np.zeros(len(able), bool),
            )
    return filled
