"""Impute: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest

from preplab.engine import ledger
from tests.helpers import (
    FILL,
    STANDARD,
    assert_script_agrees,
    lists,
    normal,
    run,
    train,
    transform,
)


@pytest.mark.parametrize(
    ("method", "fill"), [("mean", 25), ("median", 15), ("most_frequent", 10), ("constant", 0)]
)
def test_fill_comes_from_training_rows_only(method, fill):
    found = run("age,n\n10,1\n10,1\n20,1\n60,1\n,1\n", impute={"numbers": {"method": method}})
    assert transform(found, age=[np.nan, 900], n=[1.0, 1.0])["age"].tolist() == [fill, 900]


@pytest.mark.parametrize("method", ["median", "knn", "iterative"])
def test_column_empty_in_training_rows_only_is_dropped_with_a_reason(method):
    data = normal(20, 2).assign(
        late=[np.nan] * 17 + [1.5] * 3, word=[None] * 18 + ["a"] * 2, day=range(20)
    )
    found = run(
        data,
        split={"method": "time", "column": "day"},
        impute=FILL | {"numbers": {"method": method}},
    )
    assert set(found.outputs()["test"]) == {"x0", "x1", "day"}
    assert (
        ledger.column_ledger(found)["Drops"].str.contains("empty in the training rows").sum() == 2
    )


def test_every_kind_of_gap_is_filled():
    data = pd.DataFrame(
        {
            "truth": pd.array([True, pd.NA, True, False]),
            "count": pd.array([1, pd.NA, 3, 5]),
            "real": [1.0, np.inf, 3.0, 5.0],
            "word": ["a", None, "a", "b"],
            "when": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-09"]),
        }
    )
    row = train(data.to_parquet(), impute=FILL).iloc[1].to_dict()
    assert row == {
        "truth": "True",
        "count": 3,
        "real": 3,
        "word": "a",
        "when": pd.Timestamp("2020-01-03"),
    }


def test_knn_reads_all_numbers_on_one_scale_and_writes_only_its_own():
    data = normal(500, 3).assign(x1=lambda d: d["x0"] * 2, x2=lambda d: d["x2"] * 1e6)
    holed = data.assign(x0=data["x0"].mask(data.index < 50), x2=data["x2"].mask(data.index == 99))
    filled = train(holed, impute={"columns": {"x0": {"method": "knn"}}})
    assert (filled["x0"] - data["x0"])[:50].abs().mean() < 0.15 and filled["x2"].isna().sum() == 1


def test_a_sample_is_stated_and_the_script_draws_the_same_one():
    data = normal(10_500, 3).mask(normal(10_500, 3, 1) > 2.5)
    found = run(data, outliers={"method": "lof"}, impute={"numbers": {"method": "knn"}})
    stated = ledger.caveats(found.stage())
    assert "10,000 of the 10,500" in stated["outliers"][0] and "5,000 of" in stated["impute"][0]
    assert_script_agrees(found)


def test_indicators_are_not_scaled():
    result = train("a,b\n1,2\n,3\n5,4\n", impute=FILL | {"indicators": True}, scale=STANDARD)
    assert (
        result["a_was_missing"].tolist() == [0, 1, 0] and result["a_was_missing"].dtype == "uint8"
    )


def test_sparse_columns_go_before_rows_with_gaps_do():
    data = "a,hollow,c\n1,,x\n,,x\n3,7,y\n4,,\n"
    found = run(data, impute=FILL | {"max_gap_share": 0.5, "drop_rows": True})
    assert lists(found.outputs()["train"]) == {"a": [1, 3], "c": ["x", "y"]}
    assert ledger.removed_rows(found)["Row"].tolist() == [2, 4]


def test_knn_fills_a_row_alike_in_any_batch_and_takes_the_earlier_of_tied_rows():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(1, 6, (1500, 4)) * 1.1).add_prefix("q")
    found = run(data.mask(random.random(data.shape) < 0.05), impute={"numbers": {"method": "knn"}})
    holed = found.table.frame[found.table.frame.isna().any(axis=1)].head(40)
    alone = pd.concat(found.fitted_recipe().apply(holed.loc[[row]]) for row in holed.index)
    pd.testing.assert_frame_equal(alone, found.outputs()["train"].loc[holed.index])
    tied = "a,b\n" + "".join(f"1.1,{b}\n" for b in (3, 5, 90, 70)) + "7.7,0\n1.1,\n"
    assert train(tied, impute={"numbers": {"method": "knn", "n_neighbors": 2}})["b"][5] == 4


def test_iterative_fill_of_a_wide_table_predicts_a_column_that_training_had_whole():
    data = normal(200, 55) / 20 + normal(200, 1, 1).to_numpy()
    found = run(data, impute={"numbers": {"method": "iterative", "max_iter": 1}})
    filled = found.fitted_recipe().apply(data.head(20).assign(x0=np.nan))
    assert (filled["x0"] - data["x0"][:20]).abs().max() < 0.3
