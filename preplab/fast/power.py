"""The Yeo-Johnson exponent of a long column, found on a summary of its logarithms."""

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.preprocessing import PowerTransformer

# SciPy's own bounds on the exponent are wider than REACH, for values up to LARGEST.
REACH, LARGEST = 10, 1e6
FEWEST_ROWS, BINS = 500, 2**14


def _summary(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points and their weights: two for each narrow bin, which keep its mean and spread."""
    if len(logs) < 4 * BINS or not (width := logs.max() / BINS):
        return logs, np.ones(len(logs))
    within = logs / width
    bins = within.astype("intp")
    within -= bins
    used = np.flatnonzero(counts := np.bincount(bins))
    mean, square = (np.bincount(bins, each)[used] / counts[used] for each in (within, within**2))
    spread = np.sqrt((square - mean**2).clip(0))
    return np.r_[used + mean - spread, used + mean + spread] * width, np.tile(counts[used] / 2, 2)


class QuickPower(PowerTransformer):
    def _yeo_johnson_optimize(self, x: np.ndarray) -> float:
        if len(x) < FEWEST_ROWS or not 1e-3 < np.nanstd(x) <= np.nanmax(np.abs(x)) < LARGEST:
            return super()._yeo_johnson_optimize(x)
        above, below = (_summary(np.log1p(side)) for side in (x[x >= 0], -x[x < 0]))
        logs, weights = (np.concatenate(both) for both in zip(above, below, strict=True))
        signs, weights = np.repeat([1, -1], [len(above[0]), len(below[0])]), weights / weights.sum()
        mean_log = (signs * logs * weights).sum()

        def misfit(exponent: float) -> float:
            """Minus the log-likelihood of a row."""
            powers = 1 + signs * (exponent - 1)
            bent = signs * np.expm1(powers * logs) / powers
            bent -= (bent * weights).sum()
            return np.log((bent * bent * weights).sum()) / 2 - (exponent - 1) * mean_log

        found = minimize_scalar(misfit, bounds=(-REACH, REACH), options={"xatol": 1.48e-8}).x
        return found if abs(found) < 0.99 * REACH else super()._yeo_johnson_optimize(x)
