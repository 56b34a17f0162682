"""How a new file differs from the training rows."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.runtime.words import number
from preplab.stats.drift import COLUMNS, MOST_LEVELS, SHIFTED, Baseline, Drift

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


def _day(milliseconds: float) -> str:
    return str(np.datetime_as_string(np.datetime64(int(milliseconds), "ms"), "D"))


def comparison_chart(baseline: Baseline, drift: Drift, name: str, dated: bool) -> go.Figure:
    if baseline.levels is None:
        cuts = baseline.edges[1:-1]
        ends = [_day(cut) if dated and pd.notna(cut) else number(cut) for cut in cuts]
        labels = [
            f"up to {ends[0]}",
            *(f"{low} to {high}" for low, high in pairwise(ends)),
            f"above {ends[-1]}",
        ]
    else:
        labels = [*baseline.levels[:MOST_LEVELS], "(others)"]
    counts = pd.DataFrame({"Training": baseline.counts, "New": drift.bins[name]}, labels)
    return figures.bars(counts / counts.sum(), "Share of rows", "bins").update_xaxes(
        tickformat=".0%"
    )
