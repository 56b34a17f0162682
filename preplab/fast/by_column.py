"""Scalers that are slow to fit, and learn of each column alone: columns on every core."""

from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import PowerTransformer, QuantileTransformer, RobustScaler

from preplab.fast.blocks import InBlocks
from preplab.fast.path import ANY
from preplab.fast.power import QuickPower
from preplab.runtime.parallel import in_threads

LEARNED = {
    PowerTransformer: ["lambdas_", "_scaler.mean_", "_scaler.var_", "_scaler.scale_"],
    QuantileTransformer: ["quantiles_"],
    RobustScaler: ["center_", "scale_"],
}


class ByColumn(InBlocks):
    handles = {
        PowerTransformer: {},
        QuantileTransformer: {"n_quantiles": ANY, "output_distribution": ANY, "subsample": [None]},
        RobustScaler: {"quantile_range": ANY},
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        count = min(table.shape[1], 1 + table.size // 100_000)
        groups = np.array_split(np.arange(table.shape[1]), count)

        def fit_group(group: np.ndarray) -> Any:
            if type(estimator) is PowerTransformer:
                return QuickPower().fit(table.iloc[:, group])
            # Quantiles are found far sooner after NumPy's sort than by its partial one.
            return clone(estimator).fit(np.sort(table.iloc[:, group].to_numpy().T).T)

        fits = in_threads(fit_group, groups, "Fitting columns")
        rows = getattr(estimator, "n_quantiles", 2)
        estimator.fit(pd.DataFrame(0.0, table.index[:rows], table.columns))
        for learned in map(attrgetter, LEARNED[type(estimator)]):
            learned(estimator)[...] = np.concatenate([learned(part) for part in fits], axis=-1)


PATHS = [ByColumn()]
