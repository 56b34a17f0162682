"""Split: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd

from preplab.engine import ledger
from tests.helpers import (
    lists,
    run,
)


def test_splits_keep_classes_groups_and_time_apart():
    data = pd.DataFrame(
        {"t": np.arange(100) // 3, "g": np.arange(100) % 10, "y": ["a"] * 89 + ["b"] * 10 + ["c"]}
    )
    by_class = run(data, target={"column": "y"}, split={}).outputs()
    assert lists(by_class["test"])["y"].count("b") == 2 and "c" in set(by_class["train"]["y"])
    by_group = run(data, split={"method": "group", "column": "g"}).outputs()
    assert not set(by_group["train"]["g"]) & set(by_group["test"]["g"])
    by_time = run(data, split={"method": "time", "column": "t"}).outputs()
    assert by_time["train"]["t"].max() < by_time["test"]["t"].min()


def test_duplicates_and_rows_with_no_target_go_before_the_split():
    found = run(
        "x,y\n1,5\n1,5\n2,\n3,6\n4,7\n", target={"column": "y"}, drop_duplicates=True, split={}
    )
    assert lists(ledger.removed_rows(found)) == {
        "Row": [2, 3],
        "Reason": ["duplicate of an earlier row", "no target value"],
    }
