"""Errors, the rare class, the columns that matter and the worst rows, against scikit-learn."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from preplab.advice import answers
from preplab.advice.evaluate import WHOLE, evaluate, score_test_rows
from preplab.advice.rare_class import Catch, RareClass, rare_class_of
from preplab.advice.reliance import reliance
from preplab.advice.scoring import MODELS, CrossValidation, Estimate
from preplab.advice.target_units import target_units
from tests.helpers import FILL, ONE_HOT, STANDARD, import_script, normal, run, shop

RIDGE = RidgeCV(np.logspace(-3, 4, 15))
LOGISTIC = LogisticRegression(solver="newton-cholesky", max_iter=200)
BOOSTING = HistGradientBoostingClassifier(max_iter=60, max_bins=63, random_state=42)
Y = {"column": "y"}


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """On a busy machine, the threads of the stock boosting spin against each other."""
    with threadpool_limits(1):
        yield


def folds_of(found):
    return [(fold.train, fold.test) for fold in CrossValidation(found).folds]


def amounts():
    return normal(200, 3).assign(y=lambda t: np.exp(5 + t["x0"] / 2 + t.pop("x2") / 5))


@cache
def loans():
    table = normal(600, 3)
    table["y"] = np.where(table["x0"] + table.pop("x2") > 1.9, "bad", "good")
    return table, run(table, target=Y)


def test_errors_and_worst_rows_are_those_of_cross_val_predict():
    table = amounts()
    found = run(table, target=Y)
    features, y = table[["x0", "x1"]], table["y"]
    stock = cross_val_predict(RIDGE, features, y, cv=folds_of(found))
    mistakes = evaluate(found).mistakes["linear"]
    assert mistakes.average_error == approx(metrics.mean_absolute_error(y, stock))
    assert mistakes.median_error == f"{metrics.median_absolute_error(y, stock):.4g}"
    guesses = pd.concat(y[test] - y[train].median() for train, test in folds_of(found))
    assert mistakes.guessing_error == approx(guesses.abs().mean())
    squares = ((y - stock) ** 2).sort_values(ascending=False)
    assert list(mistakes.worst_table()["Row"]) == list(squares.index[:10] + 1)
    assert mistakes.worst_share == approx(squares.head(10).sum() / squares.sum())


@pytest.mark.parametrize(
    ("function", "inverse"), [(np.log, np.exp), (np.log1p, np.expm1), (np.sqrt, np.square)]
)
def test_a_derived_target_is_turned_back_into_its_source(function, inverse):
    table, formula = amounts(), f"{function.__name__}(y)"
    found = run(table, derive=[{"name": "t", "formula": formula}], target={"column": "t"})
    model = TransformedTargetRegressor(RIDGE, func=function, inverse_func=inverse)
    stock = cross_val_predict(model, table[["x0", "x1"]], table["y"], cv=folds_of(found))
    mistakes = evaluate(found).mistakes["linear"]
    assert mistakes.average_error == approx(metrics.mean_absolute_error(table["y"], stock))
    assert f"The target is `{formula}`" in answers.how_good(evaluate(found))
    in_per_cent = f"{(stock / table['y'] - 1).abs().median():.1%}"
    assert (mistakes.median_error == in_per_cent) == (function is np.log)


@pytest.mark.parametrize(
    ("formula", "name", "function"),
    [
        (" log( `y` )", "y", "log"),
        ("log(y / 2)", "y / 2", "log"),
        ("log(y) + 1", "t", ""),
        ("abs(y)", "t", ""),
    ],
)
def test_only_a_function_round_the_whole_formula_is_undone(formula, name, function):
    found = run(amounts(), derive=[{"name": "t", "formula": formula}], target={"column": "t"})
    assert (target_units(found).name, target_units(found).function) == (name, function)


@pytest.mark.parametrize("weights", [None, "balanced"])
@pytest.mark.parametrize(("name", "model"), [("linear", LOGISTIC), ("boosting", BOOSTING)])
def test_rare_class_figures_are_scikit_learns(name, model, weights):
    table, found = loans()
    data, rare = (table[["x0", "x1"]], table["y"]), evaluate(found).rare
    model = type(model)(**model.get_params() | {"class_weight": weights})
    stock = cross_val_predict(model, *data, cv=folds_of(found))
    (caught, missed), (false_alarms, _) = metrics.confusion_matrix(table["y"], stock)
    precision = metrics.make_scorer(
        metrics.average_precision_score, response_method="predict_proba", pos_label="bad"
    )
    catch = (rare.weighted if weights else rare.plain)[name]
    assert (rare.name, rare.cases) == ("bad", caught + missed)
    assert (catch.caught, catch.false_alarms) == (caught, false_alarms)
    assert catch.average_precision == approx(
        cross_val_score(model, *data, cv=folds_of(found), scoring=precision).mean()
    )


@pytest.mark.parametrize(
    ("sizes", "rare"),
    [([70, 30], None), ([81, 19], 1), ([97, 3], None), ([10] * 10, None), ([50, 42, 6, 2], 2)],
)
def test_a_class_is_rare_well_below_an_even_share(sizes, rare):
    assert rare_class_of(pd.Series(np.repeat(range(len(sizes)), sizes))) == rare


def test_the_worst_rows_of_classes_are_the_surest_mistakes():
    table, found = loans()
    data, cv = (table[["x0", "x1"]], table["y"]), folds_of(found)
    bad = cross_val_predict(LOGISTIC, *data, cv=cv, method="predict_proba")[:, 0]
    chances = pd.Series(np.where(table["y"] == "bad", bad, 1 - bad))
    mistakes = evaluate(found).mistakes["linear"]
    assert list(mistakes.worst_table()["Row"]) == list(chances.nsmallest(10).index + 1)
    assert mistakes.accuracy == approx((chances > 0.5).mean())
    assert mistakes.guessing_accuracy == approx((table["y"] == "good").mean())


def stock_importance(found, model, table, y, **options):
    return np.mean(
        [
            permutation_importance(
                model.fit(table.loc[train], y[train]), table.loc[test], y[test], **options
            ).importances_mean
            for train, test in folds_of(found)
        ],
        axis=0,
    )


def test_dummies_and_components_are_credited_to_their_source_columns():
    steps = {"impute": FILL, "encode": ONE_HOT, "scale": STANDARD, "pca": {"components": 9}}
    data = shop(400)[["area", "age", "zone", "grade", "price"]]
    found = run(data, target={"column": "price"}, **steps)
    script = import_script(found)
    table = script.load(found.source.path)
    model, y = make_pipeline(script.build_preprocessor(), RIDGE), table.pop("price")
    stock = stock_importance(found, model, table, y, n_repeats=3, random_state=0)
    losses = reliance(found, "linear").losses
    assert losses.to_dict() == approx(dict(zip(table, stock, strict=True)), rel=0.15, abs=0.02)
    assert list(losses.index) == ["area", "zone", "grade", "age"]


def test_the_rare_class_is_counted_among_the_scored_rows():
    catches = {"linear": Catch(2, 1, 0.5)}
    said = answers.rare_class(RareClass("bad", 9, 3000, catches, catches), "linear")
    assert "`bad` in 9 of the 3,000 scored rows (0.3%)" in said


def test_sampling_a_rare_class_apart_does_not_bias_the_loss():
    table = normal(6000, 3)
    y = (2 * table["x0"] + table["x1"] + table.pop("x2") > 3.5).astype(int)
    found = run(table.assign(y=y), target=Y)
    stock = stock_importance(found, LOGISTIC, table, y, scoring="roc_auc", random_state=0)
    result = reliance(found, "linear")
    assert list(result.losses) == approx(stock, abs=0.025) and result.rows < 2000


def test_a_derived_column_is_credited_to_its_sources_even_if_a_shuffle_divides_by_zero():
    table = normal(200, 2).assign(a=np.arange(200) % 7, b=(np.arange(200) + 1) % 7)
    table["y"] = table["x0"] / (table["a"] - table["b"])
    found = run(
        table,
        target=Y,
        derive=[{"name": "ratio", "formula": "x0 / (a - b)"}],
        columns={name: {"role": "drop", "type": "number"} for name in ("x0", "a", "b")},
    )
    result = reliance(found, "linear")
    assert set(result.leaned_on.index) == {"x0", "a", "b"} and "ratio" not in result.losses


@pytest.mark.parametrize("source", ["feature", "drop"])
def test_derived_features_count_as_the_recipes_work(source):
    table = normal(200, 2).assign(y=lambda t: t["x0"] ** 2 + t["x0"] + t["x1"])
    found = run(
        table,
        target=Y,
        derive=[{"name": "curve", "formula": "x0 ** 2 + x0"}],
        columns={"x0": {"role": source}},
        scale={"columns": {"curve": {"method": "standard"}}},
    )
    result = evaluate(found)
    stock = cross_val_score(RIDGE, table[["x0", "x1"]], table["y"], cv=folds_of(found))
    assert result.baseline["linear"].mean == approx(stock.mean())
    assert result.gains[WHOLE]["linear"].verdict == "helps"
    assert result.gains["Derive"]["linear"].verdict == "helps"
    assert list(result.steps_table()["Step"]) == [WHOLE, "Derive", "Scale"]


def test_a_wide_table_is_narrowed_down_in_groups(monkeypatch):
    monkeypatch.setattr("preplab.advice.reliance.MOST_GROUPS", 8)
    table = normal(150, 30).assign(y=lambda t: 2 * t["x17"] + t["x4"])
    result = reliance(run(table, target=Y), "linear")
    assert list(result.leaned_on.index) == ["x17", "x4"] and len(result.losses) <= 8
    assert "The 30 columns were first shuffled in groups" in result.basis


def test_test_rows_reach_only_their_own_scores():
    table = amounts().assign(day=range(200))
    split, columns = {"method": "time", "column": "day"}, {"day": {"role": "keep"}}
    spoiled = table.assign(y=table["y"].mask(table["day"] >= 160, table["y"] * 50))
    first, second = (run(each, target=Y, split=split, columns=columns) for each in (table, spoiled))
    assert evaluate(first).scores_table().equals(evaluate(second).scores_table())
    assert evaluate(second).mistakes["linear"].rows.index.max() < 160
    assert reliance(first, "linear").losses.equals(reliance(second, "linear").losses)
    features = table[["x0", "x1"]]
    stock = RIDGE.fit(features[:160], table["y"][:160]).predict(features[160:])
    assert score_test_rows(first).mistakes["linear"].average_error == approx(
        metrics.mean_absolute_error(table["y"][160:], stock)
    )


@pytest.mark.parametrize(
    ("gains", "lead"),
    [
        ((0, 0, 0), "**The recipe makes no clear difference.**"),
        ((1, 1, 1), "**Yes, the recipe helps all three models.**"),
        ((0, 1, 0), "**Yes, the recipe helps nearest neighbours.** AUC goes from"),
        ((-1, 0, 0), "**No, the recipe hurts the linear model.**"),
        ((1, 0, -1), "**The recipe helps the linear model, but hurts gradient boosting.**"),
    ],
)
def test_the_leading_sentence_follows_the_verdicts(gains, lead):
    whole = {name: Estimate(gain, 0.5) for name, gain in zip(MODELS, gains, strict=True)}
    assert answers.did_it_help(replace(evaluate(loans()[1]), gains={WHOLE: whole})).startswith(lead)


def test_a_model_that_learns_nothing_is_called_so():
    found = evaluate(run(normal(200, 3).rename(columns={"x2": "y"}), target=Y))
    assert "not clearly better than guessing" in answers.how_good(found)
