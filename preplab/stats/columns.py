"""Each column by itself: at a glance, and in full."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from preplab.reading.options import ROLE_TITLES
from preplab.runtime.levels import level_counts
from preplab.runtime.parallel import in_threads
from preplab.runtime.words import shorten
from preplab.stats.levels import Levels, levels_summary
from preplab.stats.profile import Spread, is_ordered, numbers_of, sorted_numbers, spread_of
from preplab.stats.snapshot import Snapshot
from preplab.stats.values import number_text, rounded, value_text

LEVELS_DRAWN, MOST_ROWS_NAMED = 12, 200
NUMBERS = ["Mean", "Median", "Min", "Max", "Skew"]


def summary(data: Snapshot, name: str) -> Spread | Levels:
    if data.types[name] in ("number", "date"):
        return data.remember(("spread", name), lambda: spread_of(data.frame[name]))
    return data.remember(("level summary", name), lambda: levels_summary(data.frame[name]))


def share_text(part: float, whole: int = 1) -> str:
    """A share that never rounds to none or all unless it is."""
    share = part / whole
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.0%}" if 0.1 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"


def _glance(data: Snapshot, name: str) -> dict[str, object]:
    found, kind, rows = summary(data, name), data.types[name], len(data.frame)
    role = data.roles[name]
    row: dict[str, object] = {
        "Column": name,
        "Type": kind if role == "feature" else f"{kind}, {ROLE_TITLES[role]}",
        "Shape": found.bars,
        "Gaps": found.gaps / rows,
        "Distinct": found.distinct,
        "Values": "",
    }
    if isinstance(found, Levels):
        row["Values"] = ", ".join(
            f"{shorten(str(level), 24)} {share_text(size, rows)}"
            for level, size in found.commonest.head(3).items()
        )
    elif found.count and kind == "date":
        row["Values"] = " to ".join(value_text(end, True) for end in found.percentiles[[0, 100]])
    elif found.count:
        low, median, high = found.percentiles[[0, 50, 100]]
        figures = [*map(rounded, (found.mean, median, low, high)), round(found.skew, 1) or 0.0]
        row |= dict(zip(NUMBERS, figures, strict=True))
    return row


def overview(data: Snapshot) -> pd.DataFrame:
    """A row for each column. `Values` has the commonest levels, or the range of dates."""

    def summarise() -> pd.DataFrame:
        rows = in_threads(lambda name: _glance(data, name), list(data.types), "Summarising columns")
        headings = ["Column", "Type", "Shape", "Gaps", "Distinct", *NUMBERS, "Values"]
        return pd.DataFrame(rows, columns=headings)

    return data.remember("overview", summarise)


def statistics(data: Snapshot, name: str) -> dict[str, str]:
    """One column's figures, in words."""
    found = summary(data, name)
    gaps = f"{found.gaps:,} ({share_text(found.gaps, len(data.frame))})" if found.gaps else "none"
    facts = {"Gaps": gaps, "Distinct": f"{found.distinct:,}"}
    if not found.count:
        return facts
    if isinstance(found, Levels):
        return facts | {"Seen once": f"{found.single:,}"}
    dated = data.types[name] == "date"
    low, lower, median, upper, high = (value_text(v, dated) for v in found.percentiles[::25])
    if dated:  # Halfway between two days would be noon, which no row has.
        middle = sorted_numbers(data.frame[name])[(found.count - 1) // 2]
        return facts | {"First": low, "Median": value_text(middle, dated), "Last": high}
    return facts | {
        "Mean": number_text(found.mean),
        "Median": median,
        "Deviation": number_text(found.deviation),
        "Skew": f"{found.skew:z.2f}",
        "Range": f"{low} to {high}",
        "Middle half": f"{lower} to {upper}",
    }


@dataclass(frozen=True)
class Extreme:
    """A value, how many rows have it, and the numbers of the first of those."""

    value: str
    rows: int
    numbers: list[int]

    @property
    def where(self) -> str:
        return f"in row {self.numbers[0]}" if self.rows == 1 else f"in {self.rows:,} rows"


def _extreme(value: str, column: pd.Series, holds: np.ndarray) -> Extreme:
    rows = column.index[holds]
    return Extreme(value, len(rows), (rows[:MOST_ROWS_NAMED] + 1).tolist())


def extremes(column: pd.Series, most: int = 3) -> dict[str, list[Extreme]]:
    """The lowest and highest values, or the rarest levels if a chart cannot show them all."""
    if not is_ordered(column):
        counts = level_counts(column.dropna())
        if len(counts) <= LEVELS_DRAWN or counts.iloc[0] == counts.iloc[-1]:
            return {}
        rarest = counts.index[: -most - 1 : -1]
        return {"Rarest": [_extreme(str(v), column, (column == v).to_numpy()) for v in rarest]}
    numbers, values, dated = numbers_of(column), sorted_numbers(column), column.dtype.kind == "M"
    distinct = np.r_[values[:1], values[1:][values[1:] != values[:-1]]]
    titles = ("Earliest", "Latest") if dated else ("Lowest", "Highest")
    return {
        title: [_extreme(value_text(value, dated, 8), column, numbers == value) for value in end]
        for title, end in zip(titles, (distinct[:most], distinct[::-1][:most]), strict=True)
        if len(end)
    }


def word_counts(texts: pd.Series) -> pd.Series:
    """The rows that hold each word, the commonest first. English filler words are left out."""
    words = texts.dropna().astype("str").str.lower().str.findall(r"[^\W\d_]{2,}")
    each_once = words.map(set).explode().dropna()
    counts = each_once[~each_once.isin(ENGLISH_STOP_WORDS)].value_counts()
    return counts.sort_index().sort_values(ascending=False, kind="stable")
