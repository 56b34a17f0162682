"""Findings that are measured: the split, the effect of a fix, and what a practitioner notices."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from preplab.advice.findings import findings
from preplab.advice.findings.orders import ranking
from preplab.advice.quick import QuickTarget
from preplab.advice.scoring import CrossValidation
from preplab.advice.suggest import suggest_recipe
from preplab.advice.training import Training
from preplab.steps.ordering import natural_order
from tests.helpers import FILL, STANDARD, assert_script_agrees, normal, run

Y, ROWS = {"column": "y"}, 1000
SPLIT, LOST = "A random split flatters", "Rows lose their target"
GRADES = [f"{letter}{step}" for letter in "ABCDEFG" for step in range(1, 6)]


@pytest.fixture
def random():
    return np.random.default_rng(0)


def of_kind(kind, found):
    return [finding for finding in findings(found) if finding.kind == kind]


def fixed(found, finding):
    return found.with_recipe(found.recipe.edit(finding.edits(found.recipe)))


def figures(finding):
    return [float(each) for each in re.findall(r"-?\d\.\d{3}\b", finding.text)]


def drifting(random):
    table = normal(ROWS, 1, 5).assign(day=pd.date_range("2019-01-01", periods=ROWS))
    return table.assign(y=table["x0"] + random.normal(size=ROWS).cumsum())


def visits(random, rows=ROWS, effect=3):
    who = random.integers(0, rows // 4, rows)
    table = normal(rows, 1, 5).assign(patient_id=who)
    return table.assign(
        y=table["x0"] + random.normal(size=rows) + effect * random.normal(size=rows)[who]
    )


def test_drift_is_named_with_both_scores_and_the_fix_keeps_the_test_share(random):
    found = run(drifting(random), target=Y, split={"test_size": 0.3})
    (finding,) = of_kind(SPLIT, found)
    at_random, by_time = figures(finding)
    split = fixed(found, finding).recipe.split
    assert at_random > 0.9 and by_time < 0.5 and not of_kind(SPLIT, fixed(found, finding))
    assert (split.method, split.column, split.test_size) == ("time", "day", 0.3)


@pytest.mark.parametrize(
    ("split", "method"),
    [
        (None, "time"),
        ({}, "time"),
        ({"test_size": 0.3}, "random"),
        ({"method": "group", "column": "x0"}, "group"),
    ],
)
def test_suggest_replaces_only_the_default_split(random, split, method):
    assert (
        suggest_recipe(run(drifting(random), target=Y, split=split)).recipe.split.method == method
    )


@pytest.mark.parametrize(
    ("name", "draw", "is_time"),
    [
        ("year", lambda random: random.integers(2000, 2020, ROWS), True),
        ("week", lambda _: np.arange(ROWS) // 20, True),
        ("month", lambda _: np.arange(ROWS) // 20 % 12, False),
        ("year", lambda random: 2020 - random.poisson(8, ROWS), False),
        ("YearBuilt", lambda random: random.integers(2000, 2020, ROWS), False),
    ],
)
def test_a_number_is_tried_as_a_time_if_it_says_when_a_row_arose(random, name, draw, is_time):
    times = draw(random)
    table = normal(ROWS, 1, 5).assign(**{name: times})
    found = of_kind(SPLIT, run(table.assign(y=table["x0"] + times / times.std() * 2), target=Y))
    assert [(each.fix, *each.columns) for each in found] == (
        [("Split by time", name)] if is_time else []
    )


def test_groups_are_found_in_a_table_much_larger_than_the_sample(random):
    recipe = suggest_recipe(run(visits(random, 60_000), target=Y)).recipe
    assert (recipe.split.method, recipe.split.column) == ("group", "patient_id")
    assert recipe.column("patient_id").role == "keep"


@pytest.mark.parametrize("seed", range(4))
def test_dates_and_identifiers_that_tell_nothing_leave_the_split_alone(seed):
    random = np.random.default_rng(seed)
    table = visits(random, effect=0).assign(day=pd.date_range("2019-01-01", periods=ROWS))
    assert not of_kind(SPLIT, run(table.assign(y=np.exp(table["y"] / 2)), target=Y))


def test_birthdays_kinds_and_nameless_numbers_are_no_reason_to_split(random):
    assert not of_kind(SPLIT, run(drifting(random).rename(columns={"day": "born"}), target=Y))
    for name in ("zone_id", "column_1"):
        assert not of_kind(
            SPLIT, run(visits(random).rename(columns={"patient_id": name}), target=Y)
        )


@pytest.mark.parametrize("effect", [0, 3])
def test_the_only_feature_is_never_set_aside(random, effect):
    found = run(visits(random, 300, effect).drop(columns="x0"), target=Y)
    assert "patient_id" in found.with_recipe(suggest_recipe(found).recipe).roles.features


def test_the_column_of_a_split_by_time_stays_a_number():
    table = normal(300, 1).assign(batch_no=np.arange(300) // 5)
    assert of_kind("Numbers that are categories", run(table))
    assert not findings(run(table, split={"method": "time", "column": "batch_no"}))


def test_test_rows_change_no_finding(random):
    table = visits(random).assign(income=np.exp(2 * random.normal(size=ROWS)))
    found = run(table, target=Y, split={})
    table.loc[found.start.rows.test, ["y", "income"]] = -999.0
    texts = [[f.text for f in findings(each)] for each in (found, run(table, target=Y, split={}))]
    assert texts[0] == texts[1] and len(texts[0]) >= 2


def test_a_tail_that_the_target_follows_is_spared_and_the_effect_is_the_recipes_own(random):
    table = np.exp(normal(ROWS, 2, 5) * 1.2).set_axis(["delay", "income"], axis=1)
    table["y"] = table["delay"] + 3 * np.log(table["income"]) + random.normal(size=ROWS)
    found = run(table, target=Y, impute=FILL, scale=STANDARD)
    (finding,) = of_kind("Heavy skew", found)
    recipes = found.recipe, fixed(found, finding).recipe
    scores = [CrossValidation(found).score(each, ["linear"])["linear"].mean() for each in recipes]
    assert finding.columns == ["income"] and figures(finding) == pytest.approx(scores, abs=0.01)


def test_vif_is_not_offered_where_the_target_is_a_small_difference(random):
    table = normal(ROWS, 1, 5).assign(y=random.normal(size=ROWS))
    table["x1"] = table["x0"] + table["y"] / 10
    assert not of_kind("Collinear columns", run(table, target=Y))
    assert of_kind("Collinear columns", run(table))


def test_quick_auc_equals_the_stock_one(random):
    truth, guesses = random.random(200) < 0.7, random.integers(0, 9, 200) / 9
    score = QuickTarget(pd.Series(truth), has_classes=True).score(np.arange(200), guesses)
    assert score == pytest.approx(roc_auc_score(truth, guesses))


@pytest.mark.parametrize(("least", "formula"), [(1, "log(y)"), (0, "log1p(y)")])
def test_a_skewed_target_is_logged_in_one_click_and_loses_no_row(random, least, formula):
    table = normal(ROWS, 2, 5)
    table["y"] = np.exp(4 + table["x0"] + random.normal(size=ROWS) / 2).round(2)
    table.loc[0, "y"] = least
    found = run(table, target=Y)
    (finding,) = of_kind("Skewed target", found)
    logged = fixed(found, finding)
    assert [each.formula for each in logged.recipe.derive] == [formula]
    assert list(logged.outputs()["train"]) == ["x0", "x1", "log_y"]
    assert len(logged.start.features) == ROWS and not of_kind("Skewed target", logged)
    assert suggest_recipe(found).recipe.target.column == "y"


@pytest.mark.parametrize("odd", [0, -5])
def test_a_test_row_does_not_choose_the_logarithm_and_is_named_if_it_has_none(random, odd):
    table = normal(ROWS, 2, 5)
    table["y"] = np.exp(4 + table["x0"] + random.normal(size=ROWS) / 2).round(2)
    row = run(table, target=Y, split={}).start.rows.test[0]
    table.loc[row, "y"] = odd
    found = run(table, target=Y, split={})
    logged = fixed(found, *of_kind("Skewed target", found))
    assert logged.recipe.derive[0].formula == "log(y)"
    (lost,) = of_kind(LOST, logged)
    assert f"in 1 row, such as row {row + 1}, where `y` is `{odd}`" in lost.text
    assert bool(lost.fix) == (odd == 0)
    assert row in fixed(logged, lost).start.rows.test or not lost.fix


def test_a_gap_in_the_file_is_no_fault_of_the_targets_formula():
    derive = [{"name": "z", "formula": "log(y)"}]
    assert not of_kind(LOST, run("x,y\n1,2\n2,\n3,5\n", derive=derive, target={"column": "z"}))


def test_a_rare_class_is_named_and_has_no_fix():
    table = normal(ROWS, 2).assign(y=np.where(np.arange(ROWS) % 25, "good", "bad"))
    (finding,) = findings(run(table, target=Y))
    assert "`bad` in only 40 training rows (4.0%)" in finding.text and finding.fix is None


@pytest.mark.parametrize(
    ("name", "first", "is_identifier"),
    [("Year", 1, False), ("harvest", 1880, False), ("dayNumber", 1, False), ("ticket", 1, True)],
)
def test_a_count_of_time_is_no_identifier(name, first, is_identifier):
    table = normal(140, 1).assign(**{name: np.arange(140) + first})
    assert bool(of_kind("Identifier as a feature", run(table))) == is_identifier


@pytest.mark.parametrize("name", ["flight", "FlightNum", "part_no"])
def test_a_serial_number_is_no_amount_unless_it_acts_as_one(random, name):
    serials = random.integers(0, 300, ROWS)
    table = normal(ROWS, 1, 5).assign(**{name: serials * 7})
    noise = table["x0"] + random.normal(size=ROWS)
    for y, kind in ((random.normal(size=300)[serials], "category"), (serials / 80, None)):
        recipe = suggest_recipe(run(table.assign(y=y + noise), target=Y)).recipe
        assert (recipe.column(name).type, recipe.column(name).role) == (kind, None)


@pytest.mark.parametrize(
    "order", [GRADES, ["F", "D", "C", "C+", "B-", "B", "A"], ["CCC", "B", "BB", "BBB", "A", "AAA"]]
)
def test_grades_have_an_order(order):
    assert natural_order(order[::-1]) == order


@pytest.mark.parametrize("levels", ["A B C", "A+ A- B+ AB+ O-", "A4 B1 C9 X2", "A1 B1 C1"])
def test_labels_that_look_like_grades_have_none(levels):
    assert natural_order(levels.split()) is None


def test_grades_are_ranked_only_if_the_target_follows_their_order(random):
    ranks = random.integers(0, 35, ROWS)
    table = normal(ROWS, 1, 5).assign(grade=np.array(GRADES)[ranks])
    for y, is_ranked in ((ranks / 10, True), (random.normal(size=35)[ranks], False)):
        found = run(table.assign(y=y + random.normal(size=ROWS)), target=Y)
        assert bool(of_kind("Levels with an order", found)) == is_ranked
        assert ("grade" in suggest_recipe(found).recipe.encode.columns) == is_ranked


def test_a_gap_code_in_many_columns_takes_one_click():
    found = run(normal(300, 13).mask(normal(300, 13, 1) > 1.5, -200))
    (finding,) = of_kind("Code for a gap", found)
    assert fixed(found, finding).start.features.min().min() > -10


def test_columns_that_are_missing_together_leave_one_flag(random):
    table = normal(300, 2).assign(y=random.normal(size=300))
    garage = {f"garage{n}": random.choice(["a", "b", "c"], 300) for n in range(5)}
    table = table.join(pd.DataFrame(garage).assign(built=random.normal(size=300)).iloc[30:])
    found = run(table, target=Y)
    suggested = found.with_recipe(suggest_recipe(found).recipe)
    assert sum("missing" in name for name in suggested.stage().output) == 1
    assert_script_agrees(suggested)


def test_a_code_beside_its_name_is_a_copy(random):
    codes = random.integers(0, 4, 300)
    table = pd.DataFrame({"zone_code": codes, "zone": np.array(list("wxyz"))[codes]})
    (finding,) = of_kind("Duplicate columns", run(table))
    assert finding.columns == ["zone_code"]


@pytest.fixture(scope="module")
def faulty():
    """A run with nearly every finding, and the edits of all that is offered for it."""
    random, rows = np.random.default_rng(0), 400
    table, who = normal(rows, 3, 5), random.integers(0, 80, rows)
    ranks = random.integers(0, 15, rows)
    table = table.assign(
        total=table["x0"] + table["x1"],
        x2=table["x2"].mask(table.index < 20, -999),
        income=np.exp(random.normal(size=rows) * 1.5),
        patient_id=who,
        ticket=table.index + 5000,
        shop_code=random.integers(0, 3, rows) * 10,
        grade=np.array(GRADES)[ranks],
        fence=pd.Series(random.choice(["Low", "Medium", "High"], rows // 2)),
        zone=random.choice(["north", "North", "south"], rows),
        country="NO",
        note=[" ".join(random.choice(["red", "big", "old", "wet", "dry"], 9)) for _ in who],
    )
    liked = table["note"].str.count("red")
    signal = random.normal(size=80)[who] + table["x0"] + ranks / 5 + liked
    table = table.assign(copy=table["fence"], y=np.exp(signal / 2))
    found = run(pd.concat([table, table.head(4)]), target=Y, split={})
    order = ranking(Training(run(table)), {"fence": ["High", "Low", "Medium"]})
    offered = [*findings(found), *findings(run(table))]
    assert len({finding.kind for finding in offered}) >= 12
    return found, [order.edits, *(finding.edits for finding in offered)]


@settings(max_examples=40)
@given(st.data())
def test_fixes_in_any_order_leave_a_recipe_that_runs(faulty, data):
    found, fixes = faulty
    recipe = found.recipe
    for edits in data.draw(st.permutations(fixes))[: data.draw(st.integers(2, len(fixes)))]:
        recipe = recipe.edit(edits(recipe))
    assert len(found.with_recipe(recipe).outputs()["test"])


def test_suggest_gives_each_of_several_choices_a_dummy_and_leaves_lookalikes_whole(random):
    levels = {
        "likes": ["tea", "jam", "ham", "tea;jam", "jam;ham", "tea;jam;ham", None],
        "q": ["1", "2", "3", "1,2", "1,3", "2,3", "1,2,3"],
        "town": ["Paris, FR", "Lyon, FR", "Bonn, DE", "Ulm, DE", "Paris", "Ulm", "Lyon", "Bonn"],
        "route": ["a/b", "b/a", "a/c", "c/a", "b/c"],
    }
    found = run(pd.DataFrame({name: random.choice(own, 200) for name, own in levels.items()}))
    suggested = found.with_recipe(suggest_recipe(found).recipe)
    methods = {name: each.method for name, each in suggested.recipe.encode.columns.items()}
    assert methods == {"likes": "multi", "q": "multi"}
    output, table = suggested.stage().output, found.table.frame
    assert output["likes_jam"].sum() == table["likes"].str.contains("jam").sum()
    assert output["q_2"].sum() == table["q"].str.contains("2").sum()
    assert_script_agrees(suggested)
