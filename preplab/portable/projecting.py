"""Principal components."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from preplab.portable.frames import FrameTransformer


def evenly_spread(squares: np.ndarray) -> bool:
    """Whether the columns' spreads are near enough for a solver that squares their ratio."""
    return squares.max() < 1e8 * squares[squares > 0].min(initial=np.inf)


class PrincipalComponents(FrameTransformer):
    """scikit-learn's PCA, with outputs named PC1, PC2, ... and the same axes on every machine.

    `n_components` is a count, or as a float the share of variance to keep. It gives no more
    components than the data has, so it survives a refit on fewer rows or columns.
    """

    accepts_gaps = False

    def __init__(self, n_components: float = 0.95, whiten: bool = False) -> None:
        self.n_components = n_components
        self.whiten = whiten

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        values = table.to_numpy(dtype="float64", copy=True)
        self.mean_ = values.mean(axis=0)
        values -= self.mean_  # The quick solver loses all precision far from zero.
        quick = len(values) >= len(self.mean_) and evenly_spread(
            np.einsum("ij,ij->j", values, values)
        )
        pca = PCA(svd_solver="covariance_eigh" if quick else "full", copy=False).fit(values)
        noise = pca.explained_variance_[0] * (1e-13 if quick else 1e-26)
        rank = max(1, int((pca.explained_variance_ > noise).sum()))
        self.variances_ = pca.explained_variance_[:rank]
        self.shares_ = pca.explained_variance_ratio_[:rank]
        count = self.n_components
        if isinstance(count, float):
            reached = np.searchsorted(self.shares_.cumsum(), count + 1e-12, side="right")
            count = int(reached) + 1
        self.components_ = self._settle(pca.components_[:rank])[: int(count)]

    def _settle(self, axes: np.ndarray) -> np.ndarray:
        """Choose the turn of equally strong axes, and each sign, which rounding would decide."""
        apart = -np.diff(self.variances_) > 1e-9 * self.variances_[1:]
        for tied in np.split(axes, np.flatnonzero(apart) + 1):
            if len(tied) > 1:
                guide = np.random.RandomState(0).normal(size=tied.shape[::-1])
                tied[:] = np.linalg.qr(tied @ guide).Q.T @ tied
        strongest = np.abs(axes).round(8).argmax(axis=1)
        return axes * np.sign(axes[np.arange(len(axes)), strongest])[:, None]

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        axes = self.components_
        if self.whiten:
            axes = axes / np.sqrt(self.variances_[: len(axes), None])
        scores = np.empty((len(axes), len(table)))
        for start in range(0, len(table), 8192):
            block = table.iloc[start : start + 8192].to_numpy(dtype="float64") - self.mean_
            scores[:, start : start + 8192] = axes @ block.T
        names = [f"PC{place + 1}" for place in range(len(axes))]
        return pd.DataFrame(scores.T, table.index, names, copy=False)
