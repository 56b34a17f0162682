"""The shapes of all charts. They take bins or a stated sample, never every row."""

import html
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from preplab.portable.sampling import sample_rows
from preplab.runtime.levels import level_counts
from preplab.runtime.words import shorten
from preplab.stats.levels import in_natural_order
from preplab.stats.profile import Spread, grain_of, is_ordered, numbers_of
from preplab.stats.values import GAP

# Blue and orange stay apart for colour-blind eyes, and both show on light and dark.
BEFORE, AFTER, MARKED, NEUTRAL = "#4C8FD6", "#E8872E", "#C9559B", "#8A93A0"
SERIES = {"Before": BEFORE, "Training": BEFORE, "After": AFTER, "New": AFTER, "Filled": AFTER}
CLASSES = [BEFORE, AFTER, "#2FA98C", MARKED, "#C9B227", "#7A6FD0", "#6EC6E6"]
FAINT = "rgba(138,147,160,0.12)"
POINTS = 3000
MOST_BARS, BINS, FEW_ROWS = 20, 40, 6
HEIGHT = 330
TOOLBAR = 32  # The width of plotly's upright toolbar, which has the right margin to itself.


def safe(text: object, limit: int = 34) -> str:
    """The user's text, such that plotly shows it as typed."""
    return html.escape(shorten(str(text), limit), quote=False).replace("%{", "&#37;{")


def tint(paint: str, opacity: float) -> str:
    """A colour that lets the page through, and so is as faint on dark as on light."""
    return "rgba({},{},{},{})".format(*hex_to_rgb(paint), opacity)


def colour(name: str, place: int = 0) -> str:
    return SERIES.get(name, CLASSES[place % len(CLASSES)])


def figure(traces: Sequence[dict], x: str, y: str, note: str = "", **layout: Any) -> go.Figure:
    """`note` says which part of the data is shown. Axis names are made safe here."""
    settings: dict[str, Any] = {
        "height": HEIGHT,
        "margin": {"l": 8, "r": TOOLBAR, "t": 30, "b": 8},
        "legend": {
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "bottom",
            "traceorder": "normal",
            "itemsizing": "constant",
        },
        "uniformtext": {"minsize": 11, "mode": "show"},
        "showlegend": sum("name" in trace for trace in traces) > 1,
        "modebar": {"orientation": "v"},
        "meta": note,
        "template": "none",
        **layout,
    }
    for axis, title in (("xaxis", x), ("yaxis", y)):
        base = {"title": {"text": safe(title, 60)}, "automargin": True, "zeroline": False}
        settings[axis] = base | layout.get(axis, {})
    return go.Figure({"data": list(traces), "layout": settings})


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    """It sets the right margin itself, so its padding has to hold the toolbar."""
    heading = {"text": safe(title, 16), "font": {"size": 12}}
    return {"title": heading, "thickness": 12, "x": 1, "xpad": TOOLBAR, **more}


def ticks(names: Iterable[object], limit: int = 34) -> dict[str, Any]:
    """Names as the labels of places 0, 1, 2, so that none is taken for a number or another."""
    labels = [safe(GAP if pd.isna(name) else name, limit) for name in names]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "showgrid": False,
    }


def showing(shown: int, total: int, what: str) -> str:
    return f"Showing {shown:,} of {total:,} {what}." if shown < total else ""


def rule(value: float, text: str, axis: str = "x", log: bool = False) -> dict[str, Any]:
    """A dashed line with a label, as layout settings."""
    other = "y" if axis == "x" else "x"
    line = {"type": "line", f"{axis}0": value, f"{axis}1": value, f"{other}ref": "paper"}
    line |= {f"{other}0": 0, f"{other}1": 1, "line": {"color": MARKED, "dash": "dash", "width": 2}}
    label = {
        axis: np.log10(value) if log else value,
        f"{other}ref": "paper",
        other: float(axis == "x"),
        "text": text,
    }
    label |= {
        "showarrow": False,
        "xanchor": "left",
        "yanchor": "bottom",
        "font": {"color": MARKED},
    }
    return {"shapes": [line], "annotations": [label]}


