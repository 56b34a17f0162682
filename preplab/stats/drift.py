"""How new rows differ from the training rows. The counts of any two blocks add up."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Self

import numpy as np
import pandas as pd
from scipy import special, stats

from preplab.runtime.levels import level_counts
from preplab.runtime.words import count, join, listing, quote
from preplab.stats.profile import numbers_of, spread_of

SHIFTED = 0.25  # The customary population stability index for a large shift.
CHANCE = 0.001  # Strict, as a file has many columns that could each stray by luck.
FEW_ROWS = 30
MORE_GAPS = 0.05  # Of the rows. In a big file, far less than this is already beyond chance.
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
            edges, levels = _edges(column), None
        else:
            edges, levels = np.empty(0), level_counts(column.dropna()).index
        unfilled = cls(int(column.isna().sum()), edges, levels, np.empty(0))
        return cls(unfilled.gaps, edges, levels, unfilled.tally(column)[0])

    def tally(self, column: pd.Series) -> tuple[np.ndarray, pd.Series]:
        """The rows in each bin, and those of each unseen level or else outside the range."""
        if self.levels is None:
            values = numbers_of(column)
            values = values[~np.isnan(values)]
            above = [np.count_nonzero(values > edge) for edge in self.edges[1:-1]]
            bins = -np.diff([len(values), *above, 0])
            return bins, pd.Series([((values < self.edges[0]) | (values > self.edges[-1])).sum()])
        counts = level_counts(column.dropna())
        common = counts.reindex(self.levels[:MOST_LEVELS], fill_value=0).to_numpy()
        unseen = counts[self.levels.get_indexer(counts.index) < 0]
        return np.r_[common, counts.sum() - common.sum()], unseen

    def shift(self, counts: np.ndarray) -> float:
        """The population stability index, less what chance alone gives with so few rows."""
        both = np.array([self.counts, counts])[:, self.counts + counts > 0]
        sizes, freedom = both.sum(axis=1, keepdims=True), both.shape[1] - 1
        if not sizes.all() or not freedom:
            return 0.0
        expected = sizes * both.sum(axis=0) / both.sum()
        if special.chdtrc(freedom, 2 * special.rel_entr(both, expected).sum()) > CHANCE:  # G-test.
            return 0.0
        old, new = (both + 0.5) / (both + 0.5).sum(axis=1, keepdims=True)
        chance = freedom * (1 / sizes).sum()
        return max(0.0, float(((new - old) * np.log(new / old)).sum() - chance))

    def new_gaps(self, gaps: int, rows: int) -> int:
        """The gaps beyond the training rows' share, unless chance explains them."""
        if not self.gaps or not gaps:
            return gaps
        trained = self.gaps + int(self.counts.sum())
        extra = gaps - rows * self.gaps / trained
        if gaps < rows and extra <= MORE_GAPS * rows:
            return 0
        # SciPy adds a term for each row, and past a million the training rows are the doubt.
        drawn = min(rows, 1_000_000)
        known = round((rows - gaps) * drawn / rows)
        luck = stats.betabinom.cdf(known, drawn, trained - self.gaps + 1, self.gaps + 1)
        return math.ceil(extra) if luck < (0.05 if gaps == rows else CHANCE) else 0


def _edges(column: pd.Series) -> np.ndarray:
    """The ends and the deciles. A value that fills a tenth or more gets a bin of its own."""
    deciles, values = spread_of(column).percentiles[::10], numbers_of(column)
    common = np.unique(deciles[1:][np.diff(deciles) == 0])
    below = [values[values < value].max() for value in common if value > deciles[0]]
    return np.r_[deciles[0], np.unique(np.r_[deciles[1:-1], below]), deciles[-1]]


def _first_few(*lists: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(map(str, chain(*lists))))[:5]


