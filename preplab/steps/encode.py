"""Encode: turn categories and dates into numbers."""

from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator
from sklearn.model_selection import KFold
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from preplab.portable.encoding import DateParts, FrequencyEncoder
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, option
from preplab.runtime.words import count, listing, quote
from preplab.steps.base import Method, Operation, Step, StepInput, describe_methods, grouped, route
from preplab.steps.ordering import natural_order

DatePart = Literal["year", "month", "day", "weekday", "hour", "minute"]


def level_counts(column: pd.Series) -> pd.Series:
    """The rows for each level that occurs, gaps included, the commonest first.

    Equally common levels are in alphabetical order, with the gap last.
    """
    levels = pd.Categorical(column)
    counts = np.roll(
        np.bincount(levels.codes.astype(np.intp) + 1, minlength=len(levels.categories) + 1), -1
    )
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    names = np.append(levels.categories.to_numpy(dtype=object), np.nan)
    return pd.Series(counts[order], pd.Index(names[order], dtype=object), name="count")


def levels_of(column: pd.Series) -> list[str]:
    return sorted(level_counts(column).index.dropna())


class Encoder(Method):
    def settled_for(self, name: str, given: StepInput) -> Self:
        """These settings, with whatever they leave open decided for one column."""
        return self

    def width(self, column: pd.Series, given: StepInput) -> int:
        """How many columns this one will become."""
        return 1


class OneHot(Encoder):
    """A 0/1 column for each level. The safe default when levels have no order."""

    method: Literal["one_hot"] = "one_hot"
    title = "One-hot"
    formula = r"x_\ell = 1 \text{ if } x = \ell \text{, else } 0"
    widens = True
    drop: Literal[None, "first", "if_binary"] = option(
        None,
        "Drop a dummy",
        "For plain regression. An unseen level then looks like the dropped one.",
    )
    max_categories: int | None = option(
        50, "Most levels", "The rarest levels beyond this share one column.", more=True, ge=2
    )
    min_frequency: int | None = option(
        None, "Group levels with fewer rows than", "These share one column.", more=True, ge=1
    )

    def estimator(self, given: StepInput) -> OneHotEncoder:
        widths = {name: self.width(column, given) for name, column in given.table.items()}
        given.need_room(widths, 1, "Cap its levels, or give it target or frequency encoding.")
        return OneHotEncoder(
            drop=self.drop,
            handle_unknown="infrequent_if_exist",
            max_categories=self.max_categories,
            min_frequency=self.min_frequency,
            sparse_output=False,
            dtype=np.uint8,
        )

    def width(self, column: pd.Series, given: StepInput) -> int:
        counts = level_counts(column)
        common = int((counts >= (self.min_frequency or 0)).sum())
        width = min(common + (common < len(counts)), self.max_categories or len(counts))
        return width - (self.drop == "first" or (self.drop == "if_binary" and width == 2))


class Ordinal(Encoder):
    """One column of ranks, for levels with an order, such as Low, Medium, High. Unseen is -1."""

    method: Literal["ordinal"] = "ordinal"
    title = "Ordinal"
    formula = r"x = \text{the level's place in the order, from } 0"
    order: list[str] | None = Field(
        None,
        min_length=1,
        description="The levels from least to most. Default: natural if known, else alphabetical.",
    )

    @field_validator("order", mode="before")
    @classmethod
    def _as_distinct_text(cls, order: Any) -> Any:
        if not isinstance(order, list):
            return order
        levels = [
            str(level).removesuffix(".0") if isinstance(level, int | float) else level
            for level in order
        ]
        if len(set(map(str, levels))) < len(levels):
            raise ValueError("names a level twice")
        return levels

    @property
    def shares_estimator(self) -> bool:
        return self.order is None

    def settled_for(self, name: str, given: StepInput) -> Self:
        levels = levels_of(given.table[name]) if name in given.table else []
        if self.order is None:
            natural = natural_order(levels)
            return self.model_copy(update={"order": None if natural == levels else natural})
        if unplaced := sorted(set(levels) - set(self.order)):
            raise PrepError(
                f"The order for {quote(name)} has no place for {listing(unplaced)}. "
                f"Add {'it' if len(unplaced) == 1 else 'them'} to the order."
            )
        return self

    def estimator(self, given: StepInput) -> OrdinalEncoder:
        return OrdinalEncoder(
            categories=[self.order] if self.order else "auto",
            handle_unknown="use_encoded_value",
            unknown_value=-1,
            encoded_missing_value=-1,
        )


