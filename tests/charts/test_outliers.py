"""The Outliers page's charts, against rules worked out by hand and scikit-learn's forest."""

import numpy as np
import pandas as pd
from pytest import approx
from sklearn.ensemble import IsolationForest
from sklearn.preprocessing import scale

from preplab.charts import outliers
from preplab.steps.outliers import Detector
from tests.charts.reading import dots, heights, held_out, lengths, note, series, titles
from tests.helpers import lists, normal, run

# The quartiles are 3 and 7 for size, and 1950 and 1970 for year. These are rows 3 to 11.
TRAIN = {
    "size": [1, 2, 3, 4, 5, 6, 7, 8, 27],
    "year": [1950, 1872, 1955, 1960, 1965, 1970, 1975, 1945, 1980],
    "kind": list("aaaaaaabb"),
}
TEST = {"size": [500, 600], "year": [1000, 1001], "kind": ["a", "b"]}


def by_quartiles(**settings):
    recipe = {"target": {"column": "kind"}, "outliers": {"method": "iqr", **settings}}
    return held_out(TRAIN, TEST, **recipe).step(Detector)


def reasons(table, **settings):
    return list(outliers.flagged_rows(run(table, outliers=settings).step(Detector))["Why"])


def test_the_outcome_counts_training_rows_and_names_the_action():
    verbs = {"remove": "Removed", "flag": "Flagged", "clip": "Clipped values in"}
    for action, verb in verbs.items():
        text = outliers.outcome(by_quartiles(action=action))
        assert text == f"{verb} **2** of 9 training rows (22.2%)."


def test_the_limits_come_from_the_training_quartiles():
    assert lists(outliers.learned(by_quartiles())) == {
        "Column": ["size", "year"],
        "Lower limit": [-3, 1920],
        "Upper limit": [13, 2000],
    }


def test_rows_are_listed_worst_first_with_the_limit_that_they_broke():
    step = by_quartiles()
    assert lists(outliers.flagged_rows(step)) == {
        "Put back": [False, False],
        "Row": [11, 4],
        "Score": [5, 3.9],
        "Why": ["size is 27 (above 13)", "year is 1872 (below 1920)"],
    }
    assert "limit" in outliers.reasons_note(step)
    assert outliers.telling_columns(step) == ["size", "year"]


def test_the_quartile_rule_blames_the_column_beyond_its_limit_and_no_other():
    # In standard deviations, 20 is tiny beside 9000, and the last `even` is far out.
    table = pd.DataFrame({"tail": [9000, 1, 2, 3, 4, 5, 6, 7, 20], "even": np.arange(9) / 2})
    assert reasons(table, method="iqr") == ["tail is 9000 (above 13)", "tail is 20 (above 13)"]


def test_the_z_score_rule_measures_from_the_mean():
    table = pd.DataFrame({"x": [0] * 16 + [17], "near": [0, 1] * 8 + [2]})  # Mean 1, deviation 4.
    assert reasons(table, method="z_score") == ["x is 17 (+4.0 sd)"]
    step = run(table, outliers={"method": "z_score"}).step(Detector)
    assert outliers.reasons_note(step).endswith("from the mean.")


def test_a_long_reason_counts_what_it_has_no_room_for():
    table = pd.DataFrame({f"column {n}": [*TRAIN["size"][:8], 20 + n] for n in range(5)})
    assert reasons(table, method="iqr") == [
        "column 4 is 24 (above 13); column 3 is 23 (above 13); 3 more"
    ]


def test_a_row_put_back_stays_listed_but_is_no_longer_marked():
    digest = by_quartiles().run.source.digest
    step = by_quartiles(put_back={"digest": digest, "rows": [11]})
    assert outliers.outcome(step).endswith(
        "**1** of 9 training rows (11.1%). 1 row put back by hand."
    )
    assert list(outliers.flagged_rows(step)["Put back"]) == [True, False]
    assert outliers.put_back_rows(step) == [11]
    assert list(dots(series(outliers.scatter(step, "size", "year"), "Outliers"))) == [4]


