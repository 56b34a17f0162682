"""Small summaries of whole columns, from which every chart is drawn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from preplab.reading.options import Role
from preplab.reading.table import Table
from preplab.runtime.cache import Cache
from preplab.runtime.parallel import in_threads
from preplab.stats.levels import levels_summary

if TYPE_CHECKING:  # It would bring scikit-learn into `preplab inspect`.
    from preplab.engine.stage import Stage

PERCENTILES = np.linspace(0, 1, 101)


@dataclass(frozen=True)
class Spread:
    """A numeric column. `percentiles` has 101 values, so [0] is the least and [50] the median."""

    count: int
    gaps: int
    distinct: int
    mean: float
    deviation: float
    skew: float
    percentiles: np.ndarray
    whiskers: tuple[float, float]
    bars: list[int]


def is_ordered(column: pd.Series) -> bool:
    """Whether a column holds numbers or dates, and not levels or text."""
    return column.dtype.kind in "fiuM"


def numbers_of(column: pd.Series) -> np.ndarray:
    """A column as floats. Dates become milliseconds, which is how plotly counts time."""
    if column.dtype.kind == "M":
        return (column.to_numpy() - np.datetime64(0, "ms")) / np.timedelta64(1, "ms")
    return column.to_numpy(dtype="float64")


def sorted_numbers(column: pd.Series) -> np.ndarray:
    """A column's values in order, without its gaps."""
    values = np.sort(numbers_of(column))
    return values[: np.searchsorted(values, np.nan)]


def grain_of(values: np.ndarray) -> float:
    """The step between the values that a column can have, as for counts or days, or else 0.

    Only some values are looked at: the ends, the first, and others from all over.
    """
    ends = [np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)]
    some = np.unique(np.r_[ends, values[:1000], values[:: len(values) // 1000 + 1]])
    steps = np.diff(some[~np.isnan(some)])
    if not len(steps) or steps.max() / 1e6 > steps.min():
        return 0.0
    multiples = steps / steps.min()
    return float(steps.min()) if np.abs(multiples - multiples.round()).max() < 1e-3 else 0.0


def _bar_ends(scaled: np.ndarray, unit: float) -> np.ndarray:
    """Up to 16 bars. Each has equally many whole numbers, or the bars would zigzag."""
    span = float(scaled[-1] - scaled[0]) * unit
    if 1 <= span < 160 and not (scaled[:: len(scaled) // 100 + 1] * unit % 1).any():
        step = span // 16 + 1
        return np.r_[scaled[0] + (np.arange(step, span + 1, step) - 0.5) / unit, scaled[-1]]
    return np.linspace(scaled[0], scaled[-1], 17)[1:]


def spread_of(column: pd.Series) -> Spread:
    values = sorted_numbers(column)
    gaps = len(column) - len(values)
    if not len(values):
        return Spread(
            0, gaps, 0, np.nan, np.nan, np.nan, PERCENTILES * np.nan, (np.nan, np.nan), []
        )
    places = PERCENTILES * (len(values) - 1)
    low, high = values[np.floor(places).astype(int)], values[np.ceil(places).astype(int)]
    percentiles = 2 * (low / 2 + (high / 2 - low / 2) * (places % 1))  # Halves cannot overflow.
    lower, upper = percentiles[[25, 75]].tolist()
    reach = 1.5 * (upper - lower)
    first = np.searchsorted(values, lower - reach)
    last = np.searchsorted(values, upper + reach, side="right") - 1
    # Counted in a power of two near the largest value, no sum or square can overflow.
    unit = 2.0 ** (int(np.frexp(max(-values[0], values[-1]))[1]) - 1)
    scaled = values / unit
    ends = np.searchsorted(scaled, _bar_ends(scaled, unit), side="right")
    distinct = int(np.count_nonzero(values[1:] != values[:-1])) + 1
    mean = float(scaled.mean() if distinct > 1 else scaled[0])  # A sum would round.
    centred = scaled - mean
    squares = centred * centred
    deviation = float(np.sqrt(squares.mean()))
    skew = (
        float(np.einsum("i,i", squares, centred)) / len(values) / deviation**3
        if deviation**3 > 0
        else 0.0
    )
    whiskers = float(values[first]), float(values[last])
    bars = np.diff(ends, prepend=0).tolist()
    mean, deviation = mean * unit, deviation * unit
    return Spread(len(values), gaps, distinct, mean, deviation, skew, percentiles, whiskers, bars)


def spreads(stage: Stage, names: list[str]) -> dict[str, Spread]:
    """The training columns at a stage, each summarised once."""

    def one(name: str) -> Spread:
        return stage.remember(("spread", name), lambda: spread_of(stage.features[name]))

    return dict(zip(names, in_threads(one, names, "Summarising columns"), strict=True))


def varied_first(stage: Stage, names: list[str]) -> list[str]:
    """Columns with only a few values make dull charts, so they go last."""
    head = stage.features.head(200)
    dull = stage.remember("dull", lambda: set(head.columns[head.nunique() <= 3]))
    return sorted(names, key=dull.__contains__)


def gap_counts(stage: Stage) -> pd.Series:
    return stage.remember("gaps", lambda: stage.features.isna().sum())


def _facts(column: pd.Series) -> dict[str, Any]:
    found = spread_of(column) if is_ordered(column) else levels_summary(column)
    facts: dict[str, Any] = {"missing": found.gaps, "distinct": found.distinct, "bars": found.bars}
    if not isinstance(found, Spread):
        return facts
    if column.dtype.kind == "M":
        ends = [end.isoformat() if found.count else None for end in (column.min(), column.max())]
        return facts | {"min": ends[0], "max": ends[1]}
    figures = {"mean": found.mean, "min": found.percentiles[0], "max": found.percentiles[-1]}
    return facts | {name: float(value) if found.count else None for name, value in figures.items()}


def column_facts(table: Table, roles: Mapping[str, Role], cache: Cache) -> list[dict[str, Any]]:
    """Each column of the whole file: its type, role, gaps, distinct values and range."""
    facts = cache.get(
        f"facts {table.key}",
        lambda: in_threads(
            _facts, [cells for _, cells in table.frame.items()], "Summarising columns"
        ),
    )
    return [
        {"name": name, "type": column.type, "role": roles[name], **found}
        for (name, column), found in zip(table.columns.items(), facts, strict=True)
    ]
