"""Points coloured by a further column: a colour for each level, or a scale for numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from preplab.charts import figures
from preplab.stats.groups import Groups, groups_to_draw, has_few_values
from preplab.stats.profile import is_ordered, numbers_of, spread_of
from preplab.stats.values import GAP, value_text

MOST_CLASSES = len(figures.CLASSES)


@dataclass(frozen=True)
class Part:
    """The points that a mask picks, their name in the legend if any, and their marker."""

    rows: np.ndarray
    name: str | None
    marker: dict[str, Any]


def classes_of(column: pd.Series) -> tuple[Groups, list[str]]:
    """As many groups as there are colours, and the colour of each. Gaps are grey."""
    groups = groups_to_draw(column, MOST_CLASSES if is_ordered(column) else MOST_CLASSES - 1)
    paints = iter(figures.CLASSES)
    return groups, [figures.NEUTRAL if name == GAP else next(paints) for name in groups.names]


def _scale(column: pd.Series) -> dict[str, Any]:
    """It ends short of the extremes, or a few rows would use up the colours."""
    percentiles = spread_of(column).percentiles
    low, high = percentiles[[2, 98] if percentiles[2] < percentiles[98] else [0, 100]]
    bar = figures.colour_bar(str(column.name))
    if column.dtype.kind == "M":
        marks = np.linspace(low, high, 4)
        bar |= {"tickvals": marks, "ticktext": [value_text(m, True)[:10] for m in marks]}
    scale = [[0, figures.BEFORE], [1, figures.AFTER]]
    return {"colorscale": scale, "cmin": low, "cmax": high, "colorbar": bar}


def by_colour(column: pd.Series, rows: np.ndarray | slice = slice(None)) -> list[Part]:
    """These rows of a column, in parts that each make one trace."""
    if not is_ordered(column) or has_few_values(column, MOST_CLASSES):
        groups, paints = classes_of(column)
        return [
            Part(groups.codes[rows] == at, name, {"color": paint})
            for at, (name, paint) in enumerate(zip(groups.names, paints, strict=True))
        ]
    shades = numbers_of(column)[rows]
    known = ~np.isnan(shades)
    gaps = [] if known.all() else [Part(~known, GAP, {"color": figures.NEUTRAL})]
    return [*gaps, Part(known, None, {"color": shades[known], **_scale(column)})]
