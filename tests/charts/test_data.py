"""The Data page describes the whole file, but explores the training rows only."""

from preplab.charts import data
from tests.charts.reading import heights, held_out, labels, lengths, titles
from tests.helpers import lists, run

TRAIN = {"x": [1, 1, 2, 3, 3, None], "c": list("aaaabb"), "y": [10, 20, 30, 40, 50, 70]}
TEST = {"x": [9, 9], "c": ["a", "z"], "y": [900, 901]}


def test_distributions_count_training_rows_only():
    found = held_out(TRAIN, TEST)
    chart = data.distribution(found, "x")
    assert heights(chart.data[0]) == {1: 2, 2: 1, 3: 2} and titles(chart) == ("x", "Rows")
    assert lengths(data.distribution(found, "c"), "Training") == {"a": 4, "b": 2}


def test_a_number_target_gets_its_training_quartiles_for_each_level():
    chart = data.relation_to_target(held_out(TRAIN, TEST, target={"column": "y"}), "c")
    box = chart.data[0]
    assert labels(chart) == ["a", "b"] and titles(chart)[0] == "y"
    assert [list(box[part]) for part in ("q1", "median", "q3")] == [
        [17.5, 55],
        [25, 60],
        [32.5, 65],
    ]


def test_class_shares_add_up_within_each_group():
    chart = data.relation_to_target(held_out(TRAIN, TEST, target={"column": "c"}), "x")
    assert lengths(chart, "a") == {"1": 1, "2": 1, "3": 0.5}
    assert lengths(chart, "b") == {"1": 0, "2": 0, "3": 0.5}
    assert titles(chart)[0] == "Share of c"


def test_many_values_are_grouped_into_tenths():
    table = "x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(101))
    chart = data.relation_to_target(run(table, target={"column": "y"}), "x")
    assert labels(chart) == [f"from {start}" for start in range(0, 100, 10)]
    assert list(chart.data[0].median[:2]) == [9, 29]


def test_the_column_table_counts_the_whole_file():
    table = data.columns_table(held_out(TRAIN, TEST, target={"column": "y"}))
    assert lists(table[["Column", "Role", "Gaps", "Distinct"]]) == {
        "Column": ["x", "c", "y", "turn"],
        "Role": ["feature", "feature", "target", "keep"],
        "Gaps": [1, 0, 0, 0],
        "Distinct": [4, 3, 8, 8],
    }


def test_the_outcome_accounts_for_every_row():
    assert data.outcome(held_out(TRAIN, TEST)) == "**8 rows × 4 columns** · 6 train · 2 test"
    twice = run("x\n1\n1\n2\n", drop_duplicates=True)
    assert (
        data.outcome(twice) == "**3 rows × 1 column** · 1 set aside (duplicate of an earlier row)"
    )
