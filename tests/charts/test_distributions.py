"""One column's chart, against NumPy and pandas."""

import numpy as np
import pandas as pd
import pytest

from preplab.charts.distributions import common_words, distribution, round_edges
from tests.charts.reading import heights, lengths, note, titles
from tests.helpers import shop


def test_bins_have_round_edges():
    area = shop()["area"]
    (bars,) = distribution(area).data
    edges = np.arange(area.min() // 5 * 5, area.max() + 5, 5)
    assert list(bars.x) == pytest.approx(edges[:-1] + 2.5)
    assert list(bars.y) == list(np.histogram(area, edges)[0])
    assert bars.hovertext[0] == f"{edges[0]:g} to under {edges[1]:g}"


def test_a_value_on_an_edge_is_in_the_bin_that_it_starts():
    (bars,) = distribution(pd.Series(np.arange(41) / 10, name="x")).data
    assert list(bars.y) == [1] * 41


@pytest.mark.parametrize(
    "ends", [(0, 0), (-3.5, -3.5), (1e-300, 3e-300), (-1e308, 1e308), (1e15, 1e15 + 1), (-0.3, 0.7)]
)
def test_edges_cover_any_range(ends):
    edges = round_edges(*ends)
    assert edges[0] <= ends[0] <= ends[1] < edges[-1] and 2 <= len(edges) <= 53


def test_whole_numbers_stand_over_their_value():
    chart = distribution(pd.Series([1, 1, 2, 4, None], name="x", dtype=float))
    assert heights(chart.data[0]) == {1: 2, 2: 1, 4: 1} and titles(chart) == ("x", "Rows")


def test_a_log_scale_says_what_it_cannot_show():
    chart = distribution(pd.Series([-1, 0, 1, 1, 10, 1000.0], name="x"), log=True)
    assert [rows for rows in chart.data[0].y if rows] == [2, 1, 1]
    assert chart.layout.xaxis.type == "log" and "2 rows at 0 or below" in note(chart)
    assert distribution(pd.Series([0.0, -1.0]), log=True) is None


@pytest.mark.parametrize(("days", "period"), [(60, "D"), (400, "W"), (2000, "M"), (8000, "Q")])
def test_dates_are_counted_by_calendar_period(days, period):
    dates = pd.Series(pd.date_range("2001-02-14", periods=days), name="day")
    expected = dates.dt.to_period(period).value_counts().sort_index()
    assert list(distribution(dates).data[0].y) == expected.tolist()


def test_levels_and_words_are_counted():
    zones = shop()["zone"]
    assert (
        lengths(distribution(zones), "Training") == zones.fillna("(gap)").value_counts().to_dict()
    )
    words = common_words(pd.Series(["the red car", "a red bus"]), 0)
    assert lengths(words, "Training") == {"red": 2, "bus": 1, "car": 1}
