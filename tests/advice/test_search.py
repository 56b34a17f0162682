"""The search: what it finds, what it leaves, and the rows that its gains come from."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, RidgeCV
from statsmodels.api import OLS, add_constant

from preplab.advice.inventing import Errors, _tested, invent
from preplab.advice.search import _choosing_and_checking, found_so_far, search
from preplab.advice.terms import Terms
from preplab.formula.compiling import compile_column
from preplab.formula.writing import names_in
from preplab.runtime.progress import Cancelled, listening
from tests.helpers import AWKWARD, assert_script_agrees, normal, run, shop

Y = {"column": "y"}


def noise(rows, seed=9):
    return np.random.default_rng(seed).normal(size=rows)


def invented(table, **recipe):
    found = run(table, target=Y, **recipe)
    inputs, y = found.start.features.select_dtypes("number"), found.table.frame["y"].to_numpy()
    terms = Terms(found, inputs.index)
    return [term.formula for term in invent(terms, RidgeCV(), inputs.to_numpy(), y)]


def test_the_score_test_is_least_squares():
    table = normal(400, 3).to_numpy()
    inputs, column = table[:, :2], table[:, 2:] + table[:, :1]
    y = table @ [1, 2, 0.2] + noise(400)
    (gain,), (sureness,) = _tested(column, inputs, Errors.of(RidgeCV([1e-9]), inputs, y))
    small, full = (
        OLS(y, add_constant(x)).fit(cov_type="HC2") for x in (inputs, np.c_[inputs, column])
    )
    assert gain == pytest.approx(1 - full.ssr / small.ssr)
    assert sureness == pytest.approx(full.tvalues[-1], rel=0.1)


@pytest.mark.parametrize(
    ("signal", "formula"),
    [
        ("a / b * 5", "a / b"),
        ("abs(a - b)", "abs(a - b)"),
        ("log(c) * 9", "log(c)"),
        ("a * (zone == 'n')", "(zone == 'n')"),
        ("contains(name, 'Dr.') * 3", "contains(lower(name), 'dr.')"),
    ],
)
def test_each_kind_of_column_is_found(signal, formula):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 9, (1500, 3)).round(2), columns=list("abc"))
    table["zone"] = random.choice(["n", "e", "w"], 1500)
    titles = random.choice(["Dr.", "Mr.", "Ms."], 1500)
    table["name"] = [f"Family{n}, {title} Given" for n, title in enumerate(titles)]
    types = dict.fromkeys("abc", "number") | {"zone": "category", "name": "text"}
    table["y"] = compile_column(signal, types).run(table) + noise(1500) / 5
    assert formula in invented(table, columns={"name": {"type": "text"}})[0]


def test_noise_and_a_few_extreme_rows_give_no_column():
    tables = [
        normal(300, 12, seed).assign(y=lambda t: t["x0"] + noise(300)) for seed in range(20, 40)
    ]
    assert sum(bool(invented(table)) for table in tables) <= 2
    tables[0].loc[:2, ["x1", "x2", "y"]] = [[6, 6, 40], [-6, -6, 40], [6, -6, -40]]
    assert not [f for f in invented(tables[0]) if {"x1", "x2"} <= set(names_in(f))]


def test_a_column_that_the_user_set_aside_is_not_read():
    table = normal(500, 3).assign(y=lambda t: t["x0"] * t["x1"] + noise(500) / 9)
    for role in ("keep", "drop"):
        assert "x1" not in " ".join(invented(table, columns={"x1": {"role": role}}))


def test_every_term_is_a_formula_whatever_the_names():
    table = shop().drop(columns=["id", "total"]).set_axis([*AWKWARD[:6], "y"], axis=1)
    table[AWKWARD[1]] -= 100
    terms = Terms(run(table, target=Y), table.index)
    for first, second in zip(terms.factors, terms.factors[::-1], strict=True):
        product = terms.values(first) * terms.values(second)
        np.testing.assert_allclose(terms.values(first.times(second)), product)


@pytest.fixture(scope="module")
def searched():
    table = normal(1500, 3).assign(y=lambda t: t["x0"] * t["x1"] + t["x2"] ** 2 + noise(1500) / 5)
    found = run(table, target=Y, split={})
    return table, found, search(found)


def test_a_curve_gets_splines_and_a_product_a_column(searched):
    _, start, found = searched
    best = found.best.recipe
    assert found.kept[0].score < 0.2 and found.best.score > 0.95
    assert best.scale.columns["x2"].method == "spline" and best.scale.clip
    assert names_in(best.derive[0].formula) == ["x0", "x1"] and len(best.derive) <= 3
    assert (best.target, best.split) == (start.recipe.target, start.recipe.split)
    assert not found.recipe([column.name for column in best.derive]).derive
    assert_script_agrees(start.with_recipe(best))


def test_the_rows_that_show_a_gain_choose_nothing(searched):
    table, start, found = searched
    apart = _choosing_and_checking(start)
    model = LinearRegression().fit(table.loc[apart.train, "x0":"x2"], table.loc[apart.train, "y"])
    plain = model.score(table.loc[apart.test, "x0":"x2"], table.loc[apart.test, "y"])
    assert found.kept[0].score == pytest.approx(plain, abs=0.03)
    spoiled = table.assign(y=table["y"].where(table.index.isin(apart.train), noise(1500, 3)))
    again = search(run(spoiled, target=Y, split={}))
    assert again.best.recipe == found.best.recipe and again.best.score < 0


def test_what_was_found_outlives_cancel(searched):
    def cancel(label, done):
        if "Inventing" in label:
            raise Cancelled

    start = run(searched[0], target=Y, split={})
    with listening(cancel), pytest.raises(Cancelled):
        search(start)
    kept = found_so_far(start, "linear").kept
    assert len(kept) > 1 and kept == searched[2].kept[: len(kept)]


def test_the_simpler_recipe_wins_a_tie():
    table = normal(200, 2).assign(y=lambda t: t["x0"] + noise(200) / 5)
    assert search(run(table, target=Y, select={"correlation": {}})).best.recipe.select is None


@pytest.mark.parametrize("cuts", [[0], [-0.3, 0.3]])
def test_classes_that_follow_a_product_get_it_as_a_column(cuts):
    table = normal(400, 2)
    signal = table["x0"] * table["x1"] + noise(400) / 9
    table["y"] = np.array(["low", "middle", "high"])[np.searchsorted(cuts, signal)]
    found = search(run(table, target=Y))
    assert {"x0", "x1"} == set(names_in(found.best.recipe.derive[0].formula))
    assert found.best.score > 0.9
