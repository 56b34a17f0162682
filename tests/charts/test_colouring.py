"""Every point gets one colour, and no colour has two meanings."""

import numpy as np
import pandas as pd
import pytest

from preplab.charts import figures
from preplab.charts.colouring import by_colour


def members(column):
    return {part.name: list(np.flatnonzero(part.rows)) for part in by_colour(pd.Series(column))}


def test_rare_classes_share_a_colour_and_gaps_have_their_own():
    column = [*"abcdef" * 2, "y", "z", None]
    found = members(column)
    assert list(found) == [*"abcdef", "(others)", "(gap)"]
    assert (found["b"], found["(others)"], found["(gap)"]) == ([1, 7], [12, 13], [14])
    paints = [part.marker["color"] for part in by_colour(pd.Series(column))]
    assert paints == [*figures.CLASSES, figures.NEUTRAL]


@pytest.mark.parametrize(("classes", "last"), [(7, "g"), (8, "(others)")])
def test_a_single_class_is_never_called_the_others(classes, last):
    assert list(members(list("abcdefgh"[:classes])))[-1] == last


def test_the_legend_has_levels_and_numbers_in_their_order():
    assert list(members(["High", "Low", "Medium"])) == ["Low", "Medium", "High"]
    assert list(members([10.0, 2.0, 1.0])) == ["1", "2", "10"]


def test_a_number_that_is_nearly_always_zero_still_has_a_scale():
    (part,) = by_colour(pd.Series([0.0] * 990 + [*range(1, 11)]))
    assert (part.marker["cmin"], part.marker["cmax"]) == (0, 10)