class ByTarget(Encoder):
    """The target's average for each level. For many levels. No row sees its own target."""

    method: Literal["target"] = "target"
    title = "Target"
    formula = r"x = \lambda\, \bar y_\ell + (1 - \lambda)\, \bar y \text{, from the other folds}"
    widens = True
    folds: int = option(
        5, "Folds", "Each row is encoded by the other folds.", more=True, ge=2, le=20
    )

    def estimator(self, given: StepInput) -> TargetEncoder:
        task = given.need_target("Target encoding")
        if len(given.table) < self.folds or given.classes == 1:
            raise PrepError(
                f"Target encoding needs at least {count(self.folds, 'training row')} and a target "
                "that varies. Choose another encoding."
            )
        widths = dict.fromkeys(given.table, given.classes if given.classes > 2 else 1)
        given.need_room(widths, 8, "The target has many classes. Use frequency encoding.")
        kind = "multiclass" if given.classes > 2 else "binary"
        return TargetEncoder(
            target_type="continuous" if task == "regression" else kind,
            cv=KFold(self.folds, shuffle=True, random_state=given.seed),
        )

    def width(self, column: pd.Series, given: StepInput) -> int:
        return given.classes if given.classes > 2 else 1


class ByFrequency(Encoder):
    """How common each level is. For many levels when there is no target."""

    method: Literal["frequency"] = "frequency"
    title = "Frequency"
    formula = r"x = n_\ell / n"

    def estimator(self, given: StepInput) -> FrequencyEncoder:
        return FrequencyEncoder()


class NoEncoding(Encoder):
    """Leave the levels as text, for a model that accepts them."""

    method: Literal["none"] = "none"
    title = "Leave as text"

    def estimator(self, given: StepInput) -> None:
        return None


class DateEncoder(Method):
    """A way to turn dates into numbers."""


class IntoParts(DateEncoder):
    """Year, month, day and weekday as numbers, and the hour if the dates have times."""

    method: Literal["parts"] = "parts"
    title = "Date parts"
    formula = r"\text{cyclic: } \sin(2\pi x / \text{period}),\ \cos(2\pi x / \text{period})"
    widens = True
    cyclic: bool = option(False, "Cyclic", "Sine and cosine, so that December is next to January.")
    parts: list[DatePart] | None = option(
        None, "Parts", "Default: as the dates need.", more=True, min_length=1
    )

    def estimator(self, given: StepInput) -> DateParts:
        timed = any(column.dt.hour.any() for _, column in given.table.items())
        usual = ["year", "month", "day", "weekday", *(["hour"] if timed else [])]
        return DateParts(list(dict.fromkeys(self.parts or usual)), self.cyclic)


class KeepDates(DateEncoder):
    """Leave the dates as they are."""

    method: Literal["none"] = "none"
    title = "Leave as dates"

    def estimator(self, given: StepInput) -> None:
        return None


AnyEncoder = Annotated[Encoder, ANY_METHOD]


class Encode(Step):
    default: AnyEncoder = Field(NoEncoding(), description="The default for categories.")
    dates: Annotated[DateEncoder, ANY_METHOD] = Field(IntoParts(), description="For all dates.")
    columns: dict[str, AnyEncoder] = Field({}, description="Methods for single categories.")

    def method_for(self, name: str) -> Encoder:
        return self.columns.get(name, self.default)

    def parts(self) -> list[Operation]:
        return [Operation("encode", "Turn categories and dates into numbers.", self._build)]

    def _build(self, given: StepInput) -> Any:
        methods = {n: self.method_for(n).settled_for(n, given) for n in given.sources("category")}
        return route([*grouped(methods), (self.dates, given.sources("date"))], given)

    def describe(self) -> str:
        return describe_methods([self.default], self.columns)
