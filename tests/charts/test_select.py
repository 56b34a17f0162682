"""The Select page's charts, against statsmodels and pandas."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer
from sklearn.feature_selection import mutual_info_regression
from statsmodels.api import OLS, add_constant

from preplab.charts import select
from preplab.runtime.errors import PrepError
from preplab.steps.select import Select
from tests.charts.reading import cells, held_out, labels, lengths, note, texts
from tests.helpers import lists, normal, run

NOISE = normal(80, 4)
TRAIN = pd.DataFrame(
    {
        "a": NOISE["x0"],
        "b": NOISE["x1"] * 10 + NOISE["x0"] * 5,
        "free": NOISE["x2"],
        "mix": NOISE["x0"] * 6 - NOISE["x1"] * 5 + NOISE["x3"] / 2 + 7,
    }
)
TEST = normal(20, 4, seed=1).set_axis(TRAIN.columns, axis=1) * 100
CANCER = load_breast_cancer(as_frame=True).data


def selecting(**settings):
    return held_out(TRAIN, TEST, select=settings or None).step(Select)


def regression(table, name):
    return OLS(table[name], add_constant(table.drop(columns=name))).fit()


def vifs(table):
    return {name: 1 / (1 - regression(table, name).rsquared) for name in table}


BEFORE = vifs(TRAIN)
WORST = max(BEFORE, key=BEFORE.get)
AFTER = vifs(TRAIN.drop(columns=WORST))


def test_the_outcome_and_the_drops_in_their_order():
    assert select.outcome(selecting()) == "**4 columns** reach this step."
    found = held_out(TRAIN.assign(flat=1), TEST.assign(flat=2), select={"variance": {}, "vif": {}})
    assert select.outcome(found.step(Select)) == "Dropped **2** of 5 columns, which leaves **3**."
    assert lists(select.learned(found.step(Select))) == {
        "Step": [1, 2],
        "Column": ["flat", WORST],
        "Filter": ["Variance", "VIF"],
        "Dropped because": ["it is constant", f"its VIF, {BEFORE[WORST]:.4g}, is above 10"],
    }


def test_the_vif_chart_has_every_measure_before_and_the_kept_ones_after():
    chart = select.main_chart(selecting(vif={"threshold": 8}))
    assert lengths(chart, "Before") == approx(BEFORE) and lengths(chart, "After") == approx(AFTER)
    assert labels(chart) == sorted(BEFORE, key=BEFORE.get, reverse=True)
    assert texts(chart)[WORST] == f"{BEFORE[WORST]:.4g} → dropped"
    assert texts(chart)["b"] == f"{BEFORE['b']:.4g} → {AFTER['b']:.4g}"
    assert chart.layout.shapes[0].x0 == 8 and note(chart) == ""
    assert texts(select.vif_chart(selecting())) == {n: f"{v:.4g}" for n, v in BEFORE.items()}


def test_many_drops_crowd_no_kept_measure_out_of_the_vif_chart():
    table = normal(200, 30)
    table = table.join(table.iloc[:, :15].add_prefix("twin ") + normal(200, 15, 1).to_numpy() / 99)
    step = run(table, select={"vif": {}}).step(Select)
    chart = select.vif_chart(step)
    assert lengths(chart, "After") == approx(vifs(table[list(step.after.features)]))
    assert note(chart).startswith("Showing 40 of 45 number columns")


def test_a_dropped_column_is_explained_by_its_regression():
    step, fit = selecting(vif={}), regression(TRAIN, "a")
    slopes = fit.params
    assert select.explain_vif(step, "a") == (
        f"`a` ≈ {slopes['mix']:.3g}·`mix` + {slopes['b']:.3g}·`b` + …, R² = {fit.rsquared:.4f}"
    )
    assert select.vif_note(step, "a") == (
        "The regression of this column on the 3 other number columns"
        " still there when it was dropped. "
        f"Its VIF is 1 / (1 − R²) = {BEFORE['a']:.4g}."
    )


def test_an_exact_mix_is_written_out_with_its_signs_and_constant():
    table = TRAIN[["a", "free"]].assign(mix=lambda t: 3 * t["a"] - 2 * t["free"] - 5)
    step = run(table, select={"vif": {}}).step(Select)
    assert select.explain_vif(step, "mix") == "`mix` ≈ 3.0·`a` − 2.0·`free` − 5, R² = 1.00"
    assert select.vif_note(step, "mix").endswith("= ∞.")
    assert texts(select.vif_chart(step))["mix"] == "∞ → dropped"
    assert texts(select.elimination_chart(step)) == {"1. mix": "∞"}


def test_every_explanation_agrees_with_the_vif_that_stands_beside_it():
    step = run(CANCER, select={"vif": {"threshold": 5}}).step(Select)
    left, turns = CANCER, {}
    for turn, name in enumerate(select.learned(step)["Column"], 1):
        vif = turns[f"{turn}. {name}"] = 1 / (1 - regression(left, name).rsquared)
        shown = float(select.explain_vif(step, name).split("= ")[1])
        assert 1 / (1 - shown) == approx(vif, rel=0.05)
        assert not select.explain_vif(step, name).endswith("1.00")
        left = left.drop(columns=name)
    assert lengths(select.elimination_chart(step), "Before") == approx(dict([*turns.items()][:20]))
    for name, vif in vifs(left).items():
        assert select.explain_vif(step, name).endswith(f"R² = {1 - 1 / vif:.2f}")
        assert select.vif_note(step, name).endswith(
            f"kept with it. Its VIF is 1 / (1 − R²) = {vif:.4g}."
        )


def test_the_explanation_of_a_wide_table_uses_every_measure():
    table = normal(100, 60)
    text = select.explain_vif(run(table).step(Select), "x0")
    assert text.endswith(f" + …, R² = {regression(table, 'x0').rsquared:.2f}")


def test_the_last_measure_left_has_nothing_to_be_regressed_on():
    step = run(TRAIN[["a"]].assign(twin=TRAIN["a"] * 2), select={"vif": {}}).step(Select)
    assert select.explain_vif(step, "a") == "No other number column says much about `a`, R² = 0.00"
    assert texts(select.vif_chart(step)) == {"a": "∞ → 1", "twin": "∞ → dropped"}


def test_variances_are_of_training_rows_the_least_first():
    train = {"wide": [0, 0, 20, 20], "narrow": [0, 0, 1, 1], "flat": [3] * 4}
    found = held_out(train, dict.fromkeys(train, (99,)), select={"variance": {"threshold": 0.5}})
    chart = select.main_chart(found.step(Select))
    assert list(texts(chart).items()) == [
        ("flat", "0 → dropped"),
        ("narrow", "0.25 → dropped"),
        ("wide", "100"),
    ]
    assert lengths(chart, "After") == {"wide": 100} and chart.layout.shapes[0].x0 == 0.5


def test_the_correlation_map_is_pandas_on_training_rows():
    step = selecting(vif={})
    for after, table in ((False, TRAIN), (True, TRAIN.drop(columns=WORST))):
        pd.testing.assert_frame_equal(
            cells(select.correlation_map(step, after)), table.corr().round(3)
        )


def test_a_wide_correlation_map_keeps_the_strongest_pair_of_either_sign():
    chart = select.correlation_map(run(normal(50, 24).eval("anti = -x23")).step(Select), False)
    assert cells(chart).loc["x23", "anti"] == -1
    assert note(chart) == "Showing 20 of 25 number columns: the most correlated."


def test_the_best_k_are_shown_as_kept_with_their_information():
    found = held_out(TRAIN, TEST, target={"column": "mix"}, select={"best_k": {"k": 1}})
    chart, features = select.information_chart(found.step(Select)), TRAIN.drop(columns="mix")
    scores = dict(zip(features, mutual_info_regression(features, TRAIN["mix"]), strict=True))
    assert lengths(chart, "Kept") == approx({"a": scores.pop("a")}, abs=0.01)
    assert lengths(chart, "Dropped") == approx(scores, abs=0.01)


def test_gaps_are_refused_and_not_drawn_as_no_correlation():
    with pytest.raises(PrepError, match="`a`"):
        select.vif_chart(run(TRAIN.replace(TRAIN["a"][0], np.nan)).step(Select))
