"""The training rows, summarised once for findings and suggestions."""

import re
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from preplab.advice.giveaways import giveaways
from preplab.advice.names import TIME_NAME, YEARS
from preplab.advice.trials import Trials
from preplab.engine.run import Run
from preplab.portable.sampling import sample_rows
from preplab.reading.numbers import is_whole
from preplab.runtime.levels import level_counts
from preplab.stats.profile import Spread, gap_counts, spread_of, spreads
from preplab.steps.inputs import StepInput

SAMPLE, MOST_DUMMIES = 5000, 500
GAP_CODE = re.compile(r"-?9{2,}[0-9]?|-9|-?(8{3,}|7{3,})|-[12]0{2,}|-1|-32768|65535")


@dataclass(frozen=True)
class GapCode:
    """A value such as 999 that lies apart from the others, which run from `low` to `high`."""

    mark: str
    rows: int
    low: float
    high: float
    sure: bool


class Training:
    """The training rows, summarised once for all the checks."""

    def __init__(self, run: Run) -> None:
        self.run, self.features = run, run.start.features
        self.rows = len(self.features)
        self.sample = sample_rows(self.features, SAMPLE, run.recipe.seed)
        self.gaps = gap_counts(run.start)

    def under(self, run: Run) -> Self:
        """The same summaries, for a run that differs only in its steps."""
        other = copy(self)
        other.run = run
        return other

    def remember[Result](self, what: object, compute: Callable[[], Result]) -> Result:
        return self.run.start.remember(what, compute)

    def input(self, table: pd.DataFrame) -> StepInput:
        """What a method needs to make its estimator for a few rows."""
        return replace(self.run.input(self.run.start), table=table)

    def named(self, kind: str) -> list[str]:
        columns = self.run.table.columns
        return [name for name in self.run.roles.features if columns[name].type == kind]

    @cached_property
    def numbers(self) -> dict[str, Spread]:
        return spreads(self.run.start, self.named("number"))

    @cached_property
    def levels(self) -> dict[str, pd.Series]:
        return {name: level_counts(self.features[name].dropna()) for name in self.named("category")}

    @cached_property
    def many_levels(self) -> int:
        """From this many levels up, one-hot would make the table too wide."""
        sizes = [len(counts) for counts in self.levels.values()]
        return next((n for n in (50, 15, 5) if sum(s for s in sizes if s < n) <= MOST_DUMMIES), 3)

    @cached_property
    def giveaways(self) -> dict[str, str]:
        return self.remember("giveaways", lambda: giveaways(self.run, self.sample))

    @cached_property
    def leaks(self) -> list[str]:
        """Many giveaways mean an easy target, as with yearly figures, more likely than a leak."""
        return list(self.giveaways) if len(self.giveaways) < min(3, self.sample.shape[1]) else []

    @cached_property
    def identifiers(self) -> list[str]:
        names = [name for name, rows in self.levels.items() if len(rows) >= 0.9 * rows.sum() >= 18]
        for name, spread in self.numbers.items():
            low, high = spread.percentiles[[0, -1]]
            is_time = TIME_NAME.search(name) or YEARS[0] <= low <= high <= YEARS[1]
            is_counter = high - low < len(self.run.table.frame) * 1.1 and not is_time
            if (
                spread.distinct >= 0.98 * self.rows >= 20
                and (is_counter or self.run.table.columns[name].identifier)
                and is_whole(self.features[name])
            ):
                names.append(name)
        return names

    @property
    def misleading(self) -> list[str]:
        """The features that would drown out whatever else a quick model is asked about."""
        return list(dict.fromkeys([*self.leaks, *self.identifiers]))

    @cached_property
    def trials(self) -> Trials | None:
        return Trials.of(self.run, self.sample.drop(columns=self.misleading), self.many_levels)

    @cached_property
    def gap_codes(self) -> list[tuple[str, GapCode]]:
        columns = {name: (self.features[name], spread) for name, spread in self.numbers.items()}
        target = self.run.target(self.features.index)
        if target is not None and not self.run.roles.classes:
            columns[str(target.name)] = (target, spread_of(target))
        return [
            (name, code)
            for name, (column, spread) in columns.items()
            if spread.distinct > 3
            for code in _codes(column, spread)
        ]


def _codes(column: pd.Series, spread: Spread) -> Iterator[GapCode]:
    for value in (spread.percentiles[0], spread.percentiles[-1]):
        if GAP_CODE.fullmatch(mark := f"{value:.10g}"):
            rows, rest = int((column == value).sum()), column[column != value]
            low, high = rest.min(), rest.max()
            far = max(low - value, value - high) > (high - low) / 2
            only_negative = value < 0 <= low and spread.distinct > 10
            if rows > 1 and (far or (only_negative and (value < -1 or rows > len(column) / 50))):
                yield GapCode(mark, rows, low, high, sure=far or value < -1)
