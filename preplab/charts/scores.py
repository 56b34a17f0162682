"""Scores on the Evaluate page."""

import plotly.graph_objects as go

from preplab.advice.evaluate import Evaluation
from preplab.advice.scoring import MODELS, Estimate
from preplab.charts import figures


def _dots(name: str, estimates: list[Estimate], offset: float, paint: str) -> dict:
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
        "marker": {"color": paint, "size": 10},
        "hovertemplate": "%{x:.4f}",
    }


def recipe_chart(found: Evaluation) -> go.Figure:
    traces = [
        _dots("Baseline", list(found.baseline.values()), -0.12, figures.BEFORE),
        _dots("Recipe", list(found.recipe.values()), 0.12, figures.AFTER),
    ]
    rows = figures.ticks(MODELS.values()) | {"range": [len(MODELS) - 0.5, -0.5]}
    return figures.figure(
        traces, f"{found.metric} (higher is better), with 95% interval", "", yaxis=rows, height=230
    )


def steps_chart(found: Evaluation) -> go.Figure:
    traces = [
        _dots(
            title,
            [gains[name] for gains in found.gains.values()],
            0.22 * (place - 1),
            figures.CLASSES[2 + place],
        )
        for place, (name, title) in enumerate(MODELS.items())
    ]
    rows = figures.ticks(found.gains) | {"range": [len(found.gains) - 0.5, -0.5]}
    zero = {"zeroline": True, "zerolinecolor": figures.NEUTRAL}
    title = f"{found.metric} with the step, less {found.metric} without it"
    return figures.figure(
        traces, title, "", yaxis=rows, xaxis=zero, height=110 + 44 * len(found.gains)
    )