def _bar_hover(values: pd.Series) -> str:
    """Counts are given in full."""
    return "%{hovertext}: %{x:,}" if (values % 1 == 0).all() else "%{hovertext}: %{x:,.4~r}"


def bars(
    table: pd.DataFrame, value: str, what: str = "columns", most: int = MOST_BARS, **layout: Any
) -> go.Figure:
    """A row of bars for each of the table's first rows, and a colour for each of its columns."""
    shown = table.head(most)
    names = ticks(shown.index)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": str(name),
            "x": values.to_numpy(dtype=float),
            "y": names["tickvals"],
            "hovertext": [safe(label, 80) for label in shown.index],
            "hovertemplate": _bar_hover(values),
            "textposition": "outside",  # For any labels that the caller adds.
            "cliponaxis": False,
            "marker": {"color": colour(str(name), place)},
        }
        for place, (name, values) in enumerate(shown.items())
    ]
    height = min(440, max(200, 100 + len(shown) * (14 + 8 * shown.shape[1])))
    note = showing(len(shown), len(table), what)
    chart = figure(
        traces, value, "", note, yaxis=names | {"autorange": "reversed"}, height=height, **layout
    )
    lengths = np.nan_to_num([trace["x"] for trace in traces])
    if lengths.max(initial=0) < FEW_ROWS and not (lengths % 1).any():
        chart.layout.xaxis.dtick = 1  # There is no half a row.
    return chart


