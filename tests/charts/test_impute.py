"""The Impute page's charts, and its comparison of imputers."""

import numpy as np
import pandas as pd
from pytest import approx

from preplab.advice.imputers import compare_imputers
from preplab.charts import impute
from preplab.steps.impute import Impute
from tests.charts.reading import heights, held_out, labels, lengths, note, series, titles
from tests.helpers import FILL, lists, normal, run

TRAIN = {
    "zone": ["n", "n", "n", "s", "s", None],
    "year": [1990, None, 1992, None, 1999, 1991],
    "full": [1, 2, 3, 4, 5, 5],
}
TEST = {"zone": ["s"] * 3, "year": [2020, 2021, None], "full": [None, 90, 90]}


def filling(settings=FILL):
    return held_out(TRAIN, TEST, impute=settings).step(Impute)


def test_the_outcome_counts_training_gaps_and_what_was_dropped():
    found = "**3 gaps** in 2 columns"
    assert impute.outcome(filling(None)) == f"{found}."
    assert impute.outcome(filling()) == f"{found} before, **0** after."
    dropping = filling({"max_gap_share": 0.3, "drop_rows": True})
    assert impute.outcome(dropping) == f"{found} before, **0** after. Dropped 1 column and 1 row."
    whole = held_out({"x": [1, 2, 2]}, {"x": [None]}, impute=FILL).step(Impute)
    assert impute.outcome(whole).startswith("The training rows have no gaps.")
    assert impute.main_chart(whole) is None


def test_gaps_that_are_left_show_as_after():
    step = filling({"numbers": {"method": "median"}})
    chart = impute.main_chart(step)
    assert labels(chart) == ["year", "zone"] and titles(chart)[0] == "Gaps"
    assert lengths(chart, "Before") == {"year": 2, "zone": 1}
    assert lengths(chart, "After") == {"year": 0, "zone": 1}
    assert impute.outcome(step).endswith("**1** after. Those are in `zone`.")


def test_filled_values_are_told_from_known_ones():
    step = filling(FILL | {"numbers": {"method": "mean"}})
    years, zones = (impute.filled_chart(step, name) for name in impute.filled_columns(step))
    assert heights(series(years, "Known")) == {1990: 1, 1991: 1, 1992: 1, 1999: 1}
    assert heights(series(years, "Filled")) == {1993: 2}
    assert lengths(zones, "Known") == {"n": 3, "s": 2}
    assert lengths(zones, "Filled") == {"n": 1, "s": 0}


def test_the_map_puts_each_gap_at_its_row_of_the_file():
    chart = impute.gap_map(filling())
    assert labels(chart) == ["year", "zone"] and list(chart.data[0].x) == [4, 5, 6, 7, 8, 9]
    assert chart.data[0].z.tolist() == [[0, 1, 0, 1, 0, 0], [0, 0, 0, 0, 0, 1]]


def test_the_map_of_a_big_table_gives_shares_of_bands():
    table = normal(480, 26)
    table.iloc[:5] = np.nan
    chart = impute.gap_map(run(table.assign(full=1)).step(Impute))
    assert list(chart.data[0].z[0][:3]) == [1, 0.25, 0]
    assert note(chart) == "Showing 25 of 26 columns with gaps."


def test_learned_fills_are_the_training_rows_own():
    assert lists(impute.learned(filling())) == {
        "Column": ["year", "zone", "full"],
        "Gaps": [2, 1, 0],
        "Filled with": ["1991.5", "n", "3.5"],
    }


def test_learned_says_what_was_dropped_or_predicted():
    step = filling(FILL | {"max_gap_share": 0.3, "columns": {"full": {"method": "knn"}}})
    assert list(impute.learned(step)["Filled with"]) == [
        "(dropped: 33% of its values are gaps)",
        "n",
        "(predicted from other columns)",
    ]
    assert impute.filled_columns(step) == ["zone"]


def test_a_date_is_filled_with_a_day_and_not_a_midnight():
    table = "sold,x\n2020-01-01,1\n2020-03-04,1\n,2\n2021-01-01,2\n"
    assert impute.learned(run(table, impute=FILL).step(Impute))["Filled with"][0] == "2020-03-04"


def test_imputers_get_no_credit_for_columns_without_gaps():
    table = normal(400, 2).assign(twin=lambda t: t["x0"] * 2)
    table.loc[:19, "x1"] = np.nan
    errors = compare_imputers(run(table).step(Impute))
    assert list(errors.index) == ["x1"] and errors.loc["x1", "Iterative"] == approx(1, abs=0.2)


def test_imputers_still_read_the_columns_without_gaps_and_no_test_row():
    table = normal(400, 1).assign(twin=lambda t: t["x0"] * 2)
    table.loc[:19, "twin"] = np.nan
    noise = normal(200, 2, seed=1).set_axis(table.columns, axis=1) * 50
    errors = compare_imputers(held_out(table, noise).step(Impute)).loc["twin"]
    assert errors["Iterative"] < 0.1 and errors["Mean"] == approx(1, abs=0.2)


def test_the_average_error_counts_each_gap_once():
    table = pd.DataFrame({"a": [None, None, None, 1, 2], "b": [None, 1, 1, 2, 2], "c": 1})
    errors = pd.DataFrame({"Mean": [1.0, 1.0], "KNN": [0.4, 1.2]}, ["a", "b"])
    step = run(table).step(Impute)
    assert impute.comparison_outcome(step, errors) == (
        "Average error for the 4 gaps in 2 columns: KNN **0.60** · Mean **1.00**"
    )
    assert lengths(impute.comparison_chart(errors), "KNN") == {"a": 0.4, "b": 1.2}
    assert impute.comparison_outcome(run(table.fillna(0)).step(Impute), errors) == (
        "None of these columns has gaps, but if they had, the errors would be: "
        "KNN **0.80** · Mean **1.00**"
    )


def test_gaps_left_in_text_are_explained():
    table = pd.DataFrame({"x": [1, 2, 3], "note": ["red door", None, "blue door"]})
    text = {"note": {"type": "text", "role": "feature"}}
    found = run(table, columns=text, impute={}, encode={"text": {"method": "tfidf"}})
    assert impute.outcome(found.step(Impute)).endswith("`note`, which Encode reads as empty text.")


def test_the_outcome_counts_the_indicators():
    found = run("x,y\n1,1\n,2\n3,3\n", impute={"numbers": {"method": "median"}, "indicators": True})
    assert impute.outcome(found.step(Impute)).endswith(
        "Added 1 column of 0 and 1 to mark the gaps."
    )
