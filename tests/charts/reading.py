"""Runs with known training rows, and reading figures as a user does."""

import numpy as np
import pandas as pd

from tests.helpers import run


def held_out(train, test, **recipe):
    """A run split into exactly these tables, with a kept column `turn` to do it by.

    The test rows come first in the file, so that a training row's place is not its number.
    """
    train, test = pd.DataFrame(train), pd.DataFrame(test)
    table = pd.concat([test, train], ignore_index=True)[list(train)]
    table["turn"] = np.roll(np.arange(len(table)), len(test))
    split = {"method": "time", "column": "turn", "test_size": (len(test) - 0.01) / len(table)}
    columns = {"turn": {"role": "keep"}, **recipe.pop("columns", {})}
    found = run(table, split=split, columns=columns, **recipe)
    assert list(found.start.rows.test) == list(range(len(test)))
    return found


def series(chart, name):
    (trace,) = chart.select_traces({"name": name})
    return trace


def titles(chart):
    return chart.layout.xaxis.title.text, chart.layout.yaxis.title.text


def labels(chart):
    return list(chart.layout.yaxis.ticktext)


def note(chart):
    return (chart.layout.meta or "").strip()


def lengths(chart, name):
    """A series of horizontal bars, by the label beside each. Those not drawn are left out."""
    trace, names = series(chart, name), labels(chart)
    return {names[at]: x for at, x in zip(trace.y, trace.x, strict=True) if not np.isnan(x)}


def texts(chart):
    """What is written after the bars, by the label before each."""
    (trace,) = [trace for trace in chart.data if trace.text is not None]
    return {labels(chart)[at]: text for at, text in zip(trace.y, trace.text, strict=True)}


def heights(trace):
    """A histogram's bars that have rows, by their middles."""
    return {round(x, 6): y for x, y in zip(trace.x, trace.y, strict=True) if y}


def dots(trace):
    """A scatter's points, by the row number that hovering gives."""
    return dict(zip(trace.customdata, zip(trace.x, trace.y, strict=True), strict=True))


def cells(chart):
    layout = chart.layout
    return pd.DataFrame(chart.data[0].z, list(layout.yaxis.ticktext), list(layout.xaxis.ticktext))
