"""Where a column's rows lie along an axis, and which rows a stretch of that axis covers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from preplab.charts import figures
from preplab.formula import writing
from preplab.stats.groups import groups_to_draw, has_few_values
from preplab.stats.levels import natural_places
from preplab.stats.profile import is_ordered, numbers_of

FEW_VALUES, MOST_LEVELS = 10, 25
BAND = 0.3  # How far a level's points are spread to each side of its place.


@dataclass(frozen=True)
class Range:
    """Numbers or dates between two ends, both included."""

    column: str
    low: Any
    high: Any

    def holds(self, values: pd.Series) -> pd.Series:
        return values.between(self.low, self.high)

    @property
    def formula(self) -> str:
        return writing.between(self.column, self.low, self.high)


@dataclass(frozen=True)
class Choice:
    """Some levels, and with `gaps` also the rows that have none."""

    column: str
    levels: list[Any]
    gaps: bool

    def holds(self, values: pd.Series) -> pd.Series:
        return values.isin(self.levels) | (values.isna() & self.gaps)

    @property
    def formula(self) -> str:
        listed = writing.among(self.column, self.levels)
        if not self.gaps:
            return listed
        missing = f"is_missing({writing.name_text(self.column)})"
        return f"({missing} or {listed})" if self.levels else missing


class Axis:
    """Levels, and numbers with only a few values, stand at places 0, 1, 2. All else is to scale."""

    def __init__(self, values: pd.Series) -> None:
        self.values, self.name = values, str(values.name)
        self.dated = values.dtype.kind == "M"
        to_scale = self.dated or (is_ordered(values) and not has_few_values(values, FEW_VALUES))
        self.groups = None if to_scale else groups_to_draw(values, MOST_LEVELS)

    @cached_property
    def places(self) -> np.ndarray:
        return self.groups.codes.astype(float) if self.groups else numbers_of(self.values)

    def scattered(self, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Some rows' places, with those of one level spread so that they do not hide each other."""
        places = self.places[rows]
        return places + random.uniform(-BAND, BAND, len(rows)) if self.groups else places

    def layout(self, upright: bool) -> dict[str, Any]:
        if not self.groups:
            return {"type": "date" if self.dated else "linear"}
        ends = [-0.5, len(self.groups.names) - 0.5]
        first_on_top = upright and not is_ordered(self.values)
        return figures.ticks(self.groups.names, 24) | {
            "range": ends[::-1] if first_on_top else ends
        }

    def covered(self, ends: list[Any]) -> Range | Choice:
        """The values under a stretch of the axis, whose ends are as plotly reports them."""
        if self.groups:
            low, high = sorted(ends)
            values = self.values[(self.places >= low - BAND) & (self.places <= high + BAND)]
            return Choice(self.name, sorted(values.dropna().unique().tolist()), values.hasnans)
        if self.dated:
            first, last = sorted(map(pd.Timestamp, ends))
            unit = "D" if last - first > pd.Timedelta(days=60) else "s"
            return Range(self.name, first.floor(unit), last.ceil(unit))
        # No hand is finer than a thousandth of the box, and round ends make a readable filter.
        low, high = sorted(map(float, ends))
        digits = 2 - int(np.floor(np.log10(high - low))) if high > low else 15
        return Range(self.name, round(low, digits), round(high, digits))


def axes(x: pd.Series, y: pd.Series) -> tuple[Axis, Axis]:
    """Levels with no order of their own take that of a number's median, to show a trend."""
    both = Axis(x), Axis(y)
    for levels, numbers in (both, both[::-1]):
        if not levels.groups or is_ordered(levels.values) or numbers.groups:
            continue
        if natural_places(levels.groups.names) is None:
            medians = pd.Series(numbers.places).groupby(levels.groups.codes).median()
            levels.groups = levels.groups.in_order(np.argsort(medians.to_numpy(), kind="stable"))
    return both
