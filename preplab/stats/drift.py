"""How new rows differ from the training rows. The counts of any two blocks add up."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from preplab.fast.levels import level_counts
from preplab.runtime.words import count, join, listing, quote
from preplab.stats.profile import numbers_of, spread_of

SHIFTED = 0.25  # The customary population stability index for a large shift.
MOST_LEVELS = 12
COLUMNS = [
    "Column",
    "Shift",
    "Unseen levels",
    "Out of range",
    "New gaps",
    "Unreadable",
    "Unseen examples",
]


@dataclass(frozen=True)
class Baseline:
    """One training column: its range and deciles, or its levels with the commonest first."""

    gaps: int
    edges: np.ndarray
    levels: pd.Index | None
    counts: np.ndarray

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        if column.dtype.kind in "fM":
            deciles = spread_of(column).percentiles[::10]
            edges, levels = np.r_[deciles[0], np.unique(deciles[1:-1]), deciles[-1]], None
        else:
            edges, levels = np.empty(0), level_counts(column.dropna()).index
        unfilled = cls(int(column.isna().sum()), edges, levels, np.empty(0))
        return cls(unfilled.gaps, edges, levels, unfilled.sort(column)[0])

    def sort(self, column: pd.Series) -> tuple[np.ndarray, pd.Series]:
        """The rows in each bin, and the rows for each value that training never had."""
        if self.levels is None:
            values = numbers_of(column)
            values = values[~np.isnan(values)]
            bins = np.bincount(
                np.searchsorted(self.edges[1:-1], values), minlength=len(self.edges) - 1
            )
            return bins, pd.Series([((values < self.edges[0]) | (values > self.edges[-1])).sum()])
        counts = level_counts(column.dropna())
        common = counts.reindex(self.levels[:MOST_LEVELS], fill_value=0).to_numpy()
        return np.r_[common, counts.sum() - common.sum()], counts[
            self.levels.get_indexer(counts.index) < 0
        ]

    def shift(self, counts: np.ndarray) -> float:
        """The population stability index, less what chance alone gives with so few rows."""
        used = self.counts + counts > 0
        if counts.sum() < 30 or not self.counts.sum():
            return 0.0
        old, new = ((part[used] + 0.5) / (part[used] + 0.5).sum() for part in (self.counts, counts))
        chance = (used.sum() - 1) * (1 / counts.sum() + 1 / self.counts.sum())
        return max(0.0, float(((new - old) * np.log(new / old)).sum() - chance))


@dataclass
class Drift:
    """`novel` counts unseen levels, or values outside the training range."""

    rows: int = 0
    gaps: Counter[str] = field(default_factory=Counter)
    strays: Counter[str] = field(default_factory=Counter)
    novel: Counter[str] = field(default_factory=Counter)
    bins: dict[str, np.ndarray] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, table: pd.DataFrame, baselines: dict[str, Baseline]) -> Self:
        drift = cls(len(table))
        for name, baseline in baselines.items():
            if name in table:
                drift.bins[name], novel = baseline.sort(table[name])
                drift.novel[name] = int(novel.sum())
                drift.gaps[name] = len(table) - int(drift.bins[name].sum())
                drift.examples[name] = [] if baseline.levels is None else list(novel.index[:5])
        return drift

    def add(self, other: "Drift") -> None:
        self.rows += other.rows
        self.gaps += other.gaps
        self.strays += other.strays
        self.novel += other.novel
        for name, bins in other.bins.items():
            self.bins[name] = self.bins.get(name, 0) + bins
            self.examples[name] = list(dict.fromkeys(self.examples[name] + other.examples[name]))[
                :5
            ]

    def table(self, baselines: dict[str, Baseline]) -> pd.DataFrame:
        """A row for each column, the most changed first."""
        rows = []
        for name, bins in self.bins.items():
            baseline, novel = baselines[name], self.novel[name]
            has_levels = baseline.levels is not None
            rows.append(
                {
                    "Column": name,
                    "Shift": baseline.shift(bins),
                    "Unseen levels": novel if has_levels else 0,
                    "Out of range": 0 if has_levels else novel,
                    "New gaps": 0 if baseline.gaps else self.gaps[name],
                    "Unreadable": self.strays[name],
                    "Unseen examples": ", ".join(self.examples[name]),
                }
            )
        table = pd.DataFrame(rows, columns=COLUMNS)
        order = (table["Shift"] + table[COLUMNS[2:-1]].sum(axis=1) / max(1, self.rows)).argsort()
        return table.iloc[order[::-1]].reset_index(drop=True)

    def remarks(self, baselines: dict[str, Baseline]) -> list[str]:
        table = self.table(baselines).set_index("Column")
        kinds = {
            "Unseen levels": "Levels that training never had",
            "New gaps": "Gaps in columns that had none",
            "Out of range": "Values outside the training range",
            "Unreadable": "Values that do not fit the column's type and became gaps",
        }
        remarks = []
        for column, text in kinds.items():
            if len(hit := table[column][table[column] > 0].sort_values(ascending=False)):
                places = join(f"{quote(name)} ({count(rows, 'row')})" for name, rows in hit.items())
                remarks.append(f"{text}: {places}.")
        if len(shifted := table.index[table["Shift"] > SHIFTED]):
            remarks.append(f"The distribution has shifted in {listing(shifted)}.")
        return remarks
