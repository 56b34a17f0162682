"""Select: drop columns that are flat, repeated or uninformative."""

import math
from typing import Any, ClassVar

from pydantic import Field

from preplab.portable.selecting import (
    BestKSelector,
    CorrelationSelector,
    VarianceSelector,
    VIFSelector,
    is_constant,
)
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings, option
from preplab.runtime.words import count, number, quote
from preplab.steps.base import Operation, Step, StepInput, need_complete


class Filter(Settings):
    """A rule for dropping columns. Its docstring is its help."""

    title: ClassVar[str]
    formula: ClassVar[str]
    about: ClassVar[str]
    protect: list[str] = Field([], description="Columns that this filter never drops.")

    def estimator(self, given: StepInput, protect: list[str]) -> Any:
        raise NotImplementedError

    def reason(self, evidence: Any) -> str:
        raise NotImplementedError


def _need_complete(given: StepInput, dtype: str, what: str) -> list[str]:
    """The columns that vary, which must have no gaps."""
    names = [name for name in given.of_dtype(dtype) if not is_constant(given.table[name])]
    need_complete(given.table[names], what)
    return names


class Variance(Filter):
    """Drops columns that hardly vary. At 0 it drops only the constant ones."""

    title = "Variance"
    formula = r"\text{Var}(x) = \tfrac1n \sum (x_i - \bar x)^2"
    about = "Drop columns that hardly vary."
    threshold: float = option(0.0, "Variance threshold", "In the column's units, squared.", ge=0)

    def estimator(self, given: StepInput, protect: list[str]) -> VarianceSelector:
        return VarianceSelector(self.threshold, protect)

    def reason(self, evidence: float) -> str:
        if evidence == 0:
            return "it is constant"
        return f"its variance, {number(evidence)}, is not above {number(self.threshold)}"


class Correlation(Filter):
    """Of two columns that say nearly the same, drops the later one. It covers dummies too."""

    title = "Correlation"
    formula = r"r = \text{Cov}(x, y) / \sigma_x \sigma_y"
    about = "Drop one of each pair of columns that move together."
    threshold: float = option(0.95, "Correlation limit", "Either sign counts.", gt=0, lt=1)

    def estimator(self, given: StepInput, protect: list[str]) -> CorrelationSelector:
        names = _need_complete(given, "number", "The correlation filter")
        given.need_room(dict.fromkeys(names, 1), 1, "Cap the levels on the Encode page.")
        return CorrelationSelector(self.threshold, protect)

    def reason(self, evidence: tuple[str, float]) -> str:
        return f"its correlation with {quote(evidence[0])} is {evidence[1]:.3f}"


class VIF(Filter):
    """Drops measures that the others predict, one at a time. It steadies a regression."""

    title = "VIF"
    formula = r"\text{VIF}_j = 1 / (1 - R_j^2)"
    about = "Drop measures that the other measures predict, one at a time."
    threshold: float = option(10.0, "VIF threshold", "5 is strict and 10 is usual.", ge=1)

    def estimator(self, given: StepInput, protect: list[str]) -> VIFSelector:
        measures = _need_complete(given, "float64", "VIF")
        if len(measures) >= len(given.table):
            raise PrepError(
                "VIF needs more rows than measures, but there are "
                f"{count(len(given.table), 'row')} "
                f"and {count(len(measures), 'measure')}, so the others "
                "predict any of them exactly. "
                "Use the correlation filter or PCA instead."
            )
        return VIFSelector(self.threshold, protect)

    def reason(self, evidence: float) -> str:
        if math.isinf(evidence):
            return "other columns give it exactly, so its VIF is infinite"
        return f"its VIF, {number(evidence)}, is above {number(self.threshold)}"


class BestK(Filter):
    """Keeps the columns that tell most about the target, each judged alone."""

    title = "Best k"
    formula = r"I(x; y) = \sum p(x, y) \log \frac{p(x, y)}{p(x)\, p(y)}"
    about = "Keep the columns that share most information with the target."
    k: int = option(10, "Columns to keep", "Protected columns stay as well.", ge=1)

    @staticmethod
    def sample(columns: int) -> int:
        """Fewer rows for wider tables, since each column is scored on its own."""
        return max(1000, min(10_000, 2_000_000 // max(1, columns)))

    def estimator(self, given: StepInput, protect: list[str]) -> BestKSelector | None:
        task = given.need_target("Keeping the best k")
        if not (numeric := given.of_dtype("number")):
            return None
        need_complete(given.table[numeric], "Mutual information")
        if len(given.table) < max(5, 2 * given.classes):
            raise PrepError(
                "Mutual information needs at least 5 training rows, and 2 "
                "for each class, but there "
                f"are {len(given.table)}. Turn off Best k."
            )
        return BestKSelector(self.k, task, protect, self.sample(len(numeric)), given.seed)

    def reason(self, evidence: float) -> str:
        return (
            f"its mutual information with the target, {evidence:.3f}, is not in the best {self.k}"
        )


FILTERS: dict[str, type[Filter]] = {
    "variance": Variance,
    "correlation": Correlation,
    "vif": VIF,
    "best_k": BestK,
}


class Select(Step):
    variance: Variance | None = Field(None, description="Runs first.")
    correlation: Correlation | None = Field(None, description="Runs second.")
    vif: VIF | None = Field(None, description="Runs third.")
    best_k: BestK | None = Field(None, description="Runs last.")
    protect: list[str] = option(
        [], "Protect columns", "No filter drops these, or a category's dummies.", more=True
    )

    @property
    def filters(self) -> dict[str, Filter]:
        return {name: value for name, value in self if isinstance(value, Filter)}

    def parts(self) -> list[Operation]:
        return [self._part(name, rule) for name, rule in self.filters.items()]

    def _part(self, name: str, rule: Filter) -> Operation:
        def build(given: StepInput) -> Any:
            return rule.estimator(given, given.with_outputs([*self.protect, *rule.protect]))

        return Operation(name, rule.about, build, rule.reason)

    def describe(self) -> str:
        return ", ".join(
            r.title if r.title.isupper() else r.title.lower() for r in self.filters.values()
        )
