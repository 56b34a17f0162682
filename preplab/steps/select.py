"""Select: drop columns that are flat, repeated or uninformative."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar

from pydantic import Field
from sklearn.feature_selection import VarianceThreshold

from preplab.fast.moments import is_constant
from preplab.fast.selectors import variance_of
from preplab.portable.selecting import BestKSelector, CorrelationSelector, VIFSelector
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings, option
from preplab.runtime.words import count, number, quote
from preplab.steps.base import Action, Mention, Path, Step
from preplab.steps.inputs import StepInput, need_complete, need_sizes
from preplab.steps.operations import Operation
from preplab.steps.routes import MEASURES, NUMERIC, Route, leaving_out, measures, numeric, picking


class Filter(Settings):
    """A rule for dropping columns. Its docstring is its help."""

    title: ClassVar[str]
    formula: ClassVar[str]
    about: ClassVar[str]
    subject: ClassVar[str]  # What a refusal calls it.
    protect: list[str] = Field([], description="Columns that this filter never drops.")

    def routes(self, data: StepInput, protect: list[str]) -> list[Route]:
        raise NotImplementedError

    def reason(self, selector: Any, name: str) -> str:
        raise NotImplementedError

    def _among(self, data: StepInput, pick: Any, selector: Any) -> list[Route]:
        """A selector that compares some columns, which must be complete or else constant."""
        names = pick(data.table.head(0))
        flat = [name for name in names if is_constant(data.table[name])]
        need_complete(data.table[names].drop(columns=flat), self.subject)
        need_sizes(data.table[names], self.subject)
        if len(flat) == len(names):
            return []
        pick = picking(pick, [name for name in flat if data.table[name].hasnans])
        label = type(self).__name__.lower()
        names = pick(data.table.head(0))
        return [Route(selector, names, label, pick, joint=True, reason=self.reason)]


class Variance(Filter):
    """Drops columns that hardly vary. At 0 it drops only the constant ones."""

    title = "Variance"
    formula = r"\text{Var}(x) = \tfrac1n \sum (x_i - \bar x)^2"
    about = "Drop columns that hardly vary."
    threshold: float = option(0.0, "Variance threshold", "In the column's units, squared.", ge=0)

    def routes(self, data: StepInput, protect: list[str]) -> list[Route]:
        table = data.table[[name for name in numeric(data.table) if name not in protect]]
        flat = [name for name, column in table.items() if is_constant(column)]
        others = [name for name in table if name not in flat]
        if self.threshold:
            need_sizes(table, "The variance")
        if not any(variance_of(table[name]) > self.threshold for name in others):
            # scikit-learn raises an error if it would keep none of its columns.
            variances = {name: 0 if name in flat else variance_of(table[name]) for name in table}
            return leaving_out({name: self._why(variances[name]) for name in table})
        # It takes rounding noise for variance, even that of a constant with gaps.
        noise = [name for name in flat if table[name].hasnans or table[name].nunique() > 1]
        names = [name for name in table if name not in noise]
        pick = picking(NUMERIC, [*protect, *noise])
        route = Route(VarianceThreshold(self.threshold), names, "varying", pick, reason=self.reason)
        return [*leaving_out(dict.fromkeys(noise, self._why(0))), route]

    def reason(self, selector: Any, name: str) -> str:
        variance = selector.variances_[list(selector.feature_names_in_).index(name)]
        return self._why(variance if variance > 1e-24 else 0)

    def _why(self, variance: float) -> str:
        if variance == 0:
            return "it is constant"
        return f"its variance, {number(variance)}, is not above {number(self.threshold)}"


class Correlation(Filter):
    """Of two columns that say nearly the same, drops the later one. It covers dummies too."""

    title = "Correlation"
    formula = r"r = \text{Cov}(x, y) / \sigma_x \sigma_y"
    about = "Drop one of each pair of columns that move together."
    subject = "The correlation filter"
    threshold: float = option(0.95, "Correlation limit", "Either sign counts.", gt=0, lt=1)

    def routes(self, data: StepInput, protect: list[str]) -> list[Route]:
        data.need_room(
            dict.fromkeys(numeric(data.table), 1), 1, "Cap the levels on the Encode page."
        )
        return self._among(data, NUMERIC, CorrelationSelector(self.threshold, protect))

    def reason(self, selector: Any, name: str) -> str:
        twin, correlation = selector.dropped_[name]
        return f"its correlation with {quote(twin)} is {correlation:.3f}"


class VIF(Filter):
    """Drops number columns that the others predict, one at a time. It steadies a regression."""

    title = "VIF"
    formula = r"\text{VIF}_j = 1 / (1 - R_j^2)"
    subject = "VIF"
    about = "Drop number columns that the others predict, one at a time."
    threshold: float = option(10.0, "VIF threshold", "5 is strict and 10 is usual.", ge=1)

    def routes(self, data: StepInput, protect: list[str]) -> list[Route]:
        routes = self._among(data, MEASURES, VIFSelector(self.threshold, protect))
        varied = sum(not is_constant(data.table[name]) for name in measures(data.table))
        if varied >= len(data.table):
            raise PrepError(
                f"VIF needs more rows than columns, but there are {count(len(data.table), 'row')} "
                f"and {count(varied, 'number column')}, so the others predict any one exactly. "
                "Use the correlation filter or PCA instead."
            )
        return routes

    def reason(self, selector: Any, name: str) -> str:
        if math.isinf(vif := selector.dropped_[name]):
            return "other columns give it exactly, so its VIF is infinite"
        return f"its VIF, {number(vif)}, is above {number(self.threshold)}"


class BestK(Filter):
    """Keeps the columns that tell most about the target, each judged alone."""

    title = "Best k"
    formula = r"I(x; y) = \sum p(x, y) \log \frac{p(x, y)}{p(x)\, p(y)}"
    subject = "Mutual information"
    about = "Keep the columns that share most information with the target."
    k: int = option(10, "Columns to keep", "Protected columns stay as well.", ge=1)

    @staticmethod
    def sample(columns: int) -> int:
        """Fewer rows for wider tables, since each column is scored on its own."""
        return max(1000, min(10_000, 2_000_000 // max(1, columns)))

    def routes(self, data: StepInput, protect: list[str]) -> list[Route]:
        task, names = data.need_target("Keeping the best k"), numeric(data.table)
        need_complete(data.table[names], self.subject)
        need_sizes(data.table[names], self.subject, (1e-37, 1e37))  # It is in single precision.
        if names and len(data.table) < max(5, 2 * data.classes):
            raise PrepError(
                "Mutual information needs at least 5 training rows, and 2 for each class, but "
                f"there are {len(data.table)}. Turn off Best k."
            )
        selector = BestKSelector(self.k, task, protect, self.sample(len(names)), data.seed)
        route = Route(selector, names, "best", NUMERIC, joint=True, reason=self.reason)
        return [route] if names else []

    def reason(self, selector: Any, name: str) -> str:
        score = selector.dropped_[name]
        return f"its mutual information with the target, {score:.3f}, is not in the best {self.k}"


FILTERS: dict[str, type[Filter]] = {
    "variance": Variance,
    "correlation": Correlation,
    "vif": VIF,
    "best_k": BestK,
}


class Select(Step):
    purpose = "Drop columns that never vary or that repeat others, so that a model is steadier."
    changes = "columns"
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

    def actions(self) -> list[Action]:
        return [
            Operation(name, rule.about, partial(self._routes, rule))
            for name, rule in self.filters.items()
        ]

    def _routes(self, rule: Filter, data: StepInput) -> list[Route]:
        return rule.routes(data, data.with_outputs([*self.protect, *rule.protect]))

    def mentions(self) -> Iterator[Mention]:
        lists: dict[Path, list[str]] = {("protect",): self.protect}
        lists |= {(name, "protect"): rule.protect for name, rule in self.filters.items()}
        return (Mention(path, name, made=True) for path in lists for name in lists[path])

    def describe(self) -> str:
        return ", ".join(
            r.title if r.title.isupper() else r.title.lower() for r in self.filters.values()
        )
