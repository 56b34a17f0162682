"""Two columns against each other. Every row counts, as a point or within a shade."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.axes import Axis, axes
from preplab.charts.colouring import by_colour, classes_of
from preplab.runtime.words import count
from preplab.stats.columns import share_text
from preplab.stats.groups import (
    Groups,
    as_classes,
    cross_counts,
    groups_of,
    groups_to_draw,
)
from preplab.stats.profile import grain_of, is_ordered, spread_of
from preplab.stats.values import number_text

CELLS = (90, 60)
MOST_POINTS, MOST_LONELY, AT_EACH_END = 10_000, 800, 10
MOST_GROUPS, MOST_LABELLED = 12, 15
SHADES = [figures.tint(figures.BEFORE, 0.22), figures.BEFORE]
BEHIND_BOXES = [figures.tint(figures.BEFORE, opacity) for opacity in (0.12, 0.5)]
BEHIND_TEXT = [figures.tint(figures.BEFORE, opacity) for opacity in (0.04, 0.8)]
GREYS = [figures.tint(figures.NEUTRAL, opacity) for opacity in (0.15, 0.6)]
INK = "#10151C"  # It can be read on every class's colour.


def _ends(values: np.ndarray) -> np.ndarray:
    """The places of the least and the greatest of many values."""
    order = np.argpartition(values, [AT_EACH_END, -AT_EACH_END])
    return np.r_[order[:AT_EACH_END], order[-AT_EACH_END:]]


def _cells(axis: Axis, rows: np.ndarray, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The cell of each of these rows along an axis, and the cells' middles."""
    if axis.groups:
        return axis.groups.codes[rows].astype(np.intp), np.arange(len(axis.groups.names))
    places = axis.place(axis.numbers[rows])
    low, high = places.min(), places.max()
    step = high / cells - low / cells or 1.0
    if grain := grain_of(places):  # Equally many in each cell, or the shades would be striped.
        step, low = np.ceil(step / grain) * grain, low - grain / 2
    codes = (places / step - low / step).astype(np.intp)
    return codes, low + step * (np.arange(codes.max() + 1) + 0.5)


def _density(x: Axis, y: Axis, rows: np.ndarray) -> tuple[dict, np.ndarray]:
    """A shade for each cell, and the rows that stand apart: in thin cells, or at an axis's end."""
    (across, xs), (up, ys) = _cells(x, rows, CELLS[0]), _cells(y, rows, CELLS[1])
    cell = up * len(xs) + across
    counts = np.bincount(cell, minlength=len(xs) * len(ys))
    rising = np.sort(counts)
    too_many = rising[np.cumsum(rising) > MOST_LONELY][0]
    apart = [rows[(counts < too_many)[cell]]]
    apart += [rows[_ends(axis.numbers[rows])] for axis in (x, y) if not axis.groups]
    grid = counts.reshape(len(ys), len(xs))
    shades = {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": np.log10(np.where(grid >= too_many, grid, np.nan)).astype("float32"),
        "customdata": grid,
        "zmin": 0,
        "colorscale": BEHIND_BOXES if x.groups or y.groups else SHADES,
        "xgap": 8 if x.groups else 0,
        "ygap": 4 if y.groups else 0,
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{customdata:,} rows<extra></extra>",
    }
    return shades, np.unique(np.concatenate(apart))


