"""Principal components."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.decomposition import PCA


def component_names(step: Any, names: Sequence[str]) -> list[str]:
    return [f"PC{number}" for number in range(1, len(names) + 1)]


class SteadyPCA(PCA):
    """PCA for columns that tie, where rounding would choose each axis's sign and turn."""

    def fit(self, X: Any, y: Any = None) -> Self:
        every = PCA(svd_solver=self.svd_solver).fit(X)
        axes, variances = every.components_, every.explained_variance_
        for tied in np.split(axes, 1 + np.flatnonzero(-np.diff(variances) > 1e-9 * variances[1:])):
            guide = np.random.RandomState(0).normal(size=tied.shape[::-1])
            tied[:] = np.linalg.qr(tied @ guide).Q.T @ tied
        axes *= np.sign(axes[range(len(axes)), abs(axes).round(8).argmax(axis=1)])[:, None]
        self.components_ = axes[: super().fit(X).n_components_]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        return self.fit(X).transform(X)
