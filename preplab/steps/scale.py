"""Scale: put the measures on a common footing, or change their shape."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    SplineTransformer,
    StandardScaler,
)

from preplab.portable.encoding import signed_log
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, option
from preplab.runtime.words import listing
from preplab.steps.base import (
    Method,
    Operation,
    Step,
    StepInput,
    describe_methods,
    grouped,
    need_complete,
    pick,
    route,
)


class Scaler(Method):
    """A way to scale measures."""


class Standard(Scaler):
    """Mean 0 and standard deviation 1. The usual choice for linear models and distances."""

    method: Literal["standard"] = "standard"
    title = "Standard"
    formula = r"z = (x - \mu) / \sigma"

    def estimator(self, given: StepInput) -> StandardScaler:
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

    def estimator(self, given: StepInput) -> MinMaxScaler:
        return MinMaxScaler(feature_range=self.range)


class MaxAbs(Scaler):
    """Between -1 and 1, with zeros and signs unchanged. For columns that are mostly zero."""

    method: Literal["max_abs"] = "max_abs"
    title = "Max-abs"
    formula = r"x' = x / \max |x|"

    def estimator(self, given: StepInput) -> MaxAbsScaler:
        return MaxAbsScaler()


class Robust(Scaler):
    """Like standard, but from the median and quartiles. For columns with outliers that you keep."""

    method: Literal["robust"] = "robust"
    title = "Robust"
    formula = r"x' = (x - \text{median}) / \text{IQR}"

    def estimator(self, given: StepInput) -> RobustScaler:
        return RobustScaler()


class Power(Scaler):
    """Bends a skewed column towards a bell. New values are held to the training range."""

    method: Literal["power"] = "power"
    title = "Power"
    formula = r"x' = ((z + 1)^\lambda - 1) / \lambda \text{ for } z \ge 0 \text{ (Yeo-Johnson)}"

    def estimator(self, given: StepInput) -> Pipeline:
        if empty := [name for name, column in given.table.items() if not column.count()]:
            raise PrepError(
                f"The power transform needs values, and {listing(empty)} has none. "
                "Turn on Impute, which drops empty columns."
            )
        # Unbounded, a value beyond the training range explodes. Far from zero, all collapse.
        power = PowerTransformer(standardize=False)
        return make_pipeline(MinMaxScaler(clip=True), StandardScaler(), power, StandardScaler())


class Quantile(Scaler):
    """Replaces values by their rank. Tames any outlier, but forgets the distances."""

    method: Literal["quantile"] = "quantile"
    title = "Quantile"
    formula = r"x' = F(x) \text{, or } \Phi^{-1}(F(x))"
    output: Literal["uniform", "normal"] = option(
        "uniform", "Shape", "Flat from 0 to 1, or a bell."
    )

    def estimator(self, given: StepInput) -> QuantileTransformer:
        quantiles = min(1000, len(given.table))
        return QuantileTransformer(
            n_quantiles=quantiles, output_distribution=self.output, subsample=None
        )


class Log(Scaler):
    """Shrinks a long tail, as in prices or counts. Zeros and negative numbers are safe."""

    method: Literal["log"] = "log"
    title = "Log"
    formula = r"x' = \text{sign}(x) \log(1 + |x|)"
    standardize: bool = option(False, "Then standardise", "Mean 0 and deviation 1.", more=True)

    def estimator(self, given: StepInput) -> Any:
        log = FunctionTransformer(signed_log, feature_names_out="one-to-one")
        return make_pipeline(log, StandardScaler()) if self.standardize else log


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

    def estimator(self, given: StepInput) -> SplineTransformer:
        need_complete(given.table, "A spline")
        widths = dict.fromkeys(given.table, self.n_knots + self.degree - 1)
        given.need_room(widths, 8, "Give splines to single columns only, or use fewer knots.")
        return SplineTransformer(n_knots=self.n_knots, degree=self.degree, knots=self.knots)


class NoScaling(Scaler):
    """Leave the values as they are. Trees do not need scaling."""

    method: Literal["none"] = "none"
    title = "Leave as is"

    def estimator(self, given: StepInput) -> None:
        return None


AnyScaler = Annotated[Scaler, ANY_METHOD]


class Scale(Step):
    default: AnyScaler = Field(NoScaling(), description="The default for all measures.")
    columns: dict[str, AnyScaler] = Field({}, description="Methods for single measures.")

    def method_for(self, name: str) -> Scaler:
        return self.columns.get(name, self.default)

    def parts(self) -> list[Operation]:
        return [Operation("scale", "Scale the measures. Dummies stay 0 and 1.", self._build)]

    def _build(self, given: StepInput) -> Any:
        others = set(given.table) - set(given.of_dtype("float64"))
        overrides = {name: method for name, method in self.columns.items() if name not in others}
        return route([(self.default, pick("float64", list(overrides))), *grouped(overrides)], given)

    def describe(self) -> str:
        return describe_methods([self.default], self.columns)