def _boxes(x: Axis, y: Axis, rows: np.ndarray, paint: str) -> dict:
    levels, amounts = (x, y) if x.groups else (y, x)
    by_level = pd.Series(amounts.numbers[rows]).groupby(levels.numbers[rows].astype("int16"))
    spreads = {place: spread_of(values) for place, values in by_level}
    cuts = amounts.place(np.array([spread.percentiles for spread in spreads.values()]))
    whiskers = amounts.place(np.array([spread.whiskers for spread in spreads.values()]))
    return {
        "type": "box",
        "orientation": "v" if x.groups else "h",
        "x" if x.groups else "y": list(spreads),
        **{"q1": cuts[:, 25], "median": cuts[:, 50], "q3": cuts[:, 75]},
        **{"lowerfence": whiskers[:, 0], "upperfence": whiskers[:, 1]},
        "width": 0.7,
        "line": {"color": paint, "width": 1.5},
        "fillcolor": figures.FAINT,
        # Plotly would tell the places, which on a squeezed axis are not the values.
        "hoverinfo": "skip" if amounts.squeeze else "y" if x.groups else "x",
        "showlegend": False,
        "zorder": 1,
    }


def _counts(across: Groups, up: Groups) -> dict:
    return {
        "type": "heatmap",
        **{"z": cross_counts(up, across), "zmin": 0, "xgap": 2, "ygap": 2},
        "colorscale": BEHIND_TEXT,
        "showscale": False,
        **(figures.cell_text(",") if len(across.names) <= MOST_LABELLED else {}),
        "hovertemplate": "%{z:,} rows<extra></extra>",
    }


def _scatter_type(x: Axis, y: Axis, rows: np.ndarray) -> str:
    """WebGL is quicker for many points, but would cover the boxes."""
    return "scattergl" if len(rows) > figures.POINTS and not (x.groups or y.groups) else "scatter"


def _told(x: Axis, y: Axis, across: np.ndarray, up: np.ndarray) -> tuple[list[str], dict]:
    """How hovering names the values of points, and the fields that hold those of squeezed axes."""
    told, fields = [], {}
    for axis, values, place, spare in (x, across, "x", "text"), (y, up, "y", "hovertext"):
        if axis.squeeze:
            fields[spare] = np.array([number_text(value, 7) for value in values], object)
        if not axis.groups:
            told.append(f"%{{{spare if axis.squeeze else place}}}")
    return told, fields


def _points(x: Axis, y: Axis, rows: np.ndarray, colour: pd.Series | None, seed: int) -> list[dict]:
    random = np.random.default_rng(seed)
    across, up = x.scattered(rows, random), y.scattered(rows, random)
    numbers = x.values.index[rows].to_numpy() + 1
    told, texts = _told(x, y, x.numbers[rows], y.numbers[rows])
    hover = ": ".join(filter(None, ["Row %{customdata}", ", ".join(told)]))
    look = {"size": 5, "opacity": 0.7} if len(rows) <= 2000 else {"size": 4, "opacity": 0.5}

    def dots(chosen: Any, name: str | None = None, **marker: Any) -> dict:
        return {
            "type": _scatter_type(x, y, rows),
            "mode": "markers",
            "x": across[chosen],
            "y": up[chosen],
            "customdata": numbers[chosen],
            **{key: values[chosen] for key, values in texts.items()},
            "hovertemplate": f"{hover}<extra></extra>",
            "marker": look | marker,
            "unselected": {"marker": {"opacity": 0.25}},
            **({"showlegend": False} if name is None else {"name": figures.safe(name, 20)}),
        }

    if colour is None:
        return [dots(slice(None), color=figures.BEFORE)]
    return [dots(part.rows, part.name, **part.marker) for part in by_colour(colour, rows)]


