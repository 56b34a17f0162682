"""A column of levels in summary, and the order in which to draw them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from preplab.runtime.levels import level_counts
from preplab.stats.values import GAP
from preplab.steps.ordering import known_order

MOST_BARS = 16


def natural_places(levels: Sequence[Any]) -> np.ndarray | None:
    """The order in which to draw levels such as bands or Low to High. Gaps go last."""
    named = {str(name): at for at, name in enumerate(levels) if pd.notna(name) and name != GAP}
    if not (order := known_order(list(named))):
        return None
    places = [named[name] for name in order]
    return np.array([*places, *(at for at in range(len(levels)) if at not in places)])


def in_natural_order[Counts: (pd.Series, pd.DataFrame)](counts: Counts, most: int) -> Counts:
    """Rows by level. If not all can be drawn, the commonest stay first."""
    places = natural_places(list(counts.index)) if len(counts) <= most else None
    return counts if places is None else counts.iloc[places]


@dataclass(frozen=True)
class Levels:
    """A column of categories or text. `commonest` has the rows of its first few levels."""

    count: int
    gaps: int
    distinct: int
    single: int
    commonest: pd.Series
    bars: list[int]


def levels_summary(column: pd.Series) -> Levels:
    counts = level_counts(column)
    counts = counts[counts.index.notna()]
    known, single = int(counts.sum()), int((counts == 1).sum())
    commonest = counts.head(MOST_BARS).copy()
    bars = in_natural_order(counts, MOST_BARS).head(MOST_BARS).tolist()
    return Levels(known, len(column) - known, len(counts), single, commonest, bars)
