"""A column of any type as a few groups of rows, so that all types can be treated alike."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from preplab.stats.levels import natural_places
from preplab.stats.profile import is_ordered, numbers_of, sorted_numbers
from preplab.stats.values import DAY, GAP, OTHERS, are_days_apart, value_text


@dataclass(frozen=True)
class Groups:
    """`codes` has each row's place in `names`. No group is empty, and gaps are one."""

    codes: np.ndarray
    names: list[str]

    @property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.names))

    def in_order(self, order: np.ndarray) -> Groups:
        return Groups(np.argsort(order)[self.codes], [self.names[at] for at in order])


def groups_of(column: pd.Series, most: int) -> Groups:
    """The `most` commonest levels and the others, or about that many equal ranges of values."""
    return _ranges(column, most) if is_ordered(column) else _levels(column, most)


def has_few_values(column: pd.Series, most: int) -> bool:
    return column.head(1000).nunique() <= most and column.nunique() <= most


def groups_to_draw(column: pd.Series, most: int) -> Groups:
    """`groups_of`, with levels such as Low to High in their order."""
    groups = groups_of(column, most)
    places = None if is_ordered(column) else natural_places(groups.names)
    return groups if places is None else groups.in_order(places)


def as_classes(target: pd.Series) -> pd.Series:
    """Classes that are written as numbers, as levels."""
    if not is_ordered(target):
        return target
    levels = target.astype("category")
    return levels.cat.rename_categories([str(v).removesuffix(".0") for v in levels.cat.categories])


def _levels(column: pd.Series, most: int) -> Groups:
    levels = pd.Categorical(column)
    codes = levels.codes.astype(np.intp) + 1  # Gaps come first here.
    sizes = np.bincount(codes, minlength=len(levels.categories) + 1)
    common = np.argsort(-sizes[1:], kind="stable")[: np.count_nonzero(sizes[1:])]
    names = [str(level) for level in levels.categories[common[:most]]]
    places = np.full(len(sizes), len(names))
    places[common[:most] + 1] = np.arange(len(names))
    if len(common) > most:
        names.append(OTHERS if len(common) > most + 1 else str(levels.categories[common[-1]]))
    if sizes[0]:
        places[0] = len(names)
        names.append(GAP)
    return Groups(places[codes], names)


def _starts(values: np.ndarray, most: int) -> np.ndarray:
    """Where groups begin among sorted values. One value that fills a group has it to itself."""
    changes = values[1:] != values[:-1]
    if np.count_nonzero(changes) < most:
        return np.flatnonzero(np.r_[len(values) > 0, changes])
    marks = values[np.arange(most) * len(values) // most]
    firsts, ends = np.searchsorted(values, marks), np.searchsorted(values, marks, side="right")
    after_long_runs = ends[(ends - firsts >= len(values) / most) & (ends < len(values))]
    return np.union1d(firsts, after_long_runs)


def _ranges(column: pd.Series, most: int) -> Groups:
    numbers, values = numbers_of(column), sorted_numbers(column)
    starts = _starts(values, most)
    lows, highs = values[starts], values[np.r_[starts, len(values)][1:] - 1]
    codes = np.zeros(len(numbers), np.min_scalar_type(len(starts)))
    for low in lows[1:]:  # For a few groups, several times quicker than a search.
        codes += numbers >= low
    dated = column.dtype.kind == "M"
    if dated and are_days_apart(lows):
        lows, highs = lows // DAY * DAY, highs // DAY * DAY
    names = [
        " to ".join(dict.fromkeys(value_text(end, dated) for end in ends))
        for ends in zip(lows, highs, strict=True)
    ]
    if len(values) < len(numbers):
        codes[np.isnan(numbers)] = len(names)
        names.append(GAP)
    return Groups(codes, names)


def cross_counts(rows: Groups, columns: Groups) -> np.ndarray:
    """How many rows each pair of groups shares."""
    shape = len(rows.names), len(columns.names)
    cells = rows.codes.astype(np.intp) * shape[1] + columns.codes
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
