"""One column's distribution, in the form that suits its type."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.portable.sampling import sample_rows
from preplab.runtime.levels import level_counts
from preplab.runtime.words import count
from preplab.stats.columns import LEVELS_DRAWN, share_text, word_counts
from preplab.stats.levels import in_natural_order
from preplab.stats.profile import is_ordered, sorted_numbers
from preplab.stats.values import DAY, number_text, value_text

MOST_BINS, MOST_TEXTS = 50, 20_000
ROUND_STEPS = np.array([1, 2, 5, 10])
# NumPy's unit, how many of them a bar covers, and what that is called.
PERIODS = [
    ("s", 1, "second"),
    ("m", 1, "minute"),
    ("h", 1, "hour"),
    ("D", 1, "day"),
    ("D", 7, "week"),
    ("M", 1, "month"),
    ("M", 3, "quarter"),
    ("Y", 1, "year"),
    ("Y", 10, "decade"),
]
MOST_PERIODS = 100
FIRST_MONDAY = 4  # In days from 1970-01-01.


def round_edges(low: float, high: float, least_step: float = 0) -> np.ndarray:
    """Multiples of 1, 2 or 5 times a power of ten. The last lies above `high`."""
    rough = max(high / MOST_BINS - low / MOST_BINS, least_step) or abs(low) / 100 or 1
    rough = max(rough, max(-low, high) * 1e-13)  # Finer edges would be the same number.
    power = int(np.floor(np.log10(rough)))
    step = next(int(step) for step in ROUND_STEPS if step * 10.0**power >= rough * (1 - 1e-9))
    first, last = (int(end // (step * 10.0**power)) for end in (low, high))
    # Through text, 0.3 is the same number as in the file, where 3 * 0.1 is not.
    edges = np.array([float(f"{at * step}e{power}") for at in range(first - 1, last + 3)])
    start, stop = np.searchsorted(edges, [low, high], side="right")
    return edges[start - 1 : stop + 1].clip(-np.finfo(float).max, np.finfo(float).max)


def _period_edges(values: np.ndarray) -> tuple[np.ndarray, str]:
    """Calendar periods, never finer than the dates themselves, and what they are called."""
    moments = np.floor(values[[0, -1]]).astype("datetime64[ms]")
    has_times = bool((values % DAY).any())
    for unit, length, name in PERIODS if has_times else PERIODS[3:]:
        shift = FIRST_MONDAY if name == "week" else 0
        first, last = (moments.astype(f"datetime64[{unit}]").astype("int64") - shift) // length
        if last - first < MOST_PERIODS:
            break
    starts = (np.arange(first, last + 2) * length + shift).astype(f"datetime64[{unit}]")
    return starts.astype("datetime64[ms]").astype(float), name


def _bins(values: np.ndarray, edges: np.ndarray, labels: list[str], shift: float = 0) -> dict:
    """Bars for sorted values. Each bin holds its lower edge."""
    widths = np.diff(edges)
    return {
        "type": "bar",
        "x": edges[:-1] + widths / 2 - shift,
        "y": np.diff(np.searchsorted(values, edges)),
        "width": widths * 0.94,
        "hovertext": labels,
        "hovertemplate": "%{hovertext}: %{y:,} rows<extra></extra>",
        "marker": {"color": figures.BEFORE},
    }


def _between(edges: np.ndarray, digits: int) -> list[str]:
    texts = [number_text(edge, digits) for edge in edges]
    return [f"{low} to under {high}" for low, high in pairwise(texts)]


def _dates(values: np.ndarray, name: str) -> go.Figure:
    edges, period = _period_edges(values)
    labels = [f"The {period} from {value_text(edge, True)}" for edge in edges[:-1]]
    bars = _bins(values, edges, labels)
    return figures.figure([bars], name, f"Rows each {period}", xaxis={"type": "date"})


def _numbers(values: np.ndarray, name: str) -> go.Figure:
    whole = not (np.floor(values) < values).any()
    edges = round_edges(values[0], values[-1], least_step=1 if whole else 0)
    axis: dict = {}
    if whole and edges[1] - edges[0] == 1:  # A bar for each value, which stands over it.
        bars = _bins(values, edges, [number_text(edge) for edge in edges[:-1]], shift=0.5)
        axis = {"dtick": 1} if len(edges) <= 13 else {}
    else:
        bars = _bins(values, edges, _between(edges, 14))
    return figures.figure([bars], name, "Rows", xaxis=axis)


def _logarithms(values: np.ndarray, name: str) -> go.Figure | None:
    positive = values[np.searchsorted(values, 0, side="right") :]
    if not len(positive):
        return None
    edges = 10 ** round_edges(*np.log10(positive[[0, -1]]))
    edges[0], edges[-1] = min(edges[0], positive[0]), max(edges[-1], positive[-1] * (1 + 1e-15))
    left_out = len(values) - len(positive)
    note = f"A log scale cannot show {count(left_out, 'row')} at 0 or below." if left_out else ""
    axis = {"type": "log", "minorloglabels": "complete"}
    bars = _bins(positive, edges, _between(edges, 4))
    return figures.figure([bars], name, "Rows", note, xaxis=axis)


def _counted(counts: pd.Series, rows: int, what: str, log: bool) -> go.Figure:
    axis = {"type": "log", "dtick": 1} if log else {"range": [0, counts.max() * 1.16]}
    chart = figures.bars(counts.to_frame("Training"), "Rows", what, LEVELS_DRAWN, xaxis=axis)
    chart.data[0].update(
        text=[share_text(size, rows) for size in counts.head(LEVELS_DRAWN)],
        hovertemplate="%{hovertext}: %{x:,} rows<extra></extra>",
    )
    return chart


def distribution(values: pd.Series, log: bool = False) -> go.Figure | None:
    """A histogram, rows over time, or the commonest levels. None if there is nothing to draw.

    `log` applies to the X axis: a number's values, or the levels' rows.
    """
    if not is_ordered(values):
        counts = in_natural_order(level_counts(values), LEVELS_DRAWN)
        return _counted(counts, len(values), "levels", log) if counts.index.notna().any() else None
    numbers, name = sorted_numbers(values), str(values.name)
    if not len(numbers):
        return None
    if values.dtype.kind == "M":
        return _dates(numbers, name)
    return _logarithms(numbers, name) if log else _numbers(numbers, name)


def common_words(texts: pd.Series, seed: int, log: bool = False) -> go.Figure | None:
    sample = sample_rows(texts.to_frame(), MOST_TEXTS, seed).iloc[:, 0]
    counts = word_counts(sample)
    if counts.empty:
        return None
    note = "The commonest words, without English fillers such as “the”."
    if len(sample) < len(texts):
        note += f" A seeded sample of {len(sample):,} of {len(texts):,} rows."
    return _counted(counts, len(sample), "words", log).update_layout(meta=note)
