"""PCA: replace the numeric columns with fewer, uncorrelated ones."""

from typing import Any, ClassVar, Self

from pydantic import model_validator
from sklearn.preprocessing import StandardScaler

from preplab.portable.projecting import PrincipalComponents
from preplab.portable.routing import on, on_with_unique_names
from preplab.portable.selecting import is_constant
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import option
from preplab.runtime.words import count
from preplab.steps.base import Operation, Step, StepInput, need_complete, pick


class Pca(Step):
    """For many correlated columns, or to see a table in two or three dimensions."""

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

    def parts(self) -> list[Operation]:
        return [
            Operation(
                "standardize", "Standardise, so that units do not rule PCA.", self._standardize
            ),
            Operation(
                "pca", "Replace the numeric columns with principal components.", self._project
            ),
        ]

    def _pick(self, dtype: str, given: StepInput) -> Any:
        return pick(dtype, given.with_outputs(self.passthrough))

    def _standardize(self, given: StepInput) -> Any:
        numeric = self._pick("number", given)(given.table)
        need_complete(given.table[numeric], "PCA")
        if all(is_constant(given.table[name]) for name in numeric):
            raise PrepError(
                "PCA needs a numeric column that varies, and there is none. "
                "Turn on Encode to make numbers of categories, or turn PCA off."
            )
        given.need_room(dict.fromkeys(numeric, 1), 8, "Drop columns on the Select page first.")
        return on((StandardScaler(), self._pick("float64", given))) if self.standardize else None

    def _project(self, given: StepInput) -> Any:
        columns = self._pick("number", given)
        others = given.table.columns.difference(columns(given.table))
        combine = on_with_unique_names if any(name.startswith("PC") for name in others) else on
        return combine((PrincipalComponents(self.size, self.whiten), columns))

    def describe(self) -> str:
        return (
            count(self.components, "component")
            if self.components
            else f"{self.size:.0%} of variance"
        )
