"""Whatever uses a derived column follows it, or is named."""

import pytest

from preplab.recipe.formulas import usual_rows, with_column, without_column
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.steps.derive import DerivedColumn


def using(name, text):
    return Recipe.of(
        derive=[
            {"name": name, "formula": "log(price)"},
            {"name": "other", "formula": f"{text} + length('log')"},
        ],
        filter=[{"drop": f"log({text}) > 2"}],
        columns={name: {"type": "number"}},
        target={"column": name},
        scale={"columns": {name: {"method": "robust"}}},
        pca={"passthrough": ["area", name]},
    )


def test_a_new_name_reaches_formulas_and_settings_but_no_function_or_text():
    column = DerivedColumn(name="log price", formula="log(price)")
    assert with_column(using("log", "log"), column, "log") == using("log price", "`log price`")


def test_a_column_in_use_is_not_removed():
    with pytest.raises(PrepError, match=r"`other`, the filter .* and the target"):
        without_column(using("a", "a"), "a")


def test_a_removed_column_takes_its_settings_along():
    recipe = using("a", "price").edit({("target",): None})
    left = without_column(recipe, "a")
    assert [column.name for column in left.derive] == ["other"]
    assert (left.columns, left.scale.columns, left.pca.passthrough) == ({}, {}, ["area"])


def test_a_filter_that_reads_the_answer_starts_as_training_rows_only():
    scopes = {"price > 9": "train", "other > 1": "train", "area > 9": "all"}
    assert {rule: usual_rows(using("a", "a"), rule) for rule in scopes} == scopes
