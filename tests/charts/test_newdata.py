"""A new file's column beside the training rows'."""

import numpy as np
import pandas as pd

from preplab.charts import newdata
from preplab.stats.drift import Baseline, Drift
from tests.charts.reading import labels, lengths


def compared(train, new):
    train = pd.Series(train)
    baseline = Baseline.of(train)
    drift = Drift.of(pd.DataFrame({"x": new}), {"x": baseline})
    return newdata.comparison_chart(baseline, drift, "x", dated=train.dtype.kind == "M")


def test_levels_keep_their_order_and_others_show_only_if_there_are_any():
    train = ["High", "High", "Low", "Medium"]
    assert labels(compared(train, ["Low"])) == ["Low", "Medium", "High"]
    shares = lengths(compared(train, ["Low", "Extreme", None]), "New")
    assert list(shares.items()) == [("Low", 0.5), ("Medium", 0), ("High", 0), ("(others)", 0.5)]


def test_the_bins_of_one_day_are_told_apart_by_their_times():
    hours = pd.date_range("2020-03-01", periods=11, freq="h")
    assert labels(compared(hours, hours))[0] == "up to 2020-03-01 01:00:00"
    years = pd.date_range("2020-03-01 10:30", periods=11, freq="365D")
    assert labels(compared(years, years))[0] == "up to 2021-03-01"


def test_a_column_that_was_empty_in_training_has_no_chart():
    assert compared([np.nan, np.nan], [1.0]) is None
