"""Scores on the Evaluate page."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.advice.evaluate import WHOLE, Evaluation
from preplab.advice.mistakes import AmountMistakes, ClassMistakes, Mistakes
from preplab.advice.reliance import Reliance
from preplab.advice.scoring import MODELS, UNCLEAR, Estimate
from preplab.charts import figures

MODEL_COLOURS = dict(zip(MODELS, [figures.CLASSES[at] for at in (5, 4, 6)], strict=True))
ZERO = {"zeroline": True, "zerolinecolor": figures.NEUTRAL, "zerolinewidth": 2}
MOST_COLUMNS = 15


def _dots(name: str, estimates: list[Estimate], offset: float, paint: str) -> dict[str, Any]:
    """A dot is hollow unless its difference is clear."""
    return {
        "name": name,
        "mode": "markers",
        "x": [estimate.mean for estimate in estimates],
        "y": [place + offset for place in range(len(estimates))],
        "error_x": {
            "array": [estimate.margin for estimate in estimates],
            "thickness": 1.5,
            "width": 0,
        },
        "marker": {
            "color": paint,
            "size": 11,
            "symbol": ["circle-open" if e.verdict == UNCLEAR else "circle" for e in estimates],
            "line": {"width": 2, "color": paint},
        },
        "hovertext": [estimate.verdict for estimate in estimates],
        "hovertemplate": "%{x:+.3f}: %{hovertext}",
    }


def _rows(names: Iterable[str]) -> dict[str, Any]:
    rows = figures.ticks(names)
    return rows | {"range": [len(rows["tickvals"]) - 0.5, -0.5]}


def _gain_axis(estimates: Iterable[Estimate]) -> dict[str, Any]:
    """At least 0.01 either way, or rounding errors would fill the chart."""
    is_tiny = all(abs(each.mean) + each.margin < 0.01 for each in estimates)
    return ZERO | ({"range": [-0.012, 0.012]} if is_tiny else {})


def differences_chart(found: Evaluation) -> go.Figure:
    """The recipe less the baseline, on the same folds."""
    gains = found.gains[WHOLE]
    folds = {
        "name": "One fold",
        "mode": "markers",
        "x": np.concatenate(list(found.differences.values())),
        "y": [at + 0.24 for at, values in enumerate(found.differences.values()) for _ in values],
        "marker": {"color": figures.NEUTRAL, "size": 6, "opacity": 0.7},
        "hovertemplate": "%{x:+.3f}",
    }
    means = _dots("Average, with 95% interval", list(gains.values()), 0, figures.AFTER)
    rows = _rows(MODELS.values())
    rows["ticktext"] = [
        f"<b>{title}</b><br>{gain.verdict}"
        for title, gain in zip(rows["ticktext"], gains.values(), strict=True)
    ]
    title = f"{found.metric} gained over the baseline"
    axis = _gain_axis(gains.values())
    return figures.figure([means, folds], title, "", yaxis=rows, xaxis=axis, height=250)


def steps_chart(found: Evaluation) -> go.Figure | None:
    if not (steps := found.step_gains):
        return None
    traces = [
        _dots(
            title, [gains[name] for gains in steps.values()], 0.24 * (at - 1), MODEL_COLOURS[name]
        )
        for at, (name, title) in enumerate(MODELS.items())
    ]
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    band |= {"fillcolor": figures.FAINT, "line": {"width": 0}}
    return figures.figure(
        traces,
        f"{found.metric} gained by having the step on",
        "",
        "Lines are 95% intervals. A hollow dot is no clear difference.",
        yaxis=_rows(steps),
        xaxis=_gain_axis(gain for gains in steps.values() for gain in gains.values()),
        height=100 + 60 * len(steps),
        shapes=[band | {"y0": at - 0.46, "y1": at + 0.46} for at in range(len(steps))],
    )


def reliance_chart(found: Reliance) -> go.Figure | None:
    if found.leaned_on.empty:
        return None
    title = f"{found.metric} lost when the column is shuffled"
    chart = figures.bars(found.leaned_on.to_frame("Loss"), title, most=MOST_COLUMNS)
    look = {
        "marker": {"color": figures.AFTER},
        "text": [f"{loss:.3f}" for loss in found.leaned_on.head(MOST_COLUMNS)],
        "hovertemplate": "%{hovertext}: %{x:.4f}<extra></extra>",
    }
    return chart.update_traces(look).update_layout(
        height=min(chart.layout.height, 360),
        margin={"t": 8, "r": 40},
        meta=figures.showing(
            min(MOST_COLUMNS, len(found.leaned_on)), found.columns, "columns: those it leans on"
        ),
    )


def mistakes_chart(found: Mistakes, seed: int) -> go.Figure:
    if isinstance(found, ClassMistakes):
        return _classes_chart(found)
    return _amounts_chart(found, seed)


def _classes_chart(found: ClassMistakes) -> go.Figure:
    is_right = found.rows["predicted"] == found.rows["actual"]
    classes = figures.class_names(found.rows["actual"])
    counts = pd.DataFrame({"Right": is_right, "Wrong": ~is_right}).groupby(classes).sum()
    chart = figures.bars(
        counts.sort_values("Wrong", ascending=False), "Rows", "classes", barmode="stack"
    )
    return chart.update_traces(
        marker_color=figures.MARKED, selector={"name": "Wrong"}
    ).update_yaxes(title_text="Actual class")


def _amounts_chart(found: AmountMistakes, seed: int) -> go.Figure:
    rows, worst = found.in_units[["actual", "predicted"]], found.worst
    others, note = figures.sampled(rows.drop(index=worst), seed)
    ends = [rows["actual"].min(), rows["actual"].max()]
    exact = {
        "mode": "lines",
        "x": ends,
        "y": ends,
        "line": {"color": figures.NEUTRAL, "dash": "dash", "width": 1.5},
        "hoverinfo": "skip",
        "showlegend": False,
    }
    traces = [
        figures.points(others, figures.BEFORE, "Other rows", opacity=0.5),
        figures.points(rows.loc[worst], figures.MARKED, "Worst rows", size=8, opacity=0.9),
        exact,
    ]
    axis: dict[str, Any] = {}
    if found.units.is_relative and ends[1] >= 10 * ends[0]:
        axis = {"type": "log", "minorloglabels": "complete"}
        axis |= {"dtick": "D2"} if ends[1] < 1000 * ends[0] else {}
    return figures.figure(
        traces,
        f"Actual {found.units.name}",
        "Predicted",
        f"On the dashed line a prediction is exact. {note}",
        xaxis=axis,
        yaxis=axis,
    )
