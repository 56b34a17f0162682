"""Each column's figures, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from preplab.stats import columns
from preplab.stats.groups import groups_of
from preplab.stats.profile import spread_of
from preplab.stats.snapshot import snapshot
from preplab.stats.values import number_text
from tests.charts.reading import held_out
from tests.helpers import STARTERS, run, shop


def test_the_overview_agrees_with_pandas_on_the_training_rows():
    found = run(shop(), target={"column": "price"}, split={})
    train = shop().loc[found.start.rows.train]
    table = columns.overview(snapshot(found)).set_index("Column")
    assert list(table.index) == list(train) and len(train) == 240
    assert table["Gaps"].tolist() == pytest.approx(train.isna().mean().tolist())
    assert table["Distinct"].tolist() == train.nunique().tolist()
    for name, values in train.select_dtypes("number").items():
        expected = values.agg(["mean", "median", "min", "max"]).tolist()
        assert table.loc[name, "Mean":"Max"].tolist() == pytest.approx(expected, rel=6e-4)
        assert table.loc[name, "Skew"] == round(stats.skew(values.dropna()), 1)
        assert sum(table.loc[name, "Shape"]) == values.count()
    shares = train["grade"].value_counts(normalize=True)
    assert table.loc["grade", "Values"] == ", ".join(f"{k} {v:.0%}" for k, v in shares.items())
    assert table.loc["sold", "Values"] == f"{train.sold.min():%F} to {train.sold.max():%F}"
    assert table.loc[["id", "price"], "Type"].tolist() == ["number, carry along", "number, target"]


def test_test_rows_reach_no_figure():
    data = snapshot(held_out({"x": [1, 2, 3, 10, None]}, {"x": [900]}))
    assert columns.statistics(data, "x") == {
        "Gaps": "1 (20%)",
        "Distinct": "4",
        "Mean": "4",
        "Median": "2.5",
        "Deviation": f"{np.std([1, 2, 3, 10]):.5g}",
        "Skew": f"{stats.skew([1, 2, 3, 10]):.2f}",
        "Range": "1 to 10",
        "Middle half": "1.75 to 4.75",
    }


def test_after_the_last_step_explore_sees_the_download():
    found = run(shop(), target={"column": "price"}, split={}, **STARTERS)
    data = snapshot(found, "pca")
    pd.testing.assert_frame_equal(data.frame, found.outputs()["train"], check_dtype=False)
    assert data.features == list(found.stage().output) and data.roles["id"] == "keep"


def test_extremes_name_their_rows():
    found = columns.extremes(pd.Series([5, 0, np.nan, 9, 0, 7], range(10, 16)), most=2)
    assert {title: [f"{e.value} {e.where}" for e in end] for title, end in found.items()} == {
        "Lowest": ["0 in 2 rows", "5 in row 11"],
        "Highest": ["9 in row 14", "7 in row 16"],
    }
    assert found["Lowest"][0].numbers == [12, 15]
    rarest = columns.extremes(pd.Series([*"abcdefghijklm" * 2, "z"], dtype="category"))["Rarest"]
    assert (rarest[0].value, rarest[0].numbers) == ("z", [27])


def test_a_word_counts_once_a_row():
    texts = pd.Series(["The slow, slow train", "Slow café 24", None, "?"], dtype="str")
    assert list(columns.word_counts(texts).items()) == [("slow", 2), ("café", 1), ("train", 1)]


def test_a_share_never_rounds_to_none_or_all():
    shares = [columns.share_text(part, 10_000) for part in (0, 1, 250, 5000, 9960, 9999, 10_000)]
    assert shares == ["0%", "<0.1%", "2.5%", "50%", "99.6%", ">99.9%", "100%"]


def test_evenly_spread_whole_numbers_have_a_flat_shape():
    assert spread_of(pd.Series(np.arange(240.0) % 24)).bars == [20] * 12


def test_a_value_that_fills_most_rows_does_not_swallow_the_rest():
    groups = groups_of(pd.Series([0.0] * 970 + list(range(1, 31)) + [np.nan]), 10)
    assert dict(zip(groups.names, groups.sizes, strict=True)) == {
        "0": 970,
        "1 to 30": 30,
        "(gap)": 1,
    }


def test_a_year_takes_no_comma_but_a_price_does():
    texts = map(number_text, [1872.0, 1884.5, 215245.4, 0.25, -0.0])
    assert list(texts) == ["1872", "1884.5", "215,245", "0.25", "0"]
    assert number_text(10_000.25, digits=14) == "10,000.25"


def test_a_constant_column_has_no_deviation():
    spread = spread_of(pd.Series([0.1] * 3))
    assert (spread.mean, spread.deviation, spread.skew) == (0.1, 0, 0)


def test_extremes_that_differ_read_differently():
    found = columns.extremes(pd.Series([40.71281, 40.71282]))["Lowest"]
    assert [each.value for each in found] == ["40.71281", "40.71282"]
