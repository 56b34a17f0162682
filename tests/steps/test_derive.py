"""Derived columns and row filters, from the recipe to new data."""

import pandas as pd
import pytest

from preplab.engine.roles import target_edits
from preplab.engine.run import Run
from preplab.recipe.schema import Recipe
from tests.helpers import (
    STANDARD,
    assert_script_agrees,
    command,
    fresh_path,
    lists,
    recipe_file,
    refusal,
    run,
    save,
    shop,
    train,
)

HOUSES = pd.DataFrame({"area": [50, 80, None, 900, 60], "rooms": [2, 0, 3, 4, 3]}).assign(
    price=[100, 200, 300, 150, 250]
)


def made(**formulas):
    return [{"name": name, "formula": formula} for name, formula in formulas.items()]


def test_a_column_may_read_the_ones_before_it():
    result = train(HOUSES, derive=made(each="area / rooms", twice="each * 2"))
    assert lists(result)["twice"] == [50, None, None, 450, 40]
    assert "`twice`" in refusal(HOUSES, derive=made(each="twice / 2", twice="area * 2"))
    assert "`area`" in refusal(HOUSES, derive=made(area="rooms * 2"))


def test_adding_a_column_does_not_read_the_file_again():
    found = run(HOUSES)
    more = Run.open(found.source, Recipe.of(derive=made(twice="area * 2")), found.cache)
    assert more.table.as_read is found.table.as_read and "twice" in more.table.frame


def test_what_a_target_is_made_from_is_no_feature():
    recipe = {"derive": made(dear="log(price)", half="price / 2"), "target": {"column": "dear"}}
    assert list(train(HOUSES, **recipe)) == ["area", "rooms", "dear"]
    for name in ("price", "half"):
        assert "give the answer away" in refusal(
            HOUSES, columns={name: {"role": "feature"}}, **recipe
        )
    assert "give the answer away" in refusal(
        HOUSES, derive=made(each="price / area"), target={"column": "price"}
    )


def test_choosing_a_target_takes_the_role_of_feature_from_its_sources():
    found = run(HOUSES, derive=made(dear="log(price)"), columns={"price": {"role": "feature"}})
    chosen = found.with_recipe(found.recipe.edit(target_edits(found.table, "dear")))
    assert list(chosen.roles.features) == ["area", "rooms"]


def test_a_filter_drops_rows_where_it_holds_and_is_their_reason():
    found = run(HOUSES, filter=[{"drop": "area > 70"}])
    assert lists(found.outputs()["train"])["area"] == [50, None, 60]
    ((reason, rows),) = found.start.rows.removed.items()
    assert "area > 70" in reason and list(rows) == [1, 3]


def test_a_filter_for_training_rows_moves_no_test_row():
    table, rule = shop(), {"drop": "price > 400"}
    recipe = {"target": {"column": "price"}, "split": {}}
    plain = run(table, **recipe).outputs()
    spared = run(table, filter=[rule | {"rows": "train"}], **recipe).outputs()
    pd.testing.assert_frame_equal(spared["test"], plain["test"])
    pd.testing.assert_frame_equal(spared["train"], plain["train"].query("price <= 400"))
    both = run(table, filter=[rule | {"rows": "all"}], **recipe).outputs()
    assert sum(map(len, both.values())) == (table["price"] <= 400).sum()


def test_a_filter_that_leaves_nothing_is_named():
    assert "rooms >= 0" in refusal(HOUSES, filter=[{"drop": "rooms >= 0"}])


def test_new_data_gets_the_columns_and_keeps_every_row():
    recipe = {
        "derive": made(each="area / rooms", dear="log(price)"),
        "filter": [{"drop": "area > 500"}],
        "target": {"column": "dear"},
        "scale": STANDARD,
    }
    found, result = run(HOUSES, **recipe), fresh_path("new.csv")
    assert_script_agrees(found)
    new = save("area,rooms\n900,2\n45,2\n")
    status, _, _ = command(
        "apply", recipe_file(**recipe), new, "--fit", found.source.path, "--out", result
    )
    assert status == 0
    assert pd.read_csv(result)["each"].tolist() == pytest.approx([(450 - 22.5) / 2.5, 0])
