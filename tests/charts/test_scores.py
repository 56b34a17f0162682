"""The Evaluate page's charts put each figure beside its own model, step, column or row."""

import numpy as np
import pandas as pd
import pytest

from preplab.advice.evaluate import WHOLE, Evaluation
from preplab.advice.mistakes import AmountMistakes, ClassMistakes
from preplab.advice.reliance import Reliance
from preplab.advice.scoring import MODELS, Estimate
from preplab.advice.target_units import TargetUnits
from preplab.charts import scores
from tests.charts.reading import dots, labels, lengths, note, series, titles


def estimates(*means):
    return {name: Estimate(mean, 1.5) for name, mean in zip(MODELS, means, strict=True)}


GAINS = {WHOLE: estimates(1, 2, -3), "Impute": estimates(1, 2, 3), "Scale": estimates(4, 5, 6)}
FOLDS = dict(zip(MODELS, np.array([[0, 2], [1, 3], [-2, -4]]), strict=True))
FOUND = Evaluation("R²", "", {}, {}, GAINS, FOLDS, [], {}, None, ())


def intervals(chart, name):
    trace = series(chart, name)
    places = zip(trace.y, trace.x, trace.error_x.array, strict=True)
    return {labels(chart)[round(y)]: (x, margin) for y, x, margin in places}


def test_each_model_has_its_paired_differences_and_its_verdict():
    chart = scores.differences_chart(FOUND)
    assert intervals(chart, "Average, with 95% interval") == {
        "<b>Linear model</b><br>no clear difference": (1, 1.5),
        "<b>Nearest neighbours</b><br>helps": (2, 1.5),
        "<b>Gradient boosting</b><br>hurts": (-3, 1.5),
    }
    folds = series(chart, "One fold")
    assert list(folds.x) == [0, 2, 1, 3, -2, -4] and list(np.round(folds.y)) == [0, 0, 1, 1, 2, 2]


def test_each_gain_stands_at_its_step_under_its_model():
    chart = scores.steps_chart(FOUND)
    assert intervals(chart, "Linear model") == {"Impute": (1, 1.5), "Scale": (4, 1.5)}
    assert intervals(chart, "Gradient boosting") == {"Impute": (3, 1.5), "Scale": (6, 1.5)}
    assert series(chart, "Linear model").marker.symbol == ("circle-open", "circle")
    assert titles(chart)[0] == "R² gained by having the step on"


def test_only_columns_that_cost_score_get_a_bar():
    losses = pd.Series({"<b>a": 0.4, "b": 0.1, "c": -0.002})
    chart = scores.reliance_chart(Reliance("linear", "AUC", losses, 3, 100))
    assert lengths(chart, "Loss") == {"&lt;b&gt;a": 0.4, "b": 0.1}
    assert note(chart) == "Showing 2 of 3 columns: those it leans on."
    assert scores.reliance_chart(Reliance("linear", "AUC", losses.tail(1), 1, 100)) is None


def test_the_worst_rows_are_marked_in_the_units_of_the_source():
    rows = pd.DataFrame({"actual": 100.0, "predicted": np.arange(101.0, 113), "guess": 1.0})
    units = TargetUnits("log_price", "price", "log(price)", "log")
    chart = scores.mistakes_chart(AmountMistakes("linear", np.log(rows), units), 0)
    assert dots(series(chart, "Worst rows"))[12] == pytest.approx((100, 112))
    assert list(dots(series(chart, "Other rows"))) == [1, 2]
    assert titles(chart) == ("Actual price", "Predicted")


def test_each_class_has_its_right_and_wrong_rows():
    rows = pd.DataFrame({"actual": list("aaabb"), "predicted": list("aabaa")})
    chart = scores.mistakes_chart(ClassMistakes("linear", rows), 0)
    assert lengths(chart, "Right") == {"a": 2, "b": 0}
    assert lengths(chart, "Wrong") == {"a": 1, "b": 2}
