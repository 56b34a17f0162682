"""Where a column's rows lie along an axis, and which rows a stretch of that axis covers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from preplab.charts import figures
from preplab.charts.squeezing import Squeeze, squeeze_for
from preplab.formula import writing
from preplab.runtime.words import shorten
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
    """Levels, and numbers with only a few values, stand at places 0, 1, 2.

    Other numbers are to scale, unless a few far values call for a `squeeze`.
    """

    def __init__(self, values: pd.Series) -> None:
        self.values, self.name = values, str(values.name)
        self.dated = values.dtype.kind == "M"
        to_scale = self.dated or (is_ordered(values) and not has_few_values(values, FEW_VALUES))
        self.groups = None if to_scale else groups_to_draw(values, MOST_LEVELS)

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each row's value, or the place of its level."""
        return self.groups.codes.astype(float) if self.groups else numbers_of(self.values)

    @cached_property
    def squeeze(self) -> Squeeze | None:
        return None if self.groups or self.dated else squeeze_for(self.numbers)

    @property
    def title(self) -> str:
        return f"{shorten(self.name, 40)} (squeezed)" if self.squeeze else self.name

    def place(self, numbers: np.ndarray) -> np.ndarray:
        """Where some of `numbers` are drawn."""
        return self.squeeze.place(numbers) if self.squeeze else numbers

    def scattered(self, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Some rows' places, with those of one level spread so that they do not hide each other."""
        places = self.place(self.numbers[rows])
        return places + random.uniform(-BAND, BAND, len(rows)) if self.groups else places

    def layout(self, upright: bool) -> dict[str, Any]:
        if not self.groups:
            marks = self.squeeze.ticks() if self.squeeze else {}
            return {"type": "date" if self.dated else "linear", **marks}
        ends = [-0.5, len(self.groups.names) - 0.5]
        first_on_top = upright and not is_ordered(self.values)
        return figures.ticks(self.groups.names, 24) | {
            "range": ends[::-1] if first_on_top else ends
        }

    def covered(self, ends: list[Any]) -> Range | Choice:
        """The values under a stretch of the axis, whose ends are as plotly reports them."""
        if self.groups:
            low, high = sorted(ends)
            values = self.values[(self.numbers >= low - BAND) & (self.numbers <= high + BAND)]
            return Choice(self.name, sorted(values.dropna().unique().tolist()), values.hasnans)
        if self.dated:
            first, last = sorted(map(pd.Timestamp, ends))
            unit = "D" if last - first > pd.Timedelta(days=60) else "s"
            return Range(self.name, first.floor(unit), last.ceil(unit))
        low, high = sorted(map(float, ends))
        return Range(self.name, *(self._rounded(end, (high - low) / 100) for end in (low, high)))

    def _rounded(self, place: float, reach: float) -> float:
        """A round value within reach of a place. It makes a readable filter."""
        places = np.array([place, place + reach])
        value, further = (self.squeeze.value(places) if self.squeeze else places).tolist()
        return round(value, -int(np.floor(np.log10(further - value))) if further > value else 15)


def axes(x: pd.Series, y: pd.Series) -> tuple[Axis, Axis]:
    """Levels with no order of their own take that of a number's median, to show a trend."""
    both = Axis(x), Axis(y)
    for levels, amounts in (both, both[::-1]):
        if not levels.groups or is_ordered(levels.values) or amounts.groups:
            continue
        if natural_places(levels.groups.names) is None:
            medians = pd.Series(amounts.numbers).groupby(levels.groups.codes).median()
            levels.groups = levels.groups.in_order(np.argsort(medians.to_numpy(), kind="stable"))
    return both
