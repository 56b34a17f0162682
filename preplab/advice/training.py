"""The training rows, summarised once for findings and suggestions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from preplab.engine.run import Run
from preplab.fast.levels import level_counts
from preplab.portable.sampling import sample_rows
from preplab.stats.profile import Spread, gap_counts, spread_of, spreads

SAMPLE = 5000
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
    def gap_codes(self) -> list[tuple[str, GapCode]]:
        columns = {name: (self.features[name], spread) for name, spread in self.numbers.items()}
        if (
            target := self.run.target(self.features.index)
        ) is not None and not self.run.roles.classes:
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
