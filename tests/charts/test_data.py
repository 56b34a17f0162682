"""The Data page describes the whole file."""

import pandas as pd

from preplab.charts import data
from preplab.stats.columns import overview
from preplab.stats.snapshot import snapshot
from tests.charts.reading import held_out
from tests.helpers import lists, run

TRAIN = {"x": [1, 1, 2, 3, 3, None], "c": list("aaaabb"), "y": [10, 20, 30, 40, 50, 70]}
TEST = {"x": [9, 9], "c": ["a", "z"], "y": [900, 901]}


def test_the_column_table_counts_the_whole_file():
    table = data.columns_table(held_out(TRAIN, TEST, target={"column": "y"}))
    assert lists(table[["Column", "Role", "Gaps", "Distinct"]]) == {
        "Column": ["x", "c", "y", "turn"],
        "Role": ["feature", "feature", "target", "carry along"],
        "Gaps": [1, 0, 0, 0],
        "Distinct": [4, 3, 8, 8],
    }


def test_the_outcome_accounts_for_every_row():
    assert data.outcome(held_out(TRAIN, TEST)) == "**8 rows × 4 columns** · 6 train · 2 test"
    twice = run("x\n1\n1\n2\n", drop_duplicates=True)
    assert (
        data.outcome(twice) == "**3 rows × 1 column** · 1 set aside (duplicate of an earlier row)"
    )


def test_losing_most_rows_stands_out():
    sparse = run("x,y\n1,a\n2,b\n3,\n4,\n5,\n", target={"column": "y"})
    assert data.outcome(sparse).endswith(":orange[**3 set aside**] (no target value)")


def test_the_small_charts_keep_ordered_levels_in_their_order():
    found = run(
        pd.DataFrame({"risk": ["High"] * 4 + ["Low"] * 2 + ["Medium"], "fruit": list("abbbbcc")})
    )
    for table in data.columns_table(found), overview(snapshot(found)):
        assert table["Shape"].tolist() == [[2, 1, 4], [4, 2, 1]]
