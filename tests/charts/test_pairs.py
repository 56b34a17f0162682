"""Two columns against each other, and the rows in a box."""

import numpy as np
import pandas as pd
import pytest

from preplab.charts import pairs
from preplab.charts.axes import axes
from preplab.formula.writing import all_of
from tests.charts.reading import dots, labels, lengths, note, series, titles
from tests.helpers import normal, run, shop


def of_type(chart, kind):
    return list(chart.select_traces({"type": kind}))


def test_a_small_table_has_every_row_as_a_point_in_its_colour():
    table = shop()
    chart = pairs.pair(table.age, table.price, table.grade)
    for grade, rows in table.dropna(subset="age").groupby("grade"):
        assert dots(series(chart, grade)) == {r.id: (r.age, r.price) for r in rows.itertuples()}
    assert note(chart) == f"Not drawn: {table.age.isna().sum()} rows with a gap."


def test_a_big_table_is_shaded_and_hides_no_extreme_row():
    table = normal(50_000, 3)
    table["x1"] += 3 * table["x0"]
    table.loc[777, ["x0", "x1"]] = 2, -6  # Ordinary on each axis, and far from the others on both.
    for colour in (None, table.x2):
        shades, points = pairs.pair(table.x0, table.x1, colour).data
        assert np.sum(shades.customdata) == 50_000 and len(points.x) <= 3000
        wanted = [777, *table[["x0", "x1"]].idxmin(), *table[["x0", "x1"]].idxmax()]
        assert {row + 1 for row in wanted} <= set(points.customdata)
    edges = [np.r_[m - (m[1] - m[0]) / 2, np.inf] - 1e-9 for m in (shades.y, shades.x)]
    assert np.array_equal(shades.customdata, np.histogram2d(table.x1, table.x0, edges)[0])


def test_levels_get_their_quartiles_in_the_order_of_the_median():
    table = shop().dropna()
    chart = pairs.pair(table.price, table.zone)
    expected = table.groupby("zone").price.describe().sort_values("50%")
    (box,) = of_type(chart, "box")
    assert labels(chart) == list(expected.index)
    assert np.allclose([box.q1, box.median, box.q3], expected[["25%", "50%", "75%"]].T)


def test_two_categories_are_a_table_of_counts():
    table = shop()
    chart = pairs.pair(table.grade, table.zone)
    counts = pd.crosstab(table.zone.fillna("(gap)"), table.grade)
    expected = counts.loc[labels(chart), list(chart.layout.xaxis.ticktext)]
    assert np.array_equal(chart.data[0].z, expected) and expected.sum().sum() == 300


def test_class_shares_add_up_within_each_group():
    values = pd.Series([1, 1, 2, 3, 3, None], name="x", dtype=float)
    chart = pairs.relation(values, pd.Series([0.0, 0, 0, 0, 1, 1], name="c"), classes=True)
    assert lengths(chart, "0") == {"1": 1, "2": 1, "3": 0.5, "(gap)": 0}
    assert lengths(chart, "1") == {"1": 0, "2": 0, "3": 0.5, "(gap)": 1}
    assert titles(chart) == ("Share of c", "x")


def test_a_number_target_gets_a_line_of_medians():
    x = pd.Series(np.arange(90.0), name="x")
    line = series(pairs.relation(x, (x**2).rename("y"), classes=False), "Median")
    assert list(line.x) == [14.5, 44.5, 74.5]
    assert list(line.y) == (x**2).groupby(x // 30).median().tolist()


@pytest.mark.parametrize(
    ("x", "ends", "expected"),
    [
        ("age", [50.00001, 30.12345], lambda t: t.age.between(30.1, 50)),
        (
            "sold",
            ["2020-03-01 05:10", "2020-12-30 17:00:01.5"],
            lambda t: t.sold.between("2020-03", "2020-12-31"),
        ),
        ("zone", [-0.5, 3.5], lambda t: t.id > 0),
        ("thirds", [0.9, 2.1], lambda t: t.id % 3 > 0),
    ],
)
def test_a_filter_drops_the_very_rows_in_the_box(x, ends, expected):
    recipe = {"derive": [{"name": "thirds", "formula": "id % 3 / 3"}]}
    table = run(shop(), **recipe).table.frame
    across, up = axes(table[x], table["price"])
    tests = across.covered(ends), up.covered([200.0, 400.0])
    inside = table.index[tests[0].holds(table[x]) & tests[1].holds(table["price"])]
    assert list(inside) == list(table.index[expected(table) & table.price.between(200, 400)])
    filtered = run(shop(), filter=[{"drop": all_of(test.formula for test in tests)}], **recipe)
    (removed,) = filtered.start.rows.removed.values()
    assert list(removed) == list(inside)


EVEN = np.linspace(-3, 3, 999)
SKEWED = {
    "long tail": np.exp(3 * EVEN),
    "mostly zero": np.r_[np.zeros(9000), np.exp(3 * EVEN)],
    "both ways": np.sinh(4 * EVEN),
    "one slip": np.r_[2000 + 10 * EVEN, 1e9],
    "a code for gaps": np.r_[20 + EVEN, -9999],
}


@pytest.mark.parametrize("values", SKEWED.values(), ids=SKEWED)
def test_far_values_leave_the_others_room_and_all_read_true(values):
    x = pd.Series(values, name="x")
    chart = pairs.pair(x, pd.Series(np.arange(len(x), dtype=float), name="y"))
    (points,), axis = chart.data, chart.layout.xaxis
    assert titles(chart) == ("x (squeezed)", "y")
    assert np.ptp(np.quantile(points.x[values != 0], [0.1, 0.9])) > np.ptp(points.x) / 15

    def read(texts):
        return np.array([float(text.replace(",", "")) for text in texts])

    assert read(points.text) == pytest.approx(values, rel=1e-6)
    places, marks = np.r_[points.x, axis.tickvals], np.r_[values, read(axis.ticktext)]
    assert len(set(axis.ticktext)) == 6 and np.diff(places[np.argsort(marks)]).min() > -1e-9


def test_ordinary_numbers_stay_to_scale():
    table = normal(5000, 2)
    assert titles(pairs.pair(table.x0, table.x1**2)) == ("x0", "x1")


def test_a_box_on_a_squeezed_axis_holds_the_points_under_it():
    x = pd.Series(np.tile(2.0 ** np.arange(30), 2), name="x")
    places = pairs.pair(x, x).data[0].x
    box = axes(x, x)[0].covered([places[[9, 10]].mean(), places[[25, 26]].mean()])
    assert set(np.log2(x[box.holds(x)])) == set(range(10, 26))


def test_boxes_and_medians_stand_with_the_points_on_a_squeezed_axis():
    x = pd.Series(2.0 ** np.arange(45), name="x")
    points, box = pairs.pair(x, pd.Series(["a"] * 45)).data
    assert [box.q1[0], box.median[0], box.q3[0]] == pytest.approx(points.x[[11, 22, 33]])
    points, line = pairs.relation(x[:42], x[:42], classes=False).data
    assert line.y == pytest.approx(points.y[[10, 31]]) and line.hovertext[0] == "1024"


def test_a_bar_with_one_row_of_another_class_is_not_all_of_one():
    target = pd.Series(["rare", *["usual"] * 499], name="c", dtype="category")
    chart = pairs._class_shares(pd.Series("a", target.index, "category", name="x"), target)
    assert series(chart, "usual").text == ("99.8%",)
