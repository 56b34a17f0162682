"""Scale: put the measures on a common footing, or change their shape."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    MaxAbsScaler,
    MinMaxScaler,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    SplineTransformer,
    StandardScaler,
)

from preplab.portable.detecting import Fences
from preplab.portable.scaling import positive_log, signed_log, to_bell
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, option
from preplab.runtime.words import listing
from preplab.steps.base import Action, Mention, Method, Step, describe_methods, grouped
from preplab.steps.inputs import DIVISIBLE, StepInput, need_complete, need_sizes
from preplab.steps.operations import Operation
from preplab.steps.routes import MEASURES, Route, measures, picking


class Scaler(Method):
    """A way to scale measures."""

    widens: ClassVar[bool] = False  # Whether a column becomes several, named `column_…`.


class Standard(Scaler):
    """Mean 0 and standard deviation 1. The usual choice for linear models and distances."""

    method: Literal["standard"] = "standard"
    title = "Standard"
    formula = r"z = (x - \mu) / \sigma"

    def estimator(self, data: StepInput) -> StandardScaler:
        need_sizes(data.table, "Standardising")
        return StandardScaler()


class MinMax(Scaler):
    """Stretch each column to a fixed range. One extreme value squeezes all the others."""

    method: Literal["min_max"] = "min_max"
    title = "Min-max"
    formula = r"x' = a + (b - a) \frac{x - \min}{\max - \min}"
    range: tuple[float, float] = option((0.0, 1.0), "Range", "Where the training values end up.")

    @field_validator("range")
    @classmethod
    def _rises(cls, ends: tuple[float, float]) -> tuple[float, float]:
        if ends[0] >= ends[1]:
            raise ValueError("must go from a lower number to a higher one")
        return ends

    def estimator(self, data: StepInput) -> MinMaxScaler:
        need_sizes(data.table, "Min-max scaling", DIVISIBLE)
        return MinMaxScaler(feature_range=self.range)


class MaxAbs(Scaler):
    """Between -1 and 1, with zeros and signs unchanged. For columns that are mostly zero."""

    method: Literal["max_abs"] = "max_abs"
    title = "Max-abs"
    formula = r"x' = x / \max |x|"

    def estimator(self, data: StepInput) -> MaxAbsScaler:
        need_sizes(data.table, "Max-abs scaling", DIVISIBLE)
        return MaxAbsScaler()


class Robust(Scaler):
    """Like standard, but from the median and quartiles. For columns with outliers that you keep."""

    method: Literal["robust"] = "robust"
    title = "Robust"
    formula = r"x' = (x - \text{median}) / \text{IQR}"

    def estimator(self, data: StepInput) -> RobustScaler:
        need_sizes(data.table, "Robust scaling", DIVISIBLE)
        return RobustScaler()


class Power(Scaler):
    """Bends a skewed column towards a bell. New values are held to the training range."""

    method: Literal["power"] = "power"
    title = "Power"
    formula = r"x' = ((z + 1)^\lambda - 1) / \lambda \text{ for } z \ge 0 \text{ (Yeo-Johnson)}"
    comment = "Held to the training range and centred, or the power could explode or collapse."

    def estimator(self, data: StepInput) -> Pipeline:
        if empty := [name for name, column in data.table.items() if not column.count()]:
            raise PrepError(
                f"The power transform needs values, and {listing(empty)} has none. "
                "Turn on Impute, which drops empty columns."
            )
        need_sizes(data.table, "The power transform", DIVISIBLE)
        return make_pipeline(MinMaxScaler(clip=True), StandardScaler(), PowerTransformer())


class Quantile(Scaler):
    """Replaces values by their rank. Tames any outlier, but forgets the distances."""

    method: Literal["quantile"] = "quantile"
    title = "Quantile"
    formula = r"x' = F(x) \text{, or } \Phi^{-1}(F(x))"
    output: Literal["uniform", "normal"] = option(
        "uniform", "Shape", "Flat from 0 to 1, or a bell."
    )

    def estimator(self, data: StepInput) -> Any:
        ranks = QuantileTransformer(n_quantiles=min(1000, len(data.table)), subsample=None)
        if self.output == "normal" and any(_crowds_its_ends(data.table[n]) for n in data.table):
            return make_pipeline(
                ranks, FunctionTransformer(to_bell, feature_names_out="one-to-one")
            )
        return ranks.set_params(output_distribution=self.output)


def _crowds_its_ends(column: pd.Series) -> bool:
    """Whether values lie so near the least or greatest that scikit-learn takes them for it."""
    inside = np.minimum(column - column.min(), column.max() - column)
    return bool(((inside > 0) & (inside < 1e-6)).any())


class Log(Scaler):
    """Shrinks a long tail, as in prices or counts. Zeros and negative numbers are safe."""

    method: Literal["log"] = "log"
    title = "Log"
    formula = r"x' = \text{sign}(x) \log(1 + |x|)"
    standardize: bool = option(False, "Then standardise", "Mean 0 and deviation 1.", more=True)

    def estimator(self, data: StepInput) -> Any:
        log = FunctionTransformer(signed_log, feature_names_out="one-to-one")
        return make_pipeline(log, StandardScaler()) if self.standardize else log


class PlainLog(Scaler):
    """For columns above 0, such as rates near 0.08, which adding 1 would leave nearly straight."""

    method: Literal["plain_log"] = "plain_log"
    title = "Plain log"
    formula = r"x' = \log x"
    standardize: bool = option(False, "Then standardise", "Mean 0 and deviation 1.", more=True)

    def estimator(self, data: StepInput) -> Any:
        least = data.table.min()
        if len(others := least.index[least <= 0]):
            raise PrepError(
                f"The plain logarithm needs values above 0, and {listing(others)} has others. "
                "Give it to single columns, or choose Log."
            )
        floor = {"least": float(f"{least.fillna(1).min():.2g}")}
        log = FunctionTransformer(positive_log, feature_names_out="one-to-one", kw_args=floor)
        return make_pipeline(log, StandardScaler()) if self.standardize else log


class Bins(Scaler):
    """The number of a value's bin, from 0, with equally many training rows in each bin."""

    method: Literal["bins"] = "bins"
    title = "Equal-count bins"
    formula = r"x' = \lfloor k \, F(x) \rfloor"
    n_bins: int = option(5, "Bins", "A column with many equal values gets fewer.", ge=2, le=100)

    def estimator(self, data: StepInput) -> KBinsDiscretizer:
        need_complete(data.table, "Binning")
        need_sizes(data.table, "Binning", (1e-5, 1e300))  # It merges bins narrower than 1e-8.
        return KBinsDiscretizer(self.n_bins, encode="ordinal", subsample=None)

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        return [replace(route, needs_complete="Binning") for route in super().routes(data, pick)]


