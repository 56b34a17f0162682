"""Means and correlations of a big table, with no copy of it."""

import numpy as np
import pandas as pd

from preplab.runtime.parallel import in_threads

Moments = tuple[np.ndarray, np.ndarray]


def is_constant(column: pd.Series) -> bool:
    """Whether the values differ by rounding noise at most, as 0.3 and 0.1 + 0.2 do."""
    values = column.to_numpy()
    return not (_varies(values[:256]) or _varies(values))  # The first few usually settle it.


def _varies(values: np.ndarray) -> bool:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return high - low > 1e-14 * max(abs(low), abs(high))


def centred(rows: pd.DataFrame, means: np.ndarray) -> np.ndarray:
    values = rows.to_numpy(dtype="float64", copy=True)
    values -= means
    return values


def means_and_products(table: pd.DataFrame) -> Moments:
    """The columns' means, and the centred columns' products with each other."""
    means = np.array([column.to_numpy().mean() for _, column in table.items()])

    def of_part(first: int) -> np.ndarray:
        products = np.zeros((len(means), len(means)))
        for start in range(first, min(first + 65_536, len(table)), 8192):
            block = centred(table.iloc[start : start + 8192], means)
            products += block.T @ block
        return products

    return means, np.sum(in_threads(of_part, range(0, len(table), 65_536), "Relating columns"), 0)


def correlations(table: pd.DataFrame) -> pd.DataFrame:
    """The correlation matrix of the columns that vary, which have no gaps."""
    table = table[[name for name, column in table.items() if not is_constant(column)]]
    products = means_and_products(table)[1]
    norms = np.sqrt(np.diag(products))
    return pd.DataFrame(products / np.outer(norms, norms), table.columns, table.columns)


def stand_in_rows(squares: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A few rows with mean 0, whose columns' products have these eigenvalues and eigenvectors."""
    half = axes.T * np.sqrt(squares.clip(0) / 2)[:, None]
    return np.vstack([half, -half])
