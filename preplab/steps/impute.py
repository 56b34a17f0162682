"""Impute: drop hollow columns, mark the gaps, then fill them."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Annotated, ClassVar, Literal

from pydantic import Field
from sklearn.impute import IterativeImputer, SimpleImputer
from sklearn.preprocessing import FunctionTransformer

from preplab.codegen.formatting import function
from preplab.codegen.printer import Code, Printer
from preplab.portable.filling import (
    MedianDate,
    ModelFill,
    SteadyKNNImputer,
    gap_flag_names,
    gap_flags,
)
from preplab.reading.options import ColumnType
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, option
from preplab.runtime.words import listing, quote
from preplab.steps.base import Action, Mention, Method, Step, describe_methods, grouped
from preplab.steps.inputs import StepInput, count_gaps, need_sizes
from preplab.steps.operations import Operation
from preplab.steps.routes import Route, leaving_out, measures
from preplab.steps.row_actions import Removal, RowAction

ITERATIVE_SAMPLE = 20_000
GAP_LEVEL = "missing"


class Imputer(Method):
    fills: ClassVar[tuple[ColumnType, ...]] = ("number",)
    reads_others: ClassVar[bool] = False
    learns: ClassVar[bool] = True  # Whether the fill comes from the data, and so can be compared.


class Median(Imputer):
    """The middle value. A safe default, since extreme values do not move it."""

    method: Literal["median"] = "median"
    title = "Median"
    formula = r"\hat x = \text{median}(x)"

    def estimator(self, data: StepInput) -> SimpleImputer:
        return SimpleImputer(strategy="median")


class Mean(Imputer):
    """The average. For symmetric columns with no extreme values."""

    method: Literal["mean"] = "mean"
    title = "Mean"
    formula = r"\hat x = \tfrac1n \sum x_i"

    def estimator(self, data: StepInput) -> SimpleImputer:
        need_sizes(data.table, "The mean")
        return SimpleImputer(strategy="mean")


class MostFrequent(Imputer):
    """The commonest value. For categories and counts with few gaps."""

    method: Literal["most_frequent"] = "most_frequent"
    title = "Most frequent"
    formula = r"\hat x = \text{mode}(x)"
    fills = ("number", "category")

    def estimator(self, data: StepInput) -> SimpleImputer:
        return SimpleImputer(strategy="most_frequent")


class Constant(Imputer):
    """A value that you choose. For gaps with a known meaning, such as no garage, so 0 cars."""

    method: Literal["constant"] = "constant"
    title = "Constant"
    learns = False
    formula = r"\hat x = c"
    fills = ("number", "category")
    value: str | int | float | None = option(
        None, "Value", "Default: 0 for numbers and `missing` for categories."
    )

    def estimator(self, data: StepInput) -> SimpleImputer:
        if not measures(data.table):
            level = GAP_LEVEL if self.value in (None, "") else str(self.value)
            return SimpleImputer(strategy="constant", fill_value=level)
        try:
            number = float(self.value or 0)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise PrepError(
                f"{quote(self.value)} is no number, so it cannot fill {listing(data.table, 3)}. "
                "Give a number, such as 0 or -1.5."
            )
        return SimpleImputer(strategy="constant", fill_value=number)


class OwnLevel(Imputer):
    """Gaps become the level `missing`. For categories where being absent says something."""

    method: Literal["own_level"] = "own_level"
    title = "Own level"
    formula = r"\hat x = \texttt{missing}"
    fills = ("category",)

    def estimator(self, data: StepInput) -> SimpleImputer:
        return SimpleImputer(strategy="constant", fill_value=GAP_LEVEL)


class Neighbours(Imputer):
    """The average of the most similar rows. For columns that move with others, in any shape."""

    method: Literal["knn"] = "knn"
    title = "KNN"
    formula = r"\hat x = \tfrac1k \sum_{j \in \text{nearest rows}} x_j"
    reads_others = True
    n_neighbors: int = option(5, "Neighbours", "How many rows to average.", more=True, ge=1, le=100)

    def estimator(self, data: StepInput) -> ModelFill:
        imputer = SteadyKNNImputer(n_neighbors=self.n_neighbors)
        # Every row with a gap is compared with every learned row, in every column.
        sample = 5000 if data.table.size <= 1_000_000 else 1500
        return ModelFill(imputer, sample=sample, random_state=data.seed)


class Iterative(Imputer):
    """A regression on the other columns, repeated. For columns related along straight lines."""

    method: Literal["iterative"] = "iterative"
    title = "Iterative"
    formula = r"\hat x_j = \beta_0 + \sum_{k \ne j} \beta_k x_k"
    reads_others = True
    max_iter: int = option(
        10, "Rounds", "The most passes over the columns.", more=True, ge=1, le=50
    )

    def estimator(self, data: StepInput) -> ModelFill:
        # Each column gets a regression on each other one, so wide tables need a cheaper form.
        width = list(data.types.values()).count("number")
        imputer = IterativeImputer(
            max_iter=self.max_iter if width <= 200 else 1,
            n_nearest_features=20 if width > 50 else None,
            random_state=data.seed,
        )
        return ModelFill(imputer, sample=ITERATIVE_SAMPLE, random_state=data.seed)


class NoFill(Imputer):
    """Leave the gaps, for a model that accepts them."""

    method: Literal["none"] = "none"
    title = "Leave gaps"
    learns = False
    fills = ("number", "category", "date")

    def estimator(self, data: StepInput) -> None:
        return None


AnyImputer = Annotated[Imputer, ANY_METHOD]


class Impute(Step):
    purpose = "Most models refuse gaps. Fill them with values learned from the training rows."
    changes = "gaps"
    only_for = {"numbers": "number", "categories": "category"}
    numbers: AnyImputer = Field(
        NoFill(), description="The default for numbers. Unless it is none, dates get their median."
    )
    categories: AnyImputer = Field(NoFill(), description="The default for categories.")
    columns: dict[str, AnyImputer] = Field({}, description="Methods for single columns.")
    indicators: bool = option(
        False, "Add missing-value indicators", "A 0/1 column for each column with gaps.", more=True
    )
    indicators_for: Literal["all", "numbers"] = option(
        "all", "Indicators for", "A category whose gaps are a level needs none.", more=True
    )
    max_gap_share: float | None = option(
        None,
        "Drop columns above this share of gaps",
        "Empty ones always go.",
        more=True,
        ge=0,
        le=1,
    )
    drop_rows: bool = option(
        False, "Drop training rows with gaps", "Test and new rows are filled instead.", more=True
    )

    def method_for(self, name: str, kind: ColumnType) -> Imputer:
        return self.columns.get(name, self.numbers if kind == "number" else self.categories)

    def actions(self) -> list[Action]:
        models = {repr(m): m for m in (self.numbers, *self.columns.values()) if m.reads_others}
        return [
            Operation("drop_sparse", "Drop columns with too few values.", self._drop_sparse),
            *([RowAction(_rows_with_gaps)] if self.drop_rows else []),
            Operation("indicators", "Record where the gaps were.", self._indicators, "add"),
            *(
                Operation(
                    f"model_fill_{place}" if place > 1 else "model_fill",
                    "Predict gaps from all the number columns.",
                    partial(self._model_fill, method),
                )
                for place, method in enumerate(models.values(), 1)
            ),
            Operation(
                "impute", "Fill gaps with values learned from the training rows.", self._fill
            ),
        ]

    def _drop_sparse(self, data: StepInput) -> list[Route]:
        shares = {name: gaps / len(data.table) for name, gaps in count_gaps(data.table).items()}
        most = 1.0 if self.max_gap_share is None else self.max_gap_share
        return leaving_out(
            {
                name: _too_sparse(share)
                for name, share in shares.items()
                if share > most or share == 1
            }
        )

    def _indicators(self, data: StepInput) -> list[Route]:
        names = data.sources("number") if self.indicators_for == "numbers" else list(data.table)
        if not (holed := list(count_gaps(data.table[names])) if self.indicators else []):
            return []
        flags = FunctionTransformer(gap_flags, feature_names_out=gap_flag_names)
        return [Route(flags, holed, "with_gaps")]

    def _groups(self, data: StepInput, kind: ColumnType) -> list[tuple[Imputer, list[str]]]:
        methods = {name: self.method_for(name, kind) for name in data.sources(kind)}
        for name, method in methods.items():
            if kind not in method.fills:
                able = [other.title for other in Imputer.__subclasses__() if kind in other.fills]
                raise PrepError(
                    f"{method.title} cannot fill {quote(name)}, which is a {kind}. "
                    f"Choose one of: {', '.join(able)}."
                )
        return grouped(methods)

    def _model_fill(self, model: Imputer, data: StepInput) -> list[Route]:
        numbers = data.sources("number")
        for method, names in self._groups(data, "number"):
            if method == model:
                need_sizes(data.table[numbers], method.title)
                fill = model.estimator(data).set_params(columns=None if names == numbers else names)
                return [Route(fill, numbers, method.method, joint=True)]
        return []

    def _fill(self, data: StepInput) -> list[Route]:
        groups = self._groups(data, "number") + self._groups(data, "category")
        routes = [
            route
            for method, names in groups
            if not method.reads_others
            for route in method.routes(data.only(names))
        ]
        dates = [name for name in data.sources("date") if name not in self.columns]
        if dates and self.numbers.method != "none":
            routes.append(Route(MedianDate(), dates, "filled"))
        return routes

    def mentions(self) -> Iterator[Mention]:
        for name, method in self.columns.items():
            yield Mention(("columns", name), name, method.fills)

    def describe(self) -> str:
        return describe_methods([self.numbers, self.categories], self.columns)


def _too_sparse(share: float) -> str:
    return (
        "it is empty in the training rows" if share == 1 else f"{share:.0%} of its values are gaps"
    )


def _rows_with_gaps(data: StepInput) -> Removal:
    names, about = list(data.table), "Drop the training rows that have gaps."

    def code(printer: Printer) -> Code:
        subset = printer.any_order(names, "COMPLETE")
        dropping = function(
            "complete_rows(train)", about, [f"return train.dropna(subset={subset})"]
        )
        return Code(["train = complete_rows(train)"], [dropping])

    holed = data.table.index[data.table.isna().any(axis=1)]
    return Removal(holed, "training row with gaps", about, code)
