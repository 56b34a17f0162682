"""Ways to turn categories into numbers."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, field_validator
from sklearn.base import clone
from sklearn.model_selection import KFold
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from preplab.codegen.printer import Printer
from preplab.portable.encoding import (
    FrequencyEncoder,
)
from preplab.reading.cells import composed
from preplab.runtime.errors import PrepError
from preplab.runtime.levels import level_counts, levels_of
from preplab.runtime.settings import option
from preplab.runtime.words import count, listing, quote
from preplab.steps.base import Method
from preplab.steps.impute import GAP_LEVEL
from preplab.steps.inputs import StepInput
from preplab.steps.ordering import known_order, natural_order
from preplab.steps.routes import Route

MOST_ENCODED_CLASSES = 200


class Encoder(Method):
    widens: ClassVar[bool] = False  # Whether a column may become several, named `column_…`.
    no_output: ClassVar[str] = "it has one level, whose dummy is dropped"

    def width(self, column: pd.Series, data: StepInput) -> int:
        """How many columns this one will become."""
        return 1

    def suffixes(self, column: pd.Series, data: StepInput) -> list[str]:
        """What may follow the column's name in the names of those."""
        return []

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        """One estimator cannot give a name twice, so a column that might do so gets its own."""
        names = list(data.table)
        stems = {name[:at] for name in names for at, letter in enumerate(name) if letter == "_"}
        apart = [name for name in names if name in stems and self._may_clash(name, data)]
        groups = [*([name] for name in apart), [name for name in names if name not in apart]]
        return [
            replace(route, reason=lambda *_: self.no_output)
            for group in groups
            for route in Method.routes(self, data.only(group))
        ]

    def _may_clash(self, name: str, data: StepInput) -> bool:
        longer = tuple(f"{other}_" for other in data.table if other.startswith(f"{name}_"))
        suffixes = self.suffixes(data.table[name], data)
        return any(f"{name}_{suffix}".startswith(longer) for suffix in suffixes)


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

    def estimator(self, data: StepInput) -> OneHotEncoder:
        widths = {name: self.width(column, data) for name, column in data.table.items()}
        data.need_room(widths, 1, "Cap its levels, or give it target or frequency encoding.")
        encoder = OneHotEncoder(
            drop=self.drop, handle_unknown="ignore", sparse_output=False, dtype=np.uint8
        )
        most = max(len(level_counts(column)) for _, column in data.table.items())
        if self.min_frequency or most >= (self.max_categories or np.inf):
            rare = {"max_categories": self.max_categories, "min_frequency": self.min_frequency}
            encoder.set_params(handle_unknown="infrequent_if_exist", **rare)
        return encoder

    def suffixes(self, column: pd.Series, data: StepInput) -> list[str]:
        return [*levels_of(column), "infrequent_sklearn"]

    def width(self, column: pd.Series, data: StepInput) -> int:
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
        levels = [composed(level) if isinstance(level, str) else level for level in levels]
        if len(set(map(str, levels))) < len(levels):
            raise ValueError("names a level twice")
        return levels

    def order_for(self, name: str, levels: list[str]) -> list[str]:
        """Unless the order gives it a place, the level that stands for gaps is -1, as gaps are."""
        real = [level for level in levels if level != GAP_LEVEL]
        if unplaced := sorted(set(real) - set(self.order or levels)):
            raise PrepError(
                f"The order for {quote(name)} has no place for {listing(unplaced)}. "
                f"Add {'it' if len(unplaced) == 1 else 'them'} to the order."
            )
        return self.order or natural_order(levels) or known_order(real) or levels

    def estimator(self, data: StepInput) -> OrdinalEncoder:
        return OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
        )


@dataclass(frozen=True)
class RankingRoute(Route):
    """One encoder for all the columns with an order. The script has these as a dictionary."""

    @classmethod
    def of(cls, methods: dict[str, Ordinal], data: StepInput) -> list[Route]:
        levels = {name: levels_of(data.table[name]) for name in methods}
        orders = {name: method.order_for(name, levels[name]) for name, method in methods.items()}
        is_plain = orders == levels and not any(method.order for method in methods.values())
        # A long alphabetical list is better found anew than written out.
        listed = [
            name
            for name in orders
            if not is_plain
            and orders[name]
            and (orders[name] != levels[name] or methods[name].order or len(levels[name]) <= 30)
        ]
        encoder = Ordinal().estimator(data).set_params(categories=[orders[n] for n in listed])
        others = data.only(name for name in methods if name not in listed)
        return [*([cls(encoder, listed, "ordinal")] if listed else []), *Ordinal().routes(others)]

    @property
    def orders(self) -> dict[str, list[str]]:
        return dict(zip(self.columns, self.estimator.categories, strict=True))

    def narrowed(self, columns: list[str]) -> Self:
        encoder = clone(self.estimator).set_params(categories=[self.orders[n] for n in columns])
        return replace(self, estimator=encoder, columns=columns)

    def estimator_code(self, printer: Printer) -> list[str]:
        orders = printer.constant("ORDERS", repr(self.orders))
        printer.redefine(self.columns, f"list({orders})")
        return [printer.estimator(self.estimator, categories=f"list({orders}.values())")]


class ByTarget(Encoder):
    """The target's average for each level. For many levels. No row sees its own target."""

    method: Literal["target"] = "target"
    title = "Target"
    formula = r"x = \lambda\, \bar y_\ell + (1 - \lambda)\, \bar y \text{, from the other folds}"
    widens = True
    comment = "Each training row is encoded by the other folds."
    folds: int = option(
        5, "Folds", "Each row is encoded by the other folds.", more=True, ge=2, le=20
    )

    def estimator(self, data: StepInput) -> TargetEncoder:
        task = data.need_target("Target encoding")
        if len(data.table) < self.folds or data.classes == 1:
            raise PrepError(
                f"Target encoding needs at least {count(self.folds, 'training row')} and a target "
                "that varies. Choose another encoding."
            )
        if data.classes > MOST_ENCODED_CLASSES:
            raise PrepError(
                f"Target encoding gives each column a column for each class, up to "
                f"{MOST_ENCODED_CLASSES}, and the target has {data.classes:,}. Use frequency "
                "encoding, or if the target is an amount, predict a number."
            )
        widths = {name: self.width(column, data) for name, column in data.table.items()}
        data.need_room(widths, 8, "The target has many classes. Use frequency encoding.")
        kind = "multiclass" if data.classes > 2 else "binary"
        return TargetEncoder(
            target_type="continuous" if task == "regression" else kind,
            cv=KFold(self.folds, shuffle=True, random_state=data.seed),
        )

    def suffixes(self, column: pd.Series, data: StepInput) -> list[str]:
        return [str(label) for label in pd.unique(data.y)] if data.classes > 2 else []

    def width(self, column: pd.Series, data: StepInput) -> int:
        return data.classes if data.classes > 2 else 1


class ByFrequency(Encoder):
    """How common each level is. For many levels when there is no target."""

    method: Literal["frequency"] = "frequency"
    title = "Frequency"
    formula = r"x = n_\ell / n"

    def estimator(self, data: StepInput) -> FrequencyEncoder:
        return FrequencyEncoder()
