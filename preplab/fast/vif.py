"""VIF elimination: by updating one inverse, where the plain way takes a new one for each drop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import validate_data

from preplab.fast.moments import correlations
from preplab.fast.path import ANY
from preplab.fast.selectors import Selecting
from preplab.portable.selecting import VIFSelector


def independent_columns(matrix: np.ndarray, order: Sequence[int]) -> list[int]:
    """The columns that are no exact mix of those before them, by Cholesky steps in this order."""
    factor = np.zeros_like(matrix, order="C")
    found: list[int] = []
    for column in order:
        done = factor[: len(found)]
        rest = matrix[column] - done[:, column] @ done
        if rest[column] > 1e-11:
            factor[len(found)] = rest / np.sqrt(rest[column])
            found.append(column)
    return sorted(found)


def _eliminate(matrix: np.ndarray, safe: np.ndarray, threshold: float) -> dict[int, float]:
    """Drop by updating one inverse, whose diagonal is the VIFs, while it stays precise."""
    inverse = np.linalg.inv(matrix)
    vifs, updates = np.where(safe, 0, np.diag(inverse)), np.zeros_like(inverse)
    limit = max(threshold * (1 + 1e-9), vifs.max(initial=0) / 1e4)
    worst: dict[int, float] = {}
    while vifs.max(initial=0) > limit:
        place = int(np.flatnonzero(vifs >= vifs.max() * (1 - 1e-7))[-1])
        done = updates[: len(worst)]
        update = (inverse[place] - done[:, place] @ done) / np.sqrt(vifs[place])
        updates[len(worst)], worst[place] = update, float(vifs[place])
        vifs = vifs - update**2
        vifs[place] = 0
    return worst


class ByUpdates(Selecting):
    handles = {VIFSelector: {"threshold": ANY, "protect": ANY}}

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        found = correlations(validate_data(estimator, table, skip_check_array=True))
        names, matrix = found.columns, found.to_numpy()
        safe = names.isin(estimator.protect)
        kept = independent_columns(matrix, np.argsort(~safe, kind="stable").tolist())
        exact = np.setdiff1d(np.flatnonzero(~safe), kept)
        estimator.dropped_ = dict.fromkeys(names[exact[::-1]], np.inf)
        while worst := _eliminate(matrix[np.ix_(kept, kept)], safe[kept], estimator.threshold):
            estimator.dropped_ |= {names[kept[place]]: vif for place, vif in worst.items()}
            kept = [column for place, column in enumerate(kept) if place not in worst]


PATHS = [ByUpdates()]
