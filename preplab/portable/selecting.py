"""Column selectors. Measures are float64 columns; dummies are uint8."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_selection import mutual_info_classif, mutual_info_regression

from preplab.portable.frames import ColumnDropper, sample_rows


def is_constant(column: pd.Series) -> bool:
    """Whether the values differ by rounding noise at most, as 0.3 and 0.1 + 0.2 do."""
    low, high = float(np.fmin.reduce(column.to_numpy())), float(np.fmax.reduce(column.to_numpy()))
    return not high - low > 1e-14 * max(abs(low), abs(high))


def cross_products(table: pd.DataFrame, means: np.ndarray) -> np.ndarray:
    """The centred columns' products with each other, summed in blocks of rows."""
    products = np.zeros((len(means), len(means)))
    for start in range(0, len(table), 8192):
        block = table.iloc[start : start + 8192].to_numpy(dtype="float64") - means
        products += block.T @ block
    return products


def correlations(table: pd.DataFrame) -> pd.DataFrame:
    """The correlation matrix of the columns that vary."""
    table = table[[name for name, column in table.items() if not is_constant(column)]]
    means = np.array([column.to_numpy().mean() for _, column in table.items()])
    if np.isnan(means).any():
        raise ValueError(f"Fill the gaps (NaN) in {list(table.columns[np.isnan(means)])} first.")
    products = cross_products(table, means)
    norms = np.sqrt(np.diag(products))
    return pd.DataFrame(products / np.outer(norms, norms), table.columns, table.columns)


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


class VarianceSelector(ColumnDropper):
    """Drops the numeric columns whose variance is at most `threshold`, or is rounding noise."""

    def __init__(self, threshold: float = 0.0, protect: Sequence[str] = ()) -> None:
        self.threshold = threshold
        self.protect = protect

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        self.variances_ = {
            name: 0.0 if is_constant(column) else float(column.var(ddof=0))
            for name, column in table.select_dtypes("number").items()
        }
        self.dropped_ = {
            name: variance
            for name, variance in self.variances_.items()
            if variance <= self.threshold and name not in self.protect
        }


class CorrelationSelector(ColumnDropper):
    """Of two numeric columns that correlate above `threshold`, drops the later one."""

    accepts_gaps = False

    def __init__(self, threshold: float = 0.95, protect: Sequence[str] = ()) -> None:
        self.threshold = threshold
        self.protect = protect

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        matrix = correlations(table.select_dtypes("number"))
        names, values = matrix.columns, matrix.to_numpy().round(12)
        kept = names.isin(self.protect)
        self.dropped_ = {}
        for column in np.flatnonzero(~kept):
            strength = np.abs(values[column]) * kept
            twin = strength.argmax()
            kept[column] = strength[twin] <= self.threshold
            if not kept[column]:
                self.dropped_[names[column]] = (names[twin], float(values[column, twin]))


class VIFSelector(ColumnDropper):
    """Drops the measure with the highest variance inflation factor until none is above the limit.

    `dropped_` has each one's VIF at its turn. Of a tie, the last column goes.
    """

    accepts_gaps = False

    def __init__(self, threshold: float = 10.0, protect: Sequence[str] = ()) -> None:
        self.threshold = threshold
        self.protect = protect

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        self.correlations_ = correlations(table.select_dtypes("float64"))
        names, matrix = self.correlations_.columns, self.correlations_.to_numpy()
        safe = names.isin(self.protect)
        kept = independent_columns(matrix, np.argsort(~safe, kind="stable").tolist())
        exact = np.setdiff1d(np.flatnonzero(~safe), kept)
        self.dropped_ = dict.fromkeys(names[exact[::-1]], np.inf)
        while worst := self._eliminate(matrix[np.ix_(kept, kept)], safe[kept]):
            self.dropped_ |= {names[kept[place]]: vif for place, vif in worst.items()}
            kept = [column for place, column in enumerate(kept) if place not in worst]

    def _eliminate(self, matrix: np.ndarray, safe: np.ndarray) -> dict[int, float]:
        """Drop by updating one inverse, whose diagonal is the VIFs, while it stays precise."""
        inverse = np.linalg.inv(matrix)
        vifs, updates = np.where(safe, 0, np.diag(inverse)), np.zeros_like(inverse)
        limit = max(self.threshold * (1 + 1e-9), vifs.max(initial=0) / 1e4)
        worst: dict[int, float] = {}
        while vifs.max(initial=0) > limit:
            place = int(np.flatnonzero(vifs >= vifs.max() * (1 - 1e-7))[-1])
            done = updates[: len(worst)]
            update = (inverse[place] - done[:, place] @ done) / np.sqrt(vifs[place])
            updates[len(worst)], worst[place] = update, float(vifs[place])
            vifs = vifs - update**2
            vifs[place] = 0
        return worst


class BestKSelector(ColumnDropper):
    """Keeps the `k` numeric columns that share most information with the target.

    The scores come from a seeded sample of at most `sample` rows.
    """

    accepts_gaps = False

    def __init__(
        self,
        k: int = 10,
        task: str = "regression",
        protect: Sequence[str] = (),
        sample: int = 5000,
        random_state: int = 0,
    ) -> None:
        self.k = k
        self.task = task
        self.protect = protect
        self.sample = sample
        self.random_state = random_state

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        numeric = table.select_dtypes("number").reset_index(drop=True)
        rows = sample_rows(numeric, self.sample, self.random_state)
        target = np.asarray(y)[rows.index]
        score = mutual_info_regression
        if self.task == "classification":
            score, target = mutual_info_classif, pd.factorize(target)[0]
        # Single precision, so that the last digit of a value cannot reorder its neighbours.
        values = (rows - rows.min()).to_numpy(dtype="float32").astype("float64")
        dummies = (rows.dtypes == "uint8").to_numpy()
        scores = score(values, target, discrete_features=dummies, random_state=self.random_state)
        self.scores_ = pd.Series(scores.round(10), rows.columns).sort_values(
            ascending=False, kind="stable"
        )
        self.dropped_ = self.scores_[self.k :].drop(list(self.protect), errors="ignore").to_dict()