def _bin_edges(values: np.ndarray, grain: float) -> np.ndarray:
    low, high = np.fmin.reduce(values, initial=np.nan), np.fmax.reduce(values, initial=np.nan)
    if not np.isfinite(high - low):
        return np.array([0.0, 1.0])
    if high - low <= 1e-12 * abs(high):
        return np.array([low, low]) + np.array([-0.5, 0.5]) * max(1, abs(low) * 1e-6)
    if grain < (high - low) / 1e6:
        return np.linspace(low, high, BINS + 1)
    # Equally many possible values in each bin, or the bars would zigzag.
    grains = round((high - low) / grain)
    each = 1 if grains <= 1.5 * BINS else -(-grains // BINS)
    return low + grain * (each * np.arange(grains // each + 2) - 0.5)


def _level_bars(columns: Mapping[str, pd.Series], stack: bool) -> go.Figure:
    counts = pd.DataFrame({name: level_counts(c.dropna()) for name, c in columns.items()}).fillna(0)
    counts = counts.loc[counts.sum(axis=1).sort_values(ascending=False, kind="stable").index]
    mode = "stack" if stack else "group"
    return bars(in_natural_order(counts, MOST_BARS), "Rows", "levels", barmode=mode)


def histogram(
    columns: Mapping[str, pd.Series], x: str, stack: bool = False, **layout: Any
) -> go.Figure:
    """Columns over the same bins. Levels get a bar each."""
    first = next(iter(columns.values()))
    if not is_ordered(first):
        return _level_bars(columns, stack)
    values = {name: numbers_of(column) for name, column in columns.items()}
    edges = _bin_edges(np.concatenate(list(values.values())), grain_of(next(iter(values.values()))))
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": (edges[:-1] + edges[1:]) / 2,
            "y": np.histogram(numbers, len(edges) - 1, (edges[0], edges[-1]))[0],
            "width": np.diff(edges) * 0.94,
            "marker": {"color": MARKED if name == "Outliers" else colour(name, place)},
        }
        for place, (name, numbers) in enumerate(values.items())
    ]
    if first.dtype.kind == "M":
        layout["xaxis"] = {"type": "date"}
    return figure(traces, x, "Rows", barmode="stack" if stack else "overlay", **layout)


def apart(chart: go.Figure) -> list[go.Figure]:
    """Each series of a histogram as a chart of its own, all on the same axes."""
    along = "x" if chart.data[0].orientation == "h" else "y"
    top = max(trace[along].max(initial=1) for trace in chart.data) * 1.05
    look = {"showlegend": False, f"{along}axis_range": [0, top]}
    return [go.Figure([trace], chart.layout).update_layout(**look) for trace in chart.data]


def boxes(spreads: Mapping[Any, Spread], series: str, value: str = "Value") -> go.Figure:
    """Box plots from quartiles, with the least and greatest values as dots."""
    names, cuts = ticks(spreads, 22), np.array([spread.percentiles for spread in spreads.values()])
    places, paint = names["tickvals"], colour(series)
    box = {
        "type": "box",
        "orientation": "h",
        "y": places,
        "marker": {"color": paint},
        "line": {"width": 1.5},
    }
    box |= {"q1": cuts[:, 25], "median": cuts[:, 50], "q3": cuts[:, 75], "hoverinfo": "x"}
    box |= {"lowerfence": [s.whiskers[0] for s in spreads.values()]}
    box |= {"upperfence": [s.whiskers[1] for s in spreads.values()]}
    ends = {
        "type": "scatter",
        "mode": "markers",
        "x": np.r_[cuts[:, 0], cuts[:, -1]],
        "y": places * 2,
    }
    ends |= {"marker": {"color": paint, "size": 4}, "hoverinfo": "x"}
    height = max(220, 90 + 24 * len(spreads))
    return figure([box, ends], value, "", yaxis=names | {"autorange": "reversed"}, height=height)


def sampled(table: pd.DataFrame, seed: int) -> tuple[pd.DataFrame, str]:
    rows = sample_rows(table, POINTS, seed)
    note = f"A seeded sample of {len(rows):,} of {len(table):,} rows."
    return rows, note if len(rows) < len(table) else ""


def points(
    rows: pd.DataFrame, color: Any, name: str | None = None, **marker: Any
) -> dict[str, Any]:
    """A scatter of a table's two or three columns. Hovering gives the row's number."""
    trace = {axis: rows.iloc[:, at].to_numpy() for at, axis in enumerate("xyz"[: rows.shape[1]])}
    solid, values = rows.shape[1] == 3, ", ".join(f"%{{{axis}:.7~r}}" for axis in trace)
    return trace | {
        "type": "scatter3d" if solid else "scatter" if len(rows) <= 1000 else "scattergl",
        "mode": "markers",
        "customdata": (rows.index + 1).to_numpy(),
        "hovertemplate": f"Row %{{customdata}}: {values}<extra></extra>",
        "marker": {"color": color, "size": 3 if solid else 5, "opacity": 0.7, **marker},
        **({"showlegend": False} if name is None else {"name": safe(name)}),
    }


def class_names(target: pd.Series) -> pd.Series:
    names = target.astype("str")
    return (names.str.removesuffix(".0") if target.dtype == "float64" else names).fillna(GAP)


def cell_text(form: str) -> dict[str, Any]:
    """A heat map's numbers in the page's own ink. Plotly's would suit a white page only."""
    # Left to itself, plotly would choose a size at which the markup fits the cell too.
    text = f'<span style="color:currentColor">%{{z:{form}}}</span>'
    return {"texttemplate": text, "textfont": {"size": 12}}


def heat_map(table: pd.DataFrame, value: str, note: str = "") -> go.Figure:
    """For values from -1 to 1."""
    # Colours are blended channel by channel, so each side fades within its own hue.
    sides = [(0, BEFORE, 0.8), (0.5, BEFORE, 0.03), (0.5, AFTER, 0.03), (1, AFTER, 0.8)]
    cells = {
        "type": "heatmap",
        **{"z": table.to_numpy().round(3), "zmin": -1, "zmax": 1, "xgap": 1, "ygap": 1},
        "text": [[f"{safe(row)} · {safe(column)}" for column in table] for row in table.index],
        "colorscale": [[at, tint(paint, opacity)] for at, paint, opacity in sides],
        "colorbar": colour_bar(value),
        "hovertemplate": "%{text}: %{z}<extra></extra>",
        **(cell_text(".2f") if max(table.shape) <= 10 else {}),
    }
    return figure(
        [cells],
        "",
        "",
        note,
        xaxis=ticks(table.columns, 16) | {"side": "top"},
        yaxis=ticks(table.index, 24) | {"autorange": "reversed"},
        height=min(420, max(300, 70 + 17 * len(table))),
    )