def test_the_scatter_has_each_training_row_once():
    chart = outliers.scatter(by_quartiles(), "size", "year")
    assert dots(series(chart, "Outliers")) == {4: (2, 1872), 11: (27, 1980)}
    assert list(dots(series(chart, "Usual rows"))) == [3, 5, 6, 7, 8, 9, 10]
    assert titles(chart) == ("size", "year") and note(chart) == ""


def test_before_and_after_share_their_bins_and_axes():
    usual = dict.fromkeys(range(1, 9), 1)
    kept = {size: 1 for size in usual if size != 2}
    for action, left in {"remove": kept, "flag": kept, "clip": usual | {13: 1}}.items():
        before, after = outliers.distributions(by_quartiles(action=action), "size")
        assert heights(series(before, "Before")) == usual | {27: 1}
        assert heights(series(after, "After")) == left
        assert list(before.data[0].x) == list(after.data[0].x)
        assert before.layout.yaxis.range == after.layout.yaxis.range == (0, 1.05)


def test_class_shares_are_of_each_class_and_only_removal_warns():
    step = by_quartiles()
    assert lengths(outliers.class_chart(step), "Share") == approx({"b": 1 / 2, "a": 1 / 7})
    table = pd.DataFrame({"x": [*[1, 2, 3] * 6, 50, 60], "y": [*"a" * 18, "b", "b"]})
    for action, hit in {"remove": {"b": 1}, "flag": {}}.items():
        found = run(table, target={"column": "y"}, outliers={"method": "iqr", "action": action})
        assert outliers.hard_hit_classes(found.step(Detector)).to_dict() == hit


def test_the_forests_scores_cut_and_footing_are_scikit_learns():
    train = normal(100, 2)
    train.loc[7, "x1"] = -30
    found = held_out(train, normal(5, 2) + 99, outliers={"contamination": 0.03})
    step, footed = found.step(Detector), scale(train)
    scores = -IsolationForest(random_state=found.recipe.seed).fit(footed).score_samples(footed)
    chart, listed, cut = (
        outliers.main_chart(step),
        outliers.flagged_rows(step),
        np.percentile(scores, 97),
    )

    assert list(listed["Score"]) == approx(sorted(scores)[:-4:-1])
    far = (-30 - train["x1"].median()) / train["x1"].std(ddof=0)
    assert listed["Why"][0] == f"x1 is -30 ({far:.1f} sd)" and listed["Row"][0] == 13
    assert outliers.reasons_note(step).endswith("from the median.")
    assert chart.layout.shapes[0].x0 == approx(cut)
    assert chart.layout.annotations[0].text == f" cut {cut:.4g}"
    assert [series(chart, name).y.sum() for name in ("Usual rows", "Outliers")] == [97, 3]
    assert max(heights(series(chart, "Outliers"))) == approx(scores.max(), abs=0.01)
    facts = outliers.learned(step)[["Gaps scored as", "Mean", "Deviation"]].to_numpy()
    assert facts == approx(np.c_[train.median(), train.mean(), train.std(ddof=0)])


def test_a_big_table_states_its_sample_and_its_log_scale():
    step = run(normal(4000, 2), outliers={"method": "z_score"}).step(Detector)
    assert note(outliers.scatter(step, "x0", "x1")) == "A seeded sample of 3,000 of 4,000 rows."
    axis = outliers.main_chart(step).layout.yaxis
    assert (axis.type, axis.title.text) == ("log", "Rows (log scale)")


def test_the_scatter_owns_up_to_an_outlier_that_a_gap_hides():
    table = pd.DataFrame({"a": [*range(20), 900, 999], "b": [*range(21), None]})
    step = run(table, outliers={"method": "iqr"}).step(Detector)
    chart = outliers.scatter(step, "a", "b")
    assert note(chart) == "Showing 1 of 2 outliers: a row with a gap has no place."
