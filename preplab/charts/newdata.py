"""How a new file differs from the training rows."""

from itertools import pairwise

import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.stats.drift import COLUMNS, MOST_LEVELS, SHIFTED, Baseline, Drift
from preplab.stats.levels import in_natural_order
from preplab.stats.values import DAY, OTHERS, are_days_apart, value_text

MOST_BARS = 12


def surprises_chart(table: pd.DataFrame, rows: int) -> go.Figure | None:
    counts = table.set_index("Column")[COLUMNS[2:-1]]
    counts = counts.loc[
        counts.sum(axis=1).loc[lambda total: total > 0].sort_values(ascending=False).index
    ]
    if counts.empty:
        return None
    drawn = counts.loc[:, counts.head(MOST_BARS).any()]
    chart = figures.bars(
        drawn, f"Rows, of {rows:,}", "affected columns", MOST_BARS, barmode="stack"
    )
    return chart.update_layout(showlegend=True, height=130 + 22 * min(MOST_BARS, len(counts)))


def shift_chart(table: pd.DataFrame) -> go.Figure:
    shifts = table.set_index("Column")[["Shift"]].sort_values("Shift", ascending=False)
    line = figures.rule(SHIFTED, " large shift")
    chart = figures.bars(
        shifts.set_axis(["New"], axis=1), "Population stability index", most=MOST_BARS, **line
    )
    chart.update_traces(texttemplate="%{x:.3f}")
    return chart.update_xaxes(range=[0, max(SHIFTED * 1.4, shifts.max(axis=None) * 1.05)])


def _by_range(baseline: Baseline, counts: pd.DataFrame, dated: bool) -> pd.DataFrame:
    cuts = baseline.edges[1:-1]
    if dated and are_days_apart(cuts):
        cuts = cuts // DAY * DAY
    ends = [value_text(cut, dated) for cut in cuts]
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return counts.set_axis([f"up to {ends[0]}", *between, f"above {ends[-1]}"])


def _by_level(levels: pd.Index, counts: pd.DataFrame) -> pd.DataFrame:
    counts = counts.set_axis([*levels[:MOST_LEVELS], OTHERS])
    named, others = counts.iloc[:-1], counts.iloc[-1:]
    if len(levels) <= MOST_LEVELS:
        named = in_natural_order(named, MOST_LEVELS)
    return pd.concat([named, others]) if others.any(axis=None) else named


def comparison_chart(baseline: Baseline, drift: Drift, name: str, dated: bool) -> go.Figure | None:
    """Each side's shares of its rows that have a value. None if no training row has one."""
    if not baseline.counts.any():
        return None
    counts = pd.DataFrame({"Training": baseline.counts, "New": drift.bins[name]})
    if baseline.levels is None:
        counts = _by_range(baseline, counts, dated)
    else:
        counts = _by_level(baseline.levels, counts)
    chart = figures.bars(counts / counts.sum(), "Share of the rows with a value", "bins")
    chart.update_traces(hovertemplate="%{hovertext}: %{x:.1%}")
    return chart.update_xaxes(tickformat=".0%")
