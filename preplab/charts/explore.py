"""The figures that Explore, the report and the profile share, for one snapshot."""

from itertools import islice

import pandas as pd
import plotly.graph_objects as go

from preplab.charts import distributions, figures, pairs
from preplab.runtime.names import unique_names
from preplab.runtime.words import count, quote
from preplab.stats import associations
from preplab.stats.groups import as_classes
from preplab.stats.snapshot import Snapshot

NAMED_IN_MAP, MOST_IN_MAP = 25, 300
# Slow to start, so that only strong ties catch the eye.
STRENGTHS = [
    [at, figures.tint(figures.BEFORE, opacity)] for at, opacity in ((0, 0.03), (0.4, 0.2), (1, 0.8))
]
RANKING_HELP = (
    "Strength runs from 0, for a column that alone says nothing about the target, to 1, for one "
    "that gives it away. Curves, seasons and gaps count too."
)
MAP_HELP = "Strength runs from 0, where no tie was found, to 1, where one follows from the other."
BLIND_SPOT = "Two numbers score by rising or falling together, so a U or a season can score 0."


def size(data: Snapshot, is_split: bool) -> str:
    rows = count(len(data.frame), "training row" if is_split else "row")
    target = f" · target {quote(data.target, 30)}" if data.target else ""
    return f"**{rows} × {count(len(data.types), 'column')}**{target}"


def column_chart(data: Snapshot, name: str, log: bool = False) -> go.Figure | None:
    values = data.frame[name]
    if name == data.target and data.classes:
        return distributions.distribution(as_classes(values), log)
    words = data.types[name] == "text" and distributions.common_words(values, data.seed, log)
    return words or distributions.distribution(values, log)


def relation_chart(data: Snapshot, name: str) -> go.Figure | None:
    return pairs.relation(data.frame[name], data.frame[data.target], data.classes, data.seed)


def first_pair(data: Snapshot) -> tuple[str, str]:
    """Two columns worth drawing: the target, and numbers with many values."""
    head = data.frame.head(200)
    names = list(dict.fromkeys([*data.modelled, *data.types]))
    numbers = [name for name in names if data.types[name] == "number"]
    varied = (n for least in (50, 10) for n in numbers if head[n].nunique() > least)
    y, x = list(dict.fromkeys([*filter(None, [data.target]), *islice(varied, 3), *names]))[:2]
    return x, y


def no_taller(chart: go.Figure | None, height: int) -> go.Figure | None:
    """A chart in less room, unless its rows of names need more."""
    if chart is None:
        return None
    top = 30 if chart.layout.showlegend else 8
    needed = top + 55 + 15 * len(chart.layout.yaxis.ticktext or ())
    return chart.update_layout(height=max(height, needed), margin_t=top)


def _map_basis(data: Snapshot) -> str:
    """What the associations leave out, if anything."""
    found, notes = associations.associations(data), []
    if found.rows < len(data.frame):
        notes.append(f"From a seeded sample of {found.rows:,} of {len(data.frame):,} rows.")
    if len(data.modelled) > associations.MOST_COLUMNS:
        notes.append(f"Of the first {associations.MOST_COLUMNS:,} columns.")
    return " ".join(notes)


def association_map(
    data: Snapshot, most: int = NAMED_IN_MAP, around: str | None = None
) -> go.Figure | None:
    """The columns that are tied most to others, or to one, with like ones side by side."""
    found = associations.associations(data)
    if found.strength.empty:
        return None
    table = found.side_by_side(found.closest(most, around))
    shown = f"The {len(table):,} most closely tied of {len(found.strength):,} columns."
    notes = [shown if len(table) < len(found.strength) else "", _map_basis(data)]
    if sum(data.types[name] in ("number", "date") for name in table) > 1:
        notes.append(BLIND_SPOT)
    if len(table) > NAMED_IN_MAP:
        notes.append("Drag a box to zoom in until every name shows.")
    return _strength_map(table, " ".join(filter(None, notes)))


def _strength_map(table: pd.DataFrame, note: str) -> go.Figure:
    # On axes of categories plotly shows as many names as fit, and more as one zooms in.
    names = unique_names(figures.safe(name, 22) for name in table)
    strengths = table.to_numpy().round(2)
    gap = 1 if len(table) <= 2 * NAMED_IN_MAP else 0
    cells = {
        "type": "heatmap",
        **{"x": names, "y": names, "z": strengths, "zmin": 0, "zmax": 1, "xgap": gap, "ygap": gap},
        "colorscale": STRENGTHS,
        "colorbar": figures.colour_bar("Strength"),
        "hovertemplate": "%{y} · %{x}: %{z:.2f}<extra></extra>",
        **(figures.cell_text(".2f") if len(table) <= 10 else {}),
    }
    axis = {"type": "category", "showgrid": False, "tickfont": {"size": 11}}
    every_name = {"dtick": 1} if len(table) <= NAMED_IN_MAP else {}
    return figures.figure(
        [cells],
        "",
        "",
        note,
        xaxis=axis | every_name | {"tickangle": -45},
        yaxis=axis | every_name | {"autorange": "reversed"},
        height=435,
        margin={"l": 8, "r": figures.TOOLBAR, "t": 4, "b": 4},
    )