def _medians(x: Axis, y: Axis, rows: np.ndarray, kind: str) -> dict:
    both = pd.DataFrame({"x": x.numbers[rows], "y": y.numbers[rows]})
    groups = groups_of(both["x"], int(np.clip(len(rows) // 30, 2, 24)))
    across, up = both.groupby(groups.codes).median().to_numpy().T
    told, texts = _told(x, y, across, up)
    return {
        "type": kind,
        "mode": "lines",
        "name": "Median",
        "x": x.place(across),
        "y": y.place(up),
        **texts,
        "line": {"color": figures.AFTER, "width": 2.5},
        "hovertemplate": f"Median near {': '.join(told)}<extra></extra>",
    }


def pair(
    across: pd.Series,
    up: pd.Series,
    colour: pd.Series | None = None,
    seed: int = 0,
    trend: bool = False,
) -> go.Figure | None:
    """Points, with boxes if one axis has levels, or counts if both have. None if no row has both.

    A big table is shaded by density, and only the rows that stand apart are points. Colour needs
    points, so it adds a sample of the other rows. `trend` adds a line of medians.
    """
    x, y = axes(across, up)
    rows = np.flatnonzero(~np.isnan(x.numbers) & ~np.isnan(y.numbers))
    if not len(rows):
        return None
    traces, notes, drawn = [], [], rows
    if x.groups and y.groups and colour is None:
        traces, drawn = [_counts(x.groups, y.groups)], rows[:0]
    elif len(rows) > MOST_POINTS:
        shades, drawn = _density(x, y, rows)
        traces = [shades if colour is None else shades | {"colorscale": GREYS}]
        notes = [f"Stronger shades hold more of the {len(rows):,} rows."]
        notes.append(f"Points are the {count(len(drawn), 'row')} that lie furthest out")
        if colour is not None:
            extra = figures.POINTS - len(drawn)
            drawn = np.union1d(drawn, np.random.default_rng(seed).choice(rows, extra, False))
            notes[-1] += f", and a seeded sample of {extra:,}"
        notes[-1] += "."
    traces += _points(x, y, drawn, colour, seed)
    if bool(x.groups) != bool(y.groups):
        traces.append(_boxes(x, y, rows, figures.AFTER if colour is None else figures.NEUTRAL))
    elif trend and not x.groups:
        traces.append(_medians(x, y, rows, _scatter_type(x, y, drawn)))
    if left_out := len(x.values) - len(rows):
        notes.append(f"Not drawn: {count(left_out, 'row')} with a gap.")
    if x.squeeze or y.squeeze:
        notes.append("A squeezed axis draws far values closer, as a log scale does.")
    layout = {"xaxis": x.layout(upright=False), "yaxis": y.layout(upright=True)}
    chart = figures.figure(traces, x.title, y.title, " ".join(notes), hovermode="closest", **layout)
    chart.layout.showlegend = any("name" in trace for trace in traces)
    if colour is not None:
        title = {"text": figures.safe(colour.name, 20), "side": "left"}
        chart.layout.legend.update(title=title, x=0, xanchor="left")
    return chart


def _class_shares(values: pd.Series, target: pd.Series) -> go.Figure:
    groups = groups_to_draw(values, 10 if is_ordered(values) else MOST_GROUPS)
    classes, paints = classes_of(target)
    counts = cross_counts(groups, classes)
    sizes = counts.sum(axis=1)
    shares = pd.DataFrame(counts / sizes[:, None], groups.names)
    chart = figures.bars(shares, f"Share of {target.name}", most=len(shares), barmode="stack")
    for bars, name, paint in zip(chart.data, classes.names, paints, strict=True):
        bars.update(name=figures.safe(name, 20), marker_color=paint, customdata=sizes)
        labels = [share_text(share) if share >= 0.12 else "" for share in bars.x]
        bars.update(text=labels, textposition="inside", insidetextanchor="middle", textangle=0)
        bars.insidetextfont = {"color": INK}
        bars.hovertemplate = "%{hovertext}: %{x:.1%} of %{customdata:,} rows"
    chart.layout.yaxis.title.text = figures.safe(values.name)
    return chart.update_layout(xaxis_tickformat=".0%", showlegend=True)


def relation(
    values: pd.Series, target: pd.Series, classes: bool, seed: int = 0
) -> go.Figure | None:
    """How the target changes with a column of the same rows. None if there is nothing to draw."""
    if not values.count():
        return None
    if classes:
        return _class_shares(values, as_classes(target))
    return pair(values, target, seed=seed, trend=True)
