"""The Scale page's charts, against SciPy and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn.preprocessing import PowerTransformer, minmax_scale, robust_scale

from preplab.charts import scale
from preplab.steps.scale import Scale
from tests.charts.reading import heights, held_out, labels, note, series, titles
from tests.helpers import ONE_HOT, STANDARD, lists, normal, run

X = np.array([2.0, 4, 4, 4, 5, 5, 7, 9])  # Mean 5 and deviation 2.
TRAIN = pd.DataFrame({"x": X, "big": X[::-1] * 100, "c": list("ab") * 4})
TEST = {"x": [900, 901], "big": [-5, -6], "c": ["a", "b"]}


def scaling(settings=STANDARD):
    return held_out(TRAIN, TEST, encode=ONE_HOT, scale=settings).step(Scale)


def test_the_outcome_counts_only_what_is_scaled():
    assert scale.outcome(scaling(None)) == "**2 number columns**, each in its own units."
    partly = scaling(STANDARD | {"columns": {"big": {"method": "none"}}})
    assert scale.outcome(partly) == "Scaled **1** of 2 number columns. Dummies stay 0 and 1."
    assert scale.outcome(run("c\na\na\nb\n").step(Scale)).startswith("No number columns")


def test_boxes_show_the_training_quartiles_before_and_after():
    before, after = scale.box_plots(scaling())
    assert labels(before) == labels(after) == ["x", "big"]
    assert list(before.data[0].median) == [4.5, 450] and list(before.data[1].x) == [2, 200, 9, 900]
    assert list(after.data[0].median) == approx([-0.25, -0.25])
    assert list(scale.main_chart(scaling()).data[0].q3) == approx([0.25, 0.25])
    assert len(scale.box_plots(scaling(None))) == 1


def test_a_wide_table_is_paged_and_says_so():
    step = run(normal(20, 14), scale=STANDARD).step(Scale)
    assert labels(scale.box_plots(step, 12)[1]) == ["x12", "x13"]
    assert note(scale.main_chart(step)) == "After scaling. Showing 12 of 14 number columns."


def test_histograms_have_each_sides_values_and_skew():
    before, after = scale.histograms(scaling(), "x")
    assert heights(series(before, "Before")) == {2: 1, 4: 3, 5: 2, 7: 1, 9: 1}
    assert heights(series(after, "After")) == {-1.5: 1, -0.5: 3, 0: 2, 1: 1, 2: 1}
    logged = scale.histograms(scaling({"default": {"method": "log"}}), "x")
    assert list(map(note, logged)) == [f"Skew {stats.skew(v):.2f}" for v in (X, np.log1p(X))]


def test_a_qq_plot_has_the_normal_across_and_the_column_up():
    normals = stats.norm.ppf(np.arange(1, 9) / 9)
    for chart, values in zip(scale.qq_plots(scaling(), "x"), (X, (X - 5) / 2), strict=True):
        line, dots = chart.data
        assert titles(chart) == ("Normal quantile", "x")
        assert dots.x == approx(normals) and dots.y == approx(values)
        assert line.y == approx(values.mean() + values.std() * line.x)
        assert note(chart) == f"Skew {stats.skew(X):.2f}."


def test_spline_curves_add_up_to_one_along_the_column():
    chart = scale.histograms(scaling({"default": {"method": "spline"}}), "big")[1]
    assert list(chart.data[0].x) == sorted(X * 100)
    assert sum(curve.y for curve in chart.data) == approx(np.ones(8))
    assert chart.data[0].y[0] > chart.data[0].y[-1] == 0
    assert titles(chart) == ("big", f"Its {len(chart.data)} spline columns")


def panels(chart):
    return {chart.layout[t.xaxis.replace("x", "xaxis")].title.text: t for t in chart.data}


def test_each_compared_scaler_stands_over_its_own_name():
    drawn, pair = panels(scale.side_by_side(scaling(), ["x", "big"])), TRAIN[["x", "big"]]
    expected = {
        "Leave as is": pair,
        "Standard": stats.zscore(pair),
        "Min-max": minmax_scale(pair),
        "Max-abs": pair / [9, 900],
        "Robust": robust_scale(pair),
        "Log": np.log1p(pair),
    }
    for title, values in expected.items():
        assert np.c_[drawn[title].x, drawn[title].y] == approx(np.asarray(values)), title
    single = panels(scale.side_by_side(scaling(), ["x"]))
    assert heights(single["Standard"]) == {-1.5: 1, -0.5: 3, 0: 2, 1: 1, 2: 1}


def test_samples_are_stated():
    step = run(normal(20_001, 2).round(2)).step(Scale)
    assert note(scale.qq_plots(step, "x0")[0]).endswith("A seeded sample of 3,000 of 20,001 rows.")
    chart = scale.side_by_side(step, ["x0", "x1"])
    assert note(chart) == (
        "Fitted on a seeded sample of 20,000 rows. 400 seeded rows are drawn. "
        "Plain log cannot take these values."
    )
    assert len(chart.data[0].x) == 400


POWER = PowerTransformer().fit((X[:, None] - 5) / 2).lambdas_[0]


@pytest.mark.parametrize(
    ("method", "learned"),
    [
        ({"method": "standard"}, "mean 5, deviation 2"),
        ({"method": "min_max"}, "min 2, max 9"),
        ({"method": "max_abs"}, "largest size 9"),
        ({"method": "robust"}, "median 4.5, IQR 1.5"),
        ({"method": "power"}, f"min 2, max 9, λ {POWER:.4g}"),
        ({"method": "quantile"}, "8 quantiles from 2 to 9"),
        ({"method": "log"}, "nothing to learn"),
        (
            {"method": "log", "standardize": True},
            f"mean of the logs {np.log1p(X).mean():.4g}, "
            f"deviation of the logs {np.log1p(X).std():.4g}",
        ),
        ({"method": "spline", "n_knots": 3, "knots": "uniform"}, "knots at 2, 5.5, 9"),
    ],
)
def test_learned_values_are_the_training_rows_own(method, learned):
    table = scale.learned(scaling({"default": method})).set_index("Column")
    assert table.loc["x", "Learned"] == learned


def test_learned_names_each_columns_own_method():
    step = scaling(STANDARD | {"columns": {"x": {"method": "min_max"}}})
    assert lists(scale.learned(step)) == {
        "Column": ["big", "x"],
        "Method": ["Standard", "Min-max"],
        "Learned": ["mean 500, deviation 200", "min 2, max 9"],
    }
