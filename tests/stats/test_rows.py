"""Finding rows, and what became of each."""

import numpy as np
import pandas as pd
import pytest

from preplab.runtime.errors import PrepError
from preplab.stats import rows
from tests.helpers import STARTERS, run, shop


@pytest.fixture(scope="module")
def found():
    table = shop().assign(price=lambda t: t.price.mask(t.index == 6))
    steps = {name: STARTERS[name] for name in ("outliers", "impute", "encode", "scale")}
    return run(table, target={"column": "price"}, split={}, filter=[{"drop": "id <= 2"}], **steps)


def test_every_row_is_in_one_part(found):
    assert rows.removing_stages(found)[:2] == ["data", "outliers"]
    parts, output = rows.parts(found, "outliers"), found.outputs()
    assert parts[[0, 6]].tolist() == ["Removed: filter id <= 2", "Removed: no target value"]
    assert parts.index[parts == "Training"].equals(output["train"].index)
    assert parts.index[parts == "Test"].equals(output["test"].index)
    assert (parts == "Removed: outlier").sum() == 300 - 3 - sum(map(len, output.values())) > 0


def test_rows_after_a_step_are_the_download_and_removed_ones_are_blank(found):
    table = rows.every_row(found, "scale")
    for part in found.outputs().values():
        pd.testing.assert_frame_equal(table.loc[part.index], part, check_dtype=False)
    assert table.loc[0].dropna().index.tolist() == ["id", "price"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"text": " NOR"}, lambda t: t.zone == "north"),
        ({"text": "23.6"}, lambda t: (t.select_dtypes("number") == 23.6).any(axis=1)),
        ({"text": "2021-03"}, lambda t: t.sold.dt.strftime("%Y-%m") == "2021-03"),
        ({"text": "high", "numbers": "1 - 50"}, lambda t: (t.grade == "High") & (t.id <= 50)),
        ({"part": "Removed: no target value"}, lambda t: t.id == 7),
    ],
)
def test_a_search_finds_what_pandas_finds(found, query, expected):
    places = rows.find_rows(found.table.frame, rows.parts(found, "data"), rows.RowQuery(**query))
    assert places.tolist() == np.flatnonzero(expected(shop())).tolist() != []


def test_row_numbers_keep_their_order():
    assert rows.numbered("9, 2-3; 9 8-99", 10).tolist() == [8, 1, 2, 7, 9]


@pytest.mark.parametrize(
    ("text", "message"), [("11", "has 10 rows"), ("0", "from 1"), ("x", "`x`")]
)
def test_a_wrong_row_number_is_explained(text, message):
    with pytest.raises(PrepError, match=message):
        rows.numbered(text, 10)


def test_a_listing_keeps_the_users_own_row_column():
    table = pd.DataFrame(
        {"Row": pd.Categorical(["a", None]), "day": pd.to_datetime(["2020", None])}
    )
    assert rows.listing(table, np.array([1, 0])).to_pydict() == {
        "Row_2": [2, 1],
        "Row": [None, "a"],
        "day": [None, pd.Timestamp("2020").date()],
    }