class Spline(Scaler):
    """Spreads a column over several smooth bumps, so that a linear model can follow a curve."""

    method: Literal["spline"] = "spline"
    title = "Spline"
    formula = r"x \to B_1(x), \dots, B_k(x)"
    widens = True
    n_knots: int = option(5, "Knots", "More knots follow finer curves.", more=True, ge=2, le=30)
    degree: int = option(3, "Degree", "1 joins straight lines; 3 is smooth.", more=True, ge=1, le=5)
    knots: Literal["uniform", "quantile"] = option(
        "uniform", "Knot spacing", "Even, or closer where the rows are.", more=True
    )

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        """Knots that pile up on a ceiling would leave its rows outside every bump."""
        need_complete(data.table, "A spline")
        routes = []
        for name, column in data.table.items() if self.knots == "quantile" else ():
            knots = np.quantile(column, np.linspace(0, 1, self.n_knots))
            if knots[0] < knots[-2] == knots[-1]:
                spline = SplineTransformer(degree=self.degree, knots=np.unique(knots)[:, None])
                comment = "Quantiles of the training rows, less those that its ceiling repeats."
                routes.append(Route(spline, [name], self.method, comment=comment))
        capped = [route.columns[0] for route in routes]
        others = data.only(name for name in data.table if name not in capped)
        routes += super().routes(others, pick and picking(pick, capped))
        return [replace(route, needs_complete="A spline") for route in routes]

    def estimator(self, data: StepInput) -> SplineTransformer:
        widths = dict.fromkeys(data.table, self.n_knots + self.degree - 1)
        data.need_room(widths, 8, "Give splines to single columns only, or use fewer knots.")
        need_sizes(data.table, "A spline")
        return SplineTransformer(n_knots=self.n_knots, degree=self.degree, knots=self.knots)


class NoScaling(Scaler):
    """Leave the values as they are. Trees do not need scaling."""

    method: Literal["none"] = "none"
    title = "Leave as is"

    def estimator(self, data: StepInput) -> None:
        return None


AnyScaler = Annotated[Scaler, ANY_METHOD]


class Scale(Step):
    purpose = "Stop columns with large units from drowning out the rest."
    default: AnyScaler = Field(NoScaling(), description="The default for all number columns.")
    columns: dict[str, AnyScaler] = Field({}, description="Methods for single number columns.")
    clip: bool = option(
        False,
        "Hold new values to the training range",
        "So that one extreme test or new row cannot throw a model. Training rows do not change.",
    )

    def method_for(self, name: str) -> Scaler:
        return self.columns.get(name, self.default)

    def actions(self) -> list[Action]:
        return [
            Operation("limit", "Hold new values to the range of the training rows.", self._limit),
            Operation("scale", "Scale the number columns. Dummies stay 0 and 1.", self._routes),
        ]

    def _limit(self, data: StepInput) -> list[Route]:
        names = measures(data.table) if self.clip else []
        return [Route(Fences("range", 0), names, "limited", MEASURES)] if names else []

    def _routes(self, data: StepInput) -> list[Route]:
        names = measures(data.table)
        apart = {
            name: self.columns[name] for name in names if self.method_for(name) != self.default
        }
        usual = data.only(name for name in names if name not in apart)
        routes = self.default.routes(usual, picking(MEASURES, list(apart)))
        for method, columns in grouped(apart):
            routes += method.routes(data.only(columns))
        return routes

    def mentions(self) -> Iterator[Mention]:
        return (Mention(("columns", name), name, made=True) for name in self.columns)

    def describe(self) -> str:
        return describe_methods([self.default], self.columns)
