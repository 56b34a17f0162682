"""The shapes lose no row, and say so when they leave something out."""

import numpy as np
import pandas as pd
import pytest

from preplab.charts import figures, pairs
from preplab.charts.distributions import distribution
from preplab.stats.profile import spread_of
from tests.charts.reading import cells, heights, labels, lengths, note, series, titles
from tests.helpers import normal


def test_the_users_text_is_no_markup_to_plotly():
    chart = figures.bars(pd.DataFrame({"Rows": [1]}, ["<b>%{x}"]), "<i>")
    assert labels(chart) == ["&lt;b&gt;&#37;{x}"] and titles(chart)[0] == "&lt;i&gt;"


def test_bars_read_from_the_top_and_say_how_many_are_left_out():
    table = pd.DataFrame({"Before": [5, 4, 3], "After": [0, 1, 2]}, list("abc"))
    chart = figures.bars(table, "Gaps", most=2)
    assert (lengths(chart, "Before"), lengths(chart, "After")) == (
        {"a": 5, "b": 4},
        {"a": 0, "b": 1},
    )
    assert [trace.marker.color for trace in chart.data] == [figures.BEFORE, figures.AFTER]
    assert chart.layout.yaxis.autorange == "reversed"
    assert note(chart) == "Showing 2 of 3 columns." and note(figures.bars(table, "Gaps")) == ""


@pytest.mark.parametrize(
    "values",
    [[7.0] * 3, [0, 0.25, 1, None], [*range(1001)], [1e15, 2e15], np.geomspace(1, 9, 5000)],
    ids=["constant", "few", "whole", "huge", "sorted"],
)
def test_every_known_value_is_in_one_bar(values):
    column = pd.Series(values, dtype=float)
    assert figures.histogram({"Before": column}, "x").data[0].y.sum() == column.count()


def test_bars_stand_where_numpy_puts_them():
    column = normal(500, 1)["x0"]
    counts, edges = np.histogram(column, 40)
    bars = figures.histogram({"Before": column}, "x").data[0]
    assert list(bars.y) == list(counts) and bars.x == pytest.approx(edges[1:] - np.diff(edges) / 2)


@pytest.mark.parametrize(
    "values",
    [np.arange(99.0), (np.arange(99) - 49) / 28.577, pd.date_range("2020", periods=99)],
    ids=["whole", "scaled", "days"],
)
def test_evenly_spread_values_give_level_bars(values):
    assert set(figures.histogram({"Before": pd.Series(values)}, "x").data[0].y) == {3}


def test_levels_side_by_side_share_their_scale():
    levels = pd.Series(list("aaaab"))
    before, after = figures.apart(figures.histogram({"Before": levels, "After": levels[3:]}, "x"))
    assert lengths(after, "After") == {"a": 1, "b": 1}
    assert before.layout.xaxis.range == after.layout.xaxis.range == (0, 4 * 1.05)


def test_hovering_gives_a_count_in_full():
    counts, shares = figures.bars(pd.DataFrame({"n": [123_456], "p": [1 / 3]}), "x").data
    assert counts.hovertemplate.endswith("%{x:,}") and shares.hovertemplate.endswith(".4~r}")


def test_a_later_series_is_not_cut_to_the_range_of_the_first():
    chart = figures.histogram({"Before": pd.Series([1.0, 2]), "After": pd.Series([2.0, 9])}, "x")
    assert heights(series(chart, "After")) == {2: 1, 9: 1}


def test_whiskers_end_at_the_last_value_within_reach_and_dots_at_the_ends():
    box, ends = figures.boxes({"x": spread_of(pd.Series([-50.0, 1, 2, 3, 4, 5, 99]))}, "After").data
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    assert [box[part][0] for part in parts] == [1, 1.5, 3, 4.5, 5] and list(ends.x) == [-50, 99]


def test_a_sample_is_stated_and_follows_the_seed():
    table = normal(3001, 1)
    rows, text = figures.sampled(table, 1)
    assert len(rows) == 3000 and text == "A seeded sample of 3,000 of 3,001 rows."
    assert rows.equals(figures.sampled(table, 1)[0]) and figures.sampled(rows, 1)[1] == ""
    assert not rows.equals(figures.sampled(table, 2)[0])


def test_a_rule_on_a_log_axis_has_its_label_at_the_line():
    rule = figures.rule(100, "limit", log=True)
    assert rule["shapes"][0]["x0"] == 100 and rule["annotations"][0]["x"] == 2


def test_classes_that_are_numbers_keep_their_own_names():
    names = figures.class_names(pd.Series([1.0, 1.5, 10.0, None]))
    assert list(names) == ["1", "1.5", "10", "(gap)"]


def test_a_heat_map_keeps_rows_and_columns_apart():
    table = pd.DataFrame([[0.1, 0.2], [0.3, -0.4]], ["a", "b"], ["p", "q"])
    chart = figures.heat_map(table, "r")
    assert cells(chart).equals(table) and chart.data[0].text[0][1] == "a · q"


BANDS = ["<5", "5 to <20", "20+"]
AGES = pd.Series(["20+"] * 9 + [None] * 7 + ["<5"] * 5 + ["5 to <20"] * 3, name="age")
AMOUNTS = pd.Series(np.arange(24.0), name="y")


def test_bands_are_drawn_in_their_order_whatever_their_counts_and_medians():
    assert lengths(distribution(AGES), "Training") == dict(
        zip([*map(figures.safe, BANDS), "(gap)"], [5, 3, 9, 7], strict=True)
    )
    charts = [
        distribution(AGES),
        figures.histogram({"Before": AGES}, "age"),
        pairs.pair(AMOUNTS, AGES),
        pairs.relation(AGES, AMOUNTS % 2, classes=True),
    ]
    for chart in charts:
        assert labels(chart)[:3] == list(map(figures.safe, BANDS))


def test_levels_stay_by_count_if_they_have_no_order_or_some_must_be_left_out():
    assert labels(distribution(pd.Series(["pear", "fig", "pear"]))) == ["pear", "fig"]
    many = pd.Series([f"{n}-{n + 1}" for n in [*range(30), 29]])
    assert labels(distribution(many))[0] == "29-30"


def test_the_toolbar_has_room_beside_legends_and_colour_bars():
    layout = figures.histogram({"Before": AMOUNTS, "After": AMOUNTS}, "y").layout
    assert (layout.modebar.orientation, layout.legend.x, layout.legend.xanchor) == ("v", 1, "right")
    assert layout.margin.r >= figures.TOOLBAR
    assert figures.heat_map(pd.DataFrame([[1.0]]), "r").data[0].colorbar.xpad >= figures.TOOLBAR


def test_heat_maps_let_the_page_through_and_write_in_its_ink():
    for chart in figures.heat_map(pd.DataFrame([[0.1]]), "r"), pairs.pair(AGES, AGES):
        shades = chart.data[0]
        assert all(paint.startswith("rgba") for _, paint in shades.colorscale)
        assert "currentColor" in shades.texttemplate and shades.textfont.size


@pytest.mark.parametrize(("values", "step"), [([2, 1], 1), ([200, 1], None), ([2, 0.5], None)])
def test_a_few_rows_get_no_ticks_between_them(values, step):
    assert figures.bars(pd.DataFrame({"Rows": values}), "Rows").layout.xaxis.dtick == step
