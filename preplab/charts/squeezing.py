"""A scale for numbers whose far values would leave the rest no room.

It is the inverse hyperbolic sine: even near a centre, and logarithmic far from it. Unlike a log
axis, it has a place for zero and for negative values.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from preplab.stats.values import number_text

BULK = [0.25, 0.75]
LEAST_ROOM = 1 / 20  # Of an axis, for the bulk. A million normal values leave it a seventh.
JUDGED, TICKS = 5000, 6


@dataclass(frozen=True)
class Squeeze:
    """`unit` is how far from the centre the scale is still about even."""

    centre: float
    unit: float
    ends: np.ndarray

    def place(self, values: Any) -> Any:
        return np.arcsinh((values - self.centre) / self.unit)

    def value(self, places: Any) -> Any:
        return self.centre + self.unit * np.sinh(places)

    def room(self, bulk: np.ndarray) -> float:
        return np.ptp(self.place(bulk)) / np.ptp(self.place(self.ends))

    def ticks(self) -> dict[str, Any]:
        """The roundest value near each of a few evenly spaced places, as layout settings."""
        first, last = self.place(self.ends)
        places, step = np.linspace(first, last, TICKS, retstep=True)
        around = self.value(places[:, None] + np.array([-0.3, 0.3]) * step).clip(*self.ends)
        marks = np.array([_roundest(low, high) for low, high in around])
        return {"tickvals": self.place(marks), "ticktext": list(map(_label, marks))}


def _roundest(low: float, high: float) -> float:
    if low <= 0 <= high:
        return 0.0
    if high < 0:
        return -_roundest(-high, -low)
    power = 10.0 ** np.floor(np.log10(high))
    steps = power / 10.0 ** np.arange(16)
    marks = np.r_[power * np.array([1, 5, 0.5, 2]), high // steps * steps, high]
    return float(marks[(low <= marks) & (marks <= high)][0])


def _label(mark: float) -> str:
    text = number_text(mark, 12)
    if len(text) < len("100,000,000"):
        return text
    return min(text, np.format_float_scientific(mark, 11, trim="-"), key=len)


def squeeze_for(values: np.ndarray) -> Squeeze | None:
    """None if an even scale gives the middle half of the values enough room."""
    some = values[:: len(values) // JUDGED + 1]
    some = some[~np.isnan(some)]
    if not len(some):
        return None
    median = float(np.quantile(some, 0.5, method="lower"))
    some = some[some != median]  # One value in most rows, such as 0, needs no room.
    if not len(some):
        return None
    ends, bulk = np.array([np.nanmin(values), np.nanmax(values)]), np.quantile(some, BULK)
    span, width = ends[1] / 2 - ends[0] / 2, bulk[1] / 2 - bulk[0] / 2
    if not span / 1e100 < width < span * LEAST_ROOM or span > 1e100:
        return None
    choices = [Squeeze(median, width, ends)]
    if ends[0] >= 0:  # Amounts, which read best as on a log axis unless they lie far from 0.
        choices.append(Squeeze(0, max(np.quantile(some[some > 0], 0.1), width / 1e9), ends))
    return max(choices, key=lambda choice: choice.room(bulk))
