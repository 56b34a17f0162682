"""The Evaluate page's charts put each score beside its own model and step."""

from preplab.advice.evaluate import Evaluation
from preplab.advice.scoring import MODELS, Estimate
from preplab.charts import scores
from tests.charts.reading import labels, series, titles


def estimates(*means):
    return {name: Estimate(mean, mean / 10) for name, mean in zip(MODELS, means, strict=True)}


GAINS = {"Impute": estimates(1, 2, 3), "Scale": estimates(4, 5, 6)}
FOUND = Evaluation("R²", "", estimates(7, 8, 9), estimates(10, 20, 30), GAINS, [])


def intervals(chart, name):
    trace = series(chart, name)
    places = zip(trace.y, trace.x, trace.error_x.array, strict=True)
    return {labels(chart)[round(y)]: (x, margin) for y, x, margin in places}


def test_recipe_and_baseline_keep_their_own_scores():
    chart = scores.recipe_chart(FOUND)
    assert intervals(chart, "Recipe") == {
        "Linear model": (7, 0.7),
        "Nearest neighbours": (8, 0.8),
        "Gradient boosting": (9, 0.9),
    }
    assert list(intervals(chart, "Baseline").values()) == [(10, 1), (20, 2), (30, 3)]
    assert titles(chart)[0] == "R² (higher is better), with 95% interval"


def test_each_gain_stands_at_its_step_under_its_model():
    chart = scores.steps_chart(FOUND)
    assert intervals(chart, "Linear model") == {"Impute": (1, 0.1), "Scale": (4, 0.4)}
    assert intervals(chart, "Gradient boosting") == {"Impute": (3, 0.3), "Scale": (6, 0.6)}
    assert titles(chart)[0] == "R² with the step, less R² without it"
