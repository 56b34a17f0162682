"""The Encode page's charts: what is forecast is what comes out."""

import pandas as pd
import pytest
from sklearn.preprocessing import TargetEncoder

from preplab.charts import encode
from preplab.steps.encode import Encode
from tests.charts.reading import held_out, lengths, note, texts
from tests.helpers import ONE_HOT, lists, run

TRAIN = {
    "grade": ["Low"] * 4 + ["High"] * 3 + ["Medium"],
    "zone": list("nnnnnsss"),
    "y": [1, 2, 3, 4, 10, 12, 14, 7],
}
TEST = {"grade": ["Medium"] * 5, "zone": list("eewww"), "y": [900, 901, 902, 903, 904]}
DATED = "sold,zone\n2020-01-01,n\n2020-03-04,s\n2021-01-01,s\n2021-02-01,s\n"


def encoding(settings=ONE_HOT):
    target = {"column": "y", "task": "regression"}
    return held_out(TRAIN, TEST, encode=settings, target=target).step(Encode)


def test_the_forecast_counts_training_levels_and_comes_true():
    assert encode.outcome(encoding(None)) == "One-hot would turn **2 columns** into **5**."
    assert encode.outcome(encoding()) == "**2 columns** before, **5** after."
    assert encode.levels(encoding(), "zone") == ["n", "s"]


def test_a_columns_own_method_sets_its_width():
    step = encoding(ONE_HOT | {"columns": {"grade": {"method": "ordinal"}}})
    assert encode.forecast(step).to_dict("index") == {
        "zone": {"Levels": 2, "Columns": 2},
        "grade": {"Levels": 3, "Columns": 1},
    }
    chart = encode.main_chart(step)
    assert lengths(chart, "Before") == {"zone": 1, "grade": 1}
    assert lengths(chart, "After") == {"zone": 2, "grade": 1}
    assert lists(encode.learned(step)) == {
        "Column": ["zone", "grade"],
        "Levels": [2, 3],
        "Width": [2, 1],
        "Became": ["zone_n, zone_s", "grade"],
    }


@pytest.mark.parametrize(
    ("method", "becomes"),
    [
        ({"method": "one_hot"}, ["grade_Low = 1", "grade_Medium = 1", "grade_High = 1"]),
        (
            {"method": "one_hot", "drop": "first"},
            ["grade_Low = 1", "grade_Medium = 1", "all dummies 0"],
        ),
        ({"method": "ordinal"}, ["0", "1", "2"]),
        ({"method": "frequency"}, ["0.5", "0.125", "0.375"]),
    ],
)
def test_each_level_is_shown_with_what_it_becomes(method, becomes):
    table = encode.level_table(encoding({"default": method}), "grade")
    assert lists(table) == {
        "Level": ["Low", "Medium", "High"],
        "Rows": [4, 1, 3],
        "Becomes": becomes,
    }
    chart = encode.level_chart(table)
    assert lengths(chart, "Rows") == {"Low": 4, "High": 3, "Medium": 1}
    assert texts(chart)["High"] == f" → {becomes[2]}" and note(chart) == ""


def test_target_encoding_shows_what_new_rows_get():
    encoder = TargetEncoder(target_type="continuous").fit(pd.DataFrame(TRAIN)[["zone"]], TRAIN["y"])
    table = encode.level_table(encoding({"default": {"method": "target"}}), "zone")
    assert list(table["Becomes"]) == [f"{value:.4g}" for value in encoder.encodings_[0]]


def test_gaps_are_a_level_and_a_long_list_says_that_it_is_cut():
    table = pd.DataFrame({"c": [None] * 9 + [*"abcdefghijklmnop"] * 4, "x": 1})
    chart = encode.level_chart(encode.level_table(run(table).step(Encode), "c"))
    assert lengths(chart, "Rows")["(gap)"] == 9 and len(lengths(chart, "Rows")) == 15
    assert note(chart) == "Showing the 15 commonest levels."


def test_a_date_counts_with_all_its_parts():
    step = run(DATED, encode=ONE_HOT).step(Encode)
    assert lengths(encode.main_chart(step), "After") == {"sold": 4, "zone": 2}
    assert encode.outcome(step) == "**2 columns** before, **6** after."


def test_the_forecast_does_not_pass_over_dates_in_silence():
    assert encode.outcome(run(DATED).step(Encode)) == (
        "One-hot would turn **2 columns** into **3**. Dates would be split into parts."
    )
    only = run("sold\n2020-01-01\n2020-03-04\n").step(Encode)
    assert encode.outcome(only) == "Dates would be split into parts."


def test_numbers_alone_need_no_encoding():
    step = run("x\n1\n1\n2\n", encode=ONE_HOT).step(Encode)
    assert encode.outcome(step).endswith("nothing to encode.") and encode.main_chart(step) is None


def test_the_first_column_shown_varies_and_has_the_usual_method_and_others_name_theirs():
    table = pd.DataFrame({"flat": ["k"] * 4, "own": list("aabc"), "usual": list("uuvv")})
    settings = {"default": {"method": "one_hot"}, "columns": {"own": {"method": "frequency"}}}
    step = run(table, encode=settings).step(Encode)
    assert encode.telling_first(step) == ["usual", "own", "flat"]
    assert encode.method_note(step, "own") == "Frequency encoding gives `own`."
    assert encode.method_note(step, "usual") == ""
