"""PCA: fitted on a few made-up rows that have the table's covariance, and so its components."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from preplab.fast.blocks import row_blocks
from preplab.fast.moments import means_and_products, stand_in_rows
from preplab.fast.path import ANY, FastPath
from preplab.portable.projecting import SteadyPCA
from preplab.runtime.parallel import in_threads

PARAMETERS = {"n_components": ANY, "whiten": ANY, "svd_solver": ["covariance_eigh"]}


class FromCovariance(FastPath):
    handles = {PCA: PARAMETERS, SteadyPCA: PARAMETERS}

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        rows, width = table.shape
        if rows < 10 * width:
            super().fit(estimator, table, y)
            return
        means, products = means_and_products(table)
        variances, axes = np.linalg.eigh(products / (rows - 1))
        stand_ins = stand_in_rows(variances * (2 * width - 1), axes)
        estimator.fit(pd.DataFrame(stand_ins, columns=table.columns))
        estimator.mean_, estimator.n_samples_ = means, rows
        estimator.singular_values_ = np.sqrt(estimator.explained_variance_ * (rows - 1))

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        axes = estimator.components_
        if estimator.whiten:
            axes = axes / np.sqrt(estimator.explained_variance_[:, None])
        scores = np.empty((len(axes), len(table)))

        def project(block: slice) -> None:
            scores[:, block] = axes @ (table.iloc[block].to_numpy(dtype=float) - estimator.mean_).T

        in_threads(project, row_blocks(table, 8192), "Transforming rows")
        return pd.DataFrame(scores.T, table.index, estimator.get_feature_names_out(), copy=False)


PATHS = [FromCovariance()]
