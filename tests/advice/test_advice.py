"""Findings, the suggested recipe, scores and the search."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from preplab.advice.evaluate import evaluate, score_test_rows
from preplab.advice.findings import findings
from preplab.advice.imputers import compare_imputers
from preplab.advice.scoring import CrossValidation, Estimate
from preplab.advice.search import search
from preplab.advice.suggest import suggest_recipe
from preplab.advice.training import Training
from preplab.runtime.errors import PrepError
from preplab.steps.impute import Impute
from tests.helpers import FILL, ONE_HOT, STANDARD, STARTERS, import_script, normal, run, shop
from tests.strategies import tables

PRICE = {"column": "price"}
random = np.random.default_rng(3)


def clean():
    return shop().drop(columns="total")


def test_a_clean_table_has_no_findings():
    assert findings(run(clean(), target=PRICE, split={})) == []


FAULTS = {
    "Gives the target away": lambda t: t.assign(paid=np.log(t["price"] + 500)),
    "Identifier as a feature": lambda t: t.assign(ticket=t.index + 5000),
    "Code for a gap": lambda t: t.assign(age=t["age"].mask(t.index < 20, -200)),
    "Numbers that are categories": lambda t: t.assign(shop_code=t.index % 7 * 10),
    "One level, several spellings": lambda t: t.assign(grade=t["grade"].mask(t.index < 9, "low ")),
    "Duplicate rows": lambda t: pd.concat([t, t.head(5)]),
    "Gaps that mean something": lambda t: t.assign(fence=pd.Series(["wood", "wire"] * 60)),
    "Constant": lambda t: t.assign(country="NO"),
    "Nearly empty": lambda t: t.assign(pool=pd.Series([3.5, 4.5])),
    "Duplicate columns": lambda t: t.assign(district=t["zone"]),
    "Heavy skew": lambda t: t.assign(income=np.exp(normal(300, 1, 8)["x0"] * 2)),
    "Collinear columns": lambda t: t.assign(total=t["area"] + t["floor"]),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_each_fault_is_found_and_its_fix_mends_it(kind):
    found = run(FAULTS[kind](clean()), target=PRICE)
    (finding,) = findings(found)
    mended = found.with_recipe(found.recipe.edit(finding.edits(found.recipe)))
    assert finding.kind == kind and findings(mended) == [] and len(mended.outputs()["train"]) >= 300


@pytest.mark.parametrize("leak", ["level", "number", "gap"])
def test_a_leak_of_a_class_is_found_first_and_not_suggested(leak):
    table = clean().assign(left=random.choice(["yes", "no", "no"], 300), flat=1)
    gone = table["left"] == "yes"
    table["exit"] = {
        "level": gone.map({True: "a", False: "b"}),
        "number": gone + random.random(300) / 2,
        "gap": table["floor"].abs().where(gone),
    }[leak]
    found = run(table, target={"column": "left"})
    assert findings(found)[0].text.startswith("`exit` alone predicts")
    assert suggest_recipe(found).recipe.columns["exit"].role == "drop"


@settings(max_examples=25)
@given(tables())
def test_suggested_recipe_gives_finite_numbers_and_is_cautious(drawn):
    found = run(drawn[0], target={"column": "label"})
    suggestion = suggest_recipe(found)
    suggested = found.with_recipe(suggestion.recipe)
    assert (
        not suggestion.recipe.outliers and not suggestion.recipe.pca and len(suggestion.reasons) > 4
    )
    for part in suggested.outputs().values():
        assert np.isfinite(part.drop(columns=suggested.roles.kept).to_numpy(dtype=float)).all()


def test_fold_scores_equal_cross_validation_of_the_exported_pipeline():
    found = run(shop(), target=PRICE, **STARTERS | {"outliers": None})
    script = import_script(found)
    table = script.load(found.source.path)
    model = make_pipeline(script.build_preprocessor(), RidgeCV(np.logspace(-3, 4, 15)))
    stock = cross_val_score(
        model, table, table["price"], cv=KFold(5, shuffle=True, random_state=42)
    )
    assert CrossValidation(found).score(found.recipe, ["linear"])["linear"] == pytest.approx(stock)


@pytest.mark.parametrize(("task", "chance"), [("classification", 0.5), ("regression", 0)])
def test_pure_noise_stays_at_chance_with_target_encoding_and_best_k(task, chance):
    table = normal(400, 30).assign(y=np.random.default_rng(1).integers(0, 2, 400))
    levels = {f"c{n}": [f"k{code}" for code in random.integers(0, 150, 400)] for n in range(3)}
    steps = {"encode": {"default": {"method": "target"}}, "select": {"best_k": {"k": 4}}}
    found = run(table.assign(**levels), target={"column": "y", "task": task}, **steps)
    for scores in (
        CrossValidation(found).score(found.recipe, ["linear", "neighbours", "boosting"]).values()
    ):
        assert scores.mean() < chance + 0.07


def test_folds_respect_groups_and_time_and_refit_the_outlier_filter():
    table = shop().assign(site=np.arange(300) % 15)
    found = run(table, target=PRICE, split={"method": "group", "column": "site"}, outliers={})
    validation = CrossValidation(found)
    for fold in validation.folds:
        assert not set(table["site"][fold.train]) & set(table["site"][fold.test])
        assert not set(found.stage().rows.test) & {*fold.train, *fold.test}
        assert len(validation.fold_run(found.recipe, fold).start.features) == len(fold.train)
        (_, removal), *_ = validation.fold_run(found.recipe, fold).stage().removals
        assert len(removal.rows) == np.ceil(len(fold.train) / 100) and set(removal.rows) <= set(
            fold.train
        )
    for fold in CrossValidation(
        run(table, target=PRICE, split={"method": "time", "column": "sold"})
    ).folds:
        assert table["sold"][fold.train].max() < table["sold"][fold.test].min()


def test_verdicts():
    table = normal(300, 3).assign(price=lambda t: t["x0"] + t["x2"] / 9, x1=lambda t: t["x1"] * 1e4)
    found = run(table, target=PRICE, split={}, impute=FILL, scale=STANDARD, pca={"components": 3})
    result = evaluate(found)
    assert result.gains["Whole recipe"]["neighbours"].verdict == "helps"
    assert result.gains["Impute"]["linear"].verdict == "no clear difference"
    assert found.recall("test scores") is None
    assert score_test_rows(found)[0]["Recipe R²"][0] > 0.99
    assert Estimate.of(np.array([-0.2, -0.21, -0.19]), 0.5).verdict == "hurts"


def test_scoring_without_a_target_is_refused():
    with pytest.raises(PrepError, match="needs a target"):
        evaluate(run(shop()))


def test_imputers_that_read_other_columns_win_where_columns_are_related():
    errors = compare_imputers(run(normal(300, 2).assign(twin=lambda t: t["x0"] * 2)).step(Impute))
    assert errors.loc["twin", "Iterative"] < 0.6 < errors.loc["twin", "Median"]


def test_the_interval_allows_for_how_few_rows_early_time_folds_learn_from():
    table, scores = shop(360).assign(day=range(360)), np.array([0.5, 0.6, 0.7, 0.8, 0.9])
    split = {"method": "time", "column": "day", "test_size": 1 / 6}
    estimate = CrossValidation(run(table, target=PRICE, split=split)).estimate(scores)
    held_out = np.mean([1, 1 / 2, 1 / 3, 1 / 4, 1 / 5])
    assert estimate.margin == pytest.approx(2.776445 * scores.std(ddof=1) * (0.2 + held_out) ** 0.5)


def test_scores_use_the_outlier_flag():
    table = normal(400, 2).assign(odd=np.arange(400) % 10 == 0)
    table["x0"] += table["odd"] * random.choice([-30, 30], 400)
    flag = {"method": "iqr", "action": "flag", "factor": 5}
    result = evaluate(run(table, target={"column": "odd"}, outliers=flag))
    assert result.recipe["linear"].mean > 0.99 > 0.7 > result.baseline["linear"].mean


def test_data_that_models_refuse_is_not_scored_and_the_search_makes_it_ready(monkeypatch):
    monkeypatch.setattr("preplab.advice.search.MOST_TRIALS", 2)
    found = run(clean(), target=PRICE, split={})
    for score in (evaluate, score_test_rows):
        with pytest.raises(PrepError, match="gaps remain in `age`"):
            score(found)
    for part in found.with_recipe(search(found).best.recipe).outputs().values():
        assert np.isfinite(part.to_numpy(dtype=float)).all()
    assert evaluate(run(clean(), target=PRICE, impute=FILL, encode=ONE_HOT)).needed == [
        "Impute",
        "Encode",
    ]


def test_suggest_keeps_what_the_user_chose_and_says_what_it_replaced():
    table = clean().assign(paid=lambda t: t["price"] * 2, ticket=lambda t: t.index + 5000)
    own = {
        "columns": {"paid": {"role": "feature"}},
        "scale": {"columns": {"area": {"method": "power"}}},
        "select": {"vif": {}},
        "encode": {"columns": {"grade": {"method": "ordinal", "order": ["Low", "High"]}}},
    }
    found = run(table, target=PRICE, **own)
    suggestion = suggest_recipe(found)
    recipe, reasons = suggestion.recipe, " ".join(suggestion.reasons)
    assert (recipe.column("paid").role, recipe.column("ticket").role) == ("feature", "keep")
    assert (
        recipe.select == found.recipe.select and recipe.scale.columns == found.recipe.scale.columns
    )
    assert recipe.scale.default.method == "standard" and not recipe.encode.columns
    assert "Left as you set it: `paid`" in reasons and "Replaced your Encode settings" in reasons
    assert "replaced “Leave as is” with “Standard”" in reasons


def test_a_gap_code_in_the_target_is_taken_out():
    found = run(normal(300, 2).abs().mask(normal(300, 2, 1) > 1, -200), target={"column": "x1"})
    assert found.with_recipe(suggest_recipe(found).recipe).outputs()["train"]["x1"].min() > 0


@pytest.mark.parametrize("kind", ["copied", "coarse", "survey"])
def test_copied_rows_are_dropped_and_honest_coincidences_stay(kind):
    table = (normal(1500, 5) * 6).round()
    table = {
        "copied": pd.concat([table, table.head(300)]),
        "coarse": (table / 8).round(),
        "survey": (normal(1500, 12) / 3 + normal(1500, 1, 1).to_numpy()).round().clip(-2, 2),
    }[kind]
    assert table.duplicated().sum() >= 200
    assert suggest_recipe(run(table, target={"column": "x0"})).recipe.drop_duplicates == (
        kind == "copied"
    )


def test_prose_is_used_if_it_predicts_the_target():
    random = np.random.default_rng(0)
    liked = random.random(300) < 0.5
    words = [f"word{n}" for n in range(60)]
    reviews = [" ".join([*random.choice(words, 8), "good" if each else "bad"]) for each in liked]
    table = pd.DataFrame({"review": reviews, "liked": liked.astype(int)})
    found = run(table, target={"column": "liked"})
    suggested = found.with_recipe(suggest_recipe(found).recipe)
    train, test = (part.to_numpy() for part in suggested.outputs().values())
    assert not suggested.recipe.encode.columns and train.shape[1] == 31
    model = LogisticRegression().fit(train[:, :-1], train[:, -1])
    assert model.score(test[:, :-1], test[:, -1]) > 0.9
    found = run(table.assign(stars=random.integers(1, 6, 300)), target={"column": "liked"})
    assert suggest_recipe(found).recipe.column("review").role == "feature"
    found = run(table.assign(stars=random.integers(1, 6, 300)), target={"column": "stars"})
    assert suggest_recipe(found).recipe.column("review").role is None


def test_a_copy_of_a_number_target_is_found_among_hundreds_of_columns():
    table = normal(1500, 300).assign(y=lambda t: t["x0"] + t["x1"] + t["x2"]).sort_values("y")
    table["x200"] = np.exp(3 * table["y"]).mask(table["x7"] > 1)
    assert list(Training(run(table, target={"column": "y"})).giveaways) == ["x200"]
