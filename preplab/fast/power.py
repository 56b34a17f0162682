"""The Yeo-Johnson exponent of a long column, with its logarithms taken once."""

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.preprocessing import PowerTransformer

# SciPy's own bounds on the exponent are wider than REACH, for values up to LARGEST.
REACH, LARGEST = 10, 1e6
FEWEST_ROWS = 5000


class QuickPower(PowerTransformer):
    def _yeo_johnson_optimize(self, x: np.ndarray) -> float:
        if len(x) < FEWEST_ROWS or not 1e-3 < np.nanstd(x) <= np.nanmax(np.abs(x)) < LARGEST:
            return super()._yeo_johnson_optimize(x)
        above, below = np.log1p(x[x >= 0]), np.log1p(-x[x < 0])
        bent = np.empty(len(above) + len(below))
        mean_log = (above.sum() - below.sum()) / len(bent)

        def misfit(exponent: float) -> float:
            """Minus the log-likelihood of a row."""
            halves = np.split(bent, [len(above)])
            sides = zip(halves, (above, below), (exponent, 2 - exponent), (1, -1), strict=True)
            for half, logs, power, sign in sides:
                np.expm1(np.multiply(logs, power, out=half), out=half)
                half *= sign / power
            return np.log(bent.var()) / 2 - (exponent - 1) * mean_log

        found = minimize_scalar(misfit, bounds=(-REACH, REACH), options={"xatol": 1.48e-8}).x
        return found if abs(found) < 0.99 * REACH else super()._yeo_johnson_optimize(x)