@dataclass
class Drift:
    """`novel` counts unseen levels, or values outside the training range.

    Of the target's classes, `respelled` were matched despite case, and `uncoded` have no code.
    `filtered` counts the rows that each of the recipe's filters would drop.
    """

    rows: int = 0
    gaps: Counter[str] = field(default_factory=Counter)
    strays: Counter[str] = field(default_factory=Counter)
    novel: Counter[str] = field(default_factory=Counter)
    bins: dict[str, np.ndarray] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    stray_examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    respelled: dict[str, str] = field(default_factory=dict)
    uncoded: Counter[str] = field(default_factory=Counter)
    filtered: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, table: pd.DataFrame, baselines: dict[str, Baseline]) -> Self:
        drift = cls(len(table))
        for name, baseline in baselines.items():
            drift.bins[name], novel = baseline.tally(table[name])
            drift.novel[name] = int(novel.sum())
            drift.gaps[name] = len(table) - int(drift.bins[name].sum())
            drift.examples[name] = [] if baseline.levels is None else list(novel.index[:5])
        return drift

    def note_strays(self, name: str, counts: pd.Series) -> None:
        if len(counts):
            self.strays[name] += int(counts.sum())
            self.stray_examples[name] = _first_few(self.stray_examples[name], counts.index[:5])

    def note_uncoded(self, classes: pd.Series) -> None:
        self.uncoded.update(classes.astype("str").str.removesuffix(".0").value_counts().to_dict())

    def add(self, other: Drift) -> None:
        self.rows += other.rows
        self.gaps += other.gaps
        self.strays += other.strays
        self.novel += other.novel
        self.respelled |= other.respelled
        self.uncoded.update(other.uncoded)
        self.filtered += other.filtered
        for name, bins in other.bins.items():
            self.bins[name] = self.bins.get(name, 0) + bins
            self.examples[name] = _first_few(self.examples[name], other.examples[name])
        for name, cells in other.stray_examples.items():
            self.stray_examples[name] = _first_few(self.stray_examples[name], cells)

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
                    "New gaps": baseline.new_gaps(self.gaps[name], self.rows),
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
            "Levels that training never had": table["Unseen levels"],
            "More gaps than training had": table["New gaps"],
            "Values outside the training range": table["Out of range"],
            "Values that do not fit the column's type and became gaps": pd.Series(self.strays),
        }
        remarks = self._class_remarks()
        for text, counts in kinds.items():
            if len(hit := counts[counts > 0].sort_values(ascending=False)):
                places = join(f"{quote(name)} ({count(rows, 'row')})" for name, rows in hit.items())
                remarks.append(f"{text}: {places}.")
        if unread := [name for name in self.strays if self.stray_examples[name]]:
            remarks[-1] += f" Among them: {listing(self.stray_examples[n][0] for n in unread[:3])}."
        if emptied := [n for n in self.bins if self.gaps[n] == self.rows and table["New gaps"][n]]:
            remarks.append(f"No row has a value in {listing(emptied)}.")
        if len(shifted := table.index[table["Shift"] > SHIFTED]):
            remarks.append(f"The distribution has shifted in {listing(shifted)}.")
        for formula, rows in (+self.filtered).items():
            remarks.append(
                f"The filter {quote(formula)} would drop {count(rows, 'row')}. New rows all stay."
            )
        return remarks

    def _class_remarks(self) -> list[str]:
        remarks = []
        if self.respelled:
            pairs = join(f"{quote(new)} as {quote(old)}" for new, old in self.respelled.items())
            remarks.append(f"In the target, read {pairs}.")
        if self.uncoded:
            remarks.append(
                f"The target is left blank in {count(self.uncoded.total(), 'row')}, as the "
                f"training file gave no code to {listing(self.uncoded)}. To keep such classes, "
                "turn off the target's label encoding."
            )
        return remarks

    @property
    def all_clear(self) -> str:
        """What can be said when there is no remark."""
        if self.rows >= FEW_ROWS:
            return "Nothing in this file is new to the training rows."
        return f"Nothing new was found, but {count(self.rows, 'row')} can show only a large shift."
