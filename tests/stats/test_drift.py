"""What is said about new rows, and what is left to chance."""

import numpy as np
import pandas as pd
import pytest

from preplab.stats.drift import Baseline, Drift
from tests.helpers import normal


def remarks(train, new):
    baselines = {"a": Baseline.of(pd.Series(train, dtype="float64"))}
    table = pd.DataFrame({"a": new}, dtype="float64")
    return " ".join(Drift.of(table, baselines).remarks(baselines))


@pytest.mark.parametrize("rows", [5, 2000])
@pytest.mark.parametrize("usual", [0, 1])
def test_a_flipped_flag_is_a_shift(usual, rows):
    assert "shifted" in remarks([usual] * 930 + [1 - usual] * 70, [1 - usual] * rows)


@pytest.mark.parametrize(("gaps", "rows"), [(5, 2), (5, 2000), (970, 2000)])
def test_an_emptied_column_is_named(gaps, rows):
    train = [np.nan] * gaps + [1.5] * (1000 - gaps)
    assert "No row has a value in `a`" in remarks(train, [np.nan] * rows)


def test_only_gaps_beyond_the_usual_share_are_new():
    train = [np.nan] * 100 + [1.5] * 900
    assert remarks(train, [np.nan] * 12 + [1.5] * 88) == ""
    assert "`a` (30 rows)" in remarks(train, [np.nan] * 40 + [1.5] * 60)


def test_gaps_in_a_billion_rows_are_judged_without_a_term_for_each():
    baseline = Baseline.of(pd.Series([np.nan] * 100 + [1.5] * 900))
    assert baseline.new_gaps(3 * 10**8, 10**9) == 2 * 10**8
    assert baseline.new_gaps(10**8, 10**9) == 0


def test_a_small_file_shows_a_large_shift_and_no_false_one():
    train = normal(1000, 1)["x0"]
    assert "shifted" in remarks(train, np.linspace(1.5, 2, 12))
    assert not any("shifted" in remarks(train, new) for _, new in normal(12, 50, seed=1).items())
