"""Nothing is learned from test rows, and few random recipes are refused."""

import pandas as pd
import pytest
from hypothesis import given

from tests.helpers import run
from tests.refusals import OUTCOMES, finished
from tests.strategies import jobs

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@given(jobs())
def change_the_test_rows(job):
    table, kinds, recipe = job
    recipe["split"] = recipe["split"] or {"method": "random"}
    for rule in recipe["filter"]:  # One for all rows would give the changed table another split.
        rule["rows"] = "train"
    first, parts = finished(table, recipe)
    held, changed = first.stage().rows.test, table.copy()
    other = {"number": 987.5, "category": "unseen", "date": pd.Timestamp("1999-09-09 09:09")}
    other["text"] = "words that no training row has"
    for name, kind in kinds.items():
        changed[name] = changed[name].astype(object)
        changed.loc[held, name] = other[kind]
    changed.loc[held, "y"] *= 100
    for each in first.table.derivations:  # As in reading, a type is judged on the whole file.
        recipe["columns"].setdefault(each.name, {})["type"] = each.type
    second = run(changed, **recipe)
    as_text = dict.fromkeys(parts["train"].select_dtypes("category"), "str")
    pd.testing.assert_frame_equal(
        second.outputs()["train"].astype(as_text), parts["train"].astype(as_text), check_exact=True
    )
    again = second.fitted_recipe().apply(first.table.frame.loc[held])
    pd.testing.assert_frame_equal(again.astype(as_text), parts["test"].astype(as_text))


def test_changing_test_rows_changes_nothing_fitted_and_most_recipes_run():
    OUTCOMES.clear()
    change_the_test_rows()
    assert OUTCOMES["refused"] < 0.4 * OUTCOMES.total()
