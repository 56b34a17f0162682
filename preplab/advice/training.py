"""The training rows, summarised once for findings and suggestions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from preplab.engine.run import Run
from preplab.portable.frames import sample_rows
from preplab.stats.profile import Spread, gap_counts, spreads
from preplab.steps.encode import level_counts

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
        self.run, self.features = run, run.stage("data").features
        self.rows = len(self.features)
        self.sample = sample_rows(self.features, SAMPLE, run.recipe.seed)
        self.gaps = gap_counts(run, "data")

    def named(self, kind: str) -> list[str]:
        return [name for name, found in self.run.roles.features.items() if found == kind]

    @cached_property
    def numbers(self) -> dict[str, Spread]:
        return spreads(self.run, "data", self.named("number"))

    @cached_property
    def levels(self) -> dict[str, pd.Series]:
        return {name: level_counts(self.features[name].dropna()) for name in self.named("category")}

    @cached_property
    def gap_codes(self) -> list[tuple[str, GapCode]]:
        varied = {name: spread for name, spread in self.numbers.items() if spread.distinct > 3}
        return [
            (name, code) for name in varied for code in _codes(self.features[name], varied[name])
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
