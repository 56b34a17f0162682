"""PCA: replace the numeric columns with fewer, uncorrelated ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import model_validator
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, PowerTransformer, StandardScaler

from preplab.fast.moments import Moments, is_constant, means_and_products
from preplab.portable.projecting import SteadyPCA, component_names
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import option
from preplab.runtime.words import count
from preplab.steps.base import Action, Mention, Step
from preplab.steps.inputs import StepInput, need_complete, need_sizes
from preplab.steps.operations import Operation
from preplab.steps.routes import MEASURES, NUMERIC, Route, measures, numeric, picking, steps_of

ALL_VARIANCE = 0.9999999999  # scikit-learn takes no share of 1.


@dataclass(frozen=True)
class Spectrum:
    """All the components that a table has, and what scikit-learn's PCA must be spared on it.

    `settled` is how many leading axes no rounding can flip or turn.
    """

    variances: np.ndarray
    shares: np.ndarray
    solver: str
    is_far_from_zero: bool
    settled: int
    moments: Moments

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        (means, products), rows = means_and_products(table), len(table)
        squares = np.diag(products)
        least = squares[squares > 0].min()
        # The quick solver squares the ratio of the columns' spreads.
        quick = rows >= len(means) and table.size > 500_000 and squares.max() < 1e8 * least
        if quick:
            strengths, axes = (part[..., ::-1] for part in np.linalg.eigh(products))
        else:
            _, sizes, turned = np.linalg.svd(table.to_numpy(float) - means, full_matrices=False)
            strengths, axes = sizes**2, turned.T
        real = strengths[strengths > strengths[0] * (1e-13 if quick else 1e-26)]
        ends = axes[:, : len(real)].max(axis=0) + axes[:, : len(real)].min(axis=0)
        flips = np.abs(ends) < 1e-7  # Its two heaviest columns pull opposite ways.
        turns = np.r_[-np.diff(real) <= 1e-9 * real[1:], False]
        settled = int(np.argmax(np.r_[flips | turns, True]))
        is_far = bool(np.abs(means).max() > 1e4 * np.sqrt(least / rows))
        solver = "covariance_eigh" if quick else "full"
        return cls(
            real / (rows - 1), real / squares.sum(), solver, is_far, settled, (means, products)
        )

    def count_for(self, share: float) -> int:
        reached = np.searchsorted(self.shares.cumsum(), share + 1e-12, side="right")
        return min(int(reached) + 1, len(self.shares))


class Pca(Step):
    """For many correlated columns, or to see a table in two or three dimensions."""

    purpose = "Squeeze many related columns into a few that hold most of the variation."
    changes = "variance"
    formula: ClassVar[str] = (
        r"\text{PC}_k = (x - \bar x) \cdot v_k,\ v_k \text{ an eigenvector of the covariance}"
    )
    variance: float | None = option(
        None, "Variance to keep", "As a share. Default: 0.95.", gt=0, le=1
    )
    components: int | None = option(None, "Components", "At most as many as the data has.", ge=1)
    standardize: bool = option(
        True, "Standardise first", "Otherwise large units rule. Dummies stay 0 and 1."
    )
    whiten: bool = option(False, "Whiten", "Give every component variance 1.", more=True)
    passthrough: list[str] = option(
        [], "Pass through", "These stay as they are, beside the components.", more=True
    )

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.variance is not None and self.components is not None:
            raise ValueError("takes either variance or components, not both")
        return self

    @property
    def size(self) -> float:
        return self.components or float(self.variance or 0.95)

    def actions(self) -> list[Action]:
        return [
            Operation(
                "standardize", "Standardise, so that units do not rule PCA.", self._standardize
            ),
            Operation(
                "pca", "Replace the numeric columns with principal components.", self._project
            ),
        ]

    def _standardize(self, data: StepInput) -> list[Route]:
        passed = data.with_outputs(self.passthrough)
        table = data.table[[name for name in numeric(data.table) if name not in passed]]
        need_complete(table, "PCA")
        if all(is_constant(column) for _, column in table.items()):
            raise PrepError(
                "PCA needs a numeric column that varies, and there is none. "
                "Turn on Encode to make numbers of categories, or turn PCA off."
            )
        need_sizes(table, "PCA")
        data.need_room(dict.fromkeys(table, 1), 8, "Drop columns on the Select page first.")
        done = _standardised(data)
        names = [name for name in measures(table) if name not in done]
        pick = None if done else picking(MEASURES, passed)
        route = Route(StandardScaler(), names, "unscaled", pick)
        return [route] if names and self.standardize else []

    def _project(self, data: StepInput) -> list[Route]:
        pick = picking(NUMERIC, data.with_outputs(self.passthrough))
        names = pick(data.table.head(0))
        spectrum = data.remember(("spectrum", names), lambda: Spectrum.of(data.table[names]))
        kept = min(self.components or spectrum.count_for(self.size), len(spectrum.shares))
        kind = PCA if kept <= spectrum.settled else SteadyPCA
        steps = [
            *([StandardScaler(with_std=False)] if spectrum.is_far_from_zero else []),
            kind(self._wanted(spectrum, kept), whiten=self.whiten, svd_solver=spectrum.solver),
            FunctionTransformer(feature_names_out=component_names),
        ]
        comment = "Centred first, or large values would cost precision." if len(steps) > 2 else ""
        together: dict[str, Any] = {"joint": True, "mixes": True, "needs_complete": "PCA"}
        return [
            Route(
                make_pipeline(*steps),
                names,
                "projected",
                pick,
                comment,
                evidence=spectrum,
                moments=spectrum.moments,
                **together,
            )
        ]

    def _wanted(self, spectrum: Spectrum, kept: int) -> float:
        """A share survives a refit on fewer columns. It serves unless rounding could miscount."""
        share = ALL_VARIANCE if kept == len(spectrum.shares) and self.size >= 1 else self.size
        reached = np.r_[0, spectrum.shares.cumsum()]
        is_clear = reached[kept - 1] + 1e-11 < share < reached[kept] - 1e-11
        return share if is_clear and self.components != kept else kept

    def mentions(self) -> Iterator[Mention]:
        return (Mention(("passthrough",), name, made=True) for name in self.passthrough)

    def describe(self) -> str:
        return (
            count(self.components, "component")
            if self.components
            else f"{self.size:.0%} of variance"
        )


def _standardised(data: StepInput) -> set[str]:
    """The columns that the operation before this one has left with mean 0 and deviation 1."""
    routes = [route for operation in data.earlier[-1:] for route in operation.routes]
    return {
        name
        for route in routes
        if any(
            type(step) in (StandardScaler, PowerTransformer)
            for step in steps_of(route.estimator)[-1:]
        )
        for name in route.outputs
    }
