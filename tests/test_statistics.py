"""Each method against an oracle, and the traps that the stock estimators set."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler
from statsmodels.stats.outliers_influence import variance_inflation_factor

from preplab import ledger
from preplab.charts import encode, outliers, select
from preplab.parallel import in_threads
from tests.helpers import (
    FILL,
    ONE_HOT,
    STANDARD,
    assert_script_agrees,
    lists,
    normal,
    refusal,
    run,
    train,
    transform,
)

FOREST = {"method": "isolation_forest"}


def flagged(data, **outliers):
    return list(run(data, outliers=outliers).stage().verdict.flagged)


def categories(*names):
    return {name: {"type": "category"} for name in names}


# Outliers


def test_forest_flags_one_per_cent_as_scikit_learn_does():
    data = normal(1000, 3)
    stock = IsolationForest(contamination=0.01, random_state=42).fit_predict(
        StandardScaler().fit_transform(data)
    )
    assert flagged(data, **FOREST) == list(np.flatnonzero(stock < 0))


def test_auto_is_a_fixed_cut_shown_with_its_count():
    found = run(normal(1000, 3), outliers=FOREST | {"contamination": "auto"})
    rows = len(found.stage().verdict.flagged)
    assert rows > 80 and f"**{rows}**" in outliers.outcome(found)


@pytest.mark.parametrize(
    "settings",
    [
        FOREST | {"contamination": "auto"},
        FOREST,
        {"method": "lof"},
        {"method": "iqr"},
        {"method": "z_score"},
    ],
)
def test_identical_rows_are_never_outliers(settings):
    assert flagged("a,b\n" + "0.1,2.5\n" * 20, **settings) == []


def test_gaps_do_not_make_outliers():
    data = normal(3000, 6).mask(np.random.default_rng(5).random((3000, 6)) < 0.03)
    assert data.loc[flagged(data, contamination=0.03)].isna().any(axis=1).mean() < 0.25


@pytest.mark.parametrize(("offset", "unit"), [(1e10, 1), (0, 1e-10)])
def test_outlier_is_found_at_any_offset_or_scale(offset, unit):
    data = normal(300, 2)
    data.loc[7] = 30
    assert 7 in flagged(data * unit + offset, **FOREST)


def test_one_feature_and_all_features_stay_apart_in_json():
    recipes = [run(normal(50, 4), outliers={"max_features": value}) for value in (1, 1.0)]
    saved = [found.with_recipe(found.recipe.from_json(found.recipe.to_json())) for found in recipes]
    assert [len(found.scores().detector[-1].estimators_features_[0]) for found in saved] == [1, 4]


def test_lof_matches_scikit_learn_and_is_not_upset_by_duplicates():
    data = normal(200, 2)
    stock = LocalOutlierFactor().fit(StandardScaler().fit_transform(data)).negative_outlier_factor_
    assert run(data, outliers={"method": "lof"}).scores().values.tolist() == approx(stock)
    crowded = pd.concat([data, *[data.head(1)] * 100])
    assert run(crowded, outliers={"method": "lof"}).scores().values.min() > -10


def test_fences_remove_or_clip_and_clipping_reaches_new_rows():
    data = pd.DataFrame(
        {"x": [1.0, 2, 3, 4, 100], "mostly_zero": [0, 0, 0, 0, 9.0]}
    )  # Fences: -1, 7.
    assert flagged(data, method="iqr") == [4] == flagged(data, method="z_score", threshold=1.9)
    found = run(data, outliers={"method": "iqr", "action": "clip"})
    assert lists(found.outputs()["train"]) == {"x": [1, 2, 3, 4, 7], "mostly_zero": [0, 0, 0, 0, 9]}
    assert transform(found, x=[-50.0], mostly_zero=[1.0])["x"].tolist() == [-1]


def test_flag_reaches_new_rows_and_reasons_name_the_column():
    data = normal(200, 3)
    data.loc[5, "x1"] = 40
    found = run(data, outliers={"method": "z_score", "threshold": 5, "action": "flag"})
    assert found.outputs()["train"]["outlier"].sum() == 1
    assert transform(found, x0=[0.0, 0.0], x1=[0.0, 99.0], x2=[0.0, 0.0])["outlier"].tolist() == [
        0,
        1,
    ]
    assert outliers.flagged_rows(found)["Why"][0].startswith("x1 is 40 (+13.")


def test_a_row_put_back_stays_in_this_file_only():
    data = pd.DataFrame({"x": [1.0, 2, 3, 4, 100]})
    step = {"method": "iqr", "put_back": {"digest": run(data).source.digest, "rows": [5]}}
    assert flagged(data, **step) == [] and flagged(data * 2, **step) == [4]
    assert_script_agrees(run(data, outliers=step))


def test_a_class_that_is_wiped_out_is_named():
    data = normal(300, 2).assign(kind=["rare"] * 3 + ["usual"] * 297)
    data.loc[:2, "x0"] = 50
    found = run(data, target={"column": "kind"}, outliers={"method": "z_score", "threshold": 5})
    assert outliers.hard_hit_classes(found).to_dict() == {"rare": 1}


# Impute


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


# Encode


def test_ordinal_order_is_natural_and_unseen_or_missing_share_no_code():
    found = run("size,n\nLow,1\nHigh,1\nMedium,1\n,1\n", encode={"default": {"method": "ordinal"}})
    assert found.outputs()["train"]["size"].tolist() == [0, 2, 1, -1]
    assert transform(found, size=["Huge"], n=[1.0])["size"].tolist() == [-1]
    partial = {"columns": {"size": {"method": "ordinal", "order": ["Low", "High"]}}}
    assert "`Medium`" in refusal(found.source.path, encode=partial)


def test_whole_number_codes_match_however_they_are_written():
    result = train("zone,n\n1,1\n1.0,1\n01,1\n", columns=categories("zone"), encode=ONE_HOT)
    assert lists(result) == {"zone_01": [0, 0, 1], "zone_1": [1, 1, 0], "n": [1, 1, 1]}


def test_by_default_an_unseen_level_looks_like_no_other():
    found = run("c\na\nb\na\n", encode=ONE_HOT)
    assert lists(transform(found, c=["a", "b", "z"])) == {"c_a": [1, 0, 0], "c_b": [0, 1, 0]}


def test_dummy_names_are_unique_and_source_columns_keep_theirs():
    data = "a,a_b,a_d,a_b_e\nb_c,c,1.5,x\nd,e,2.5,y\nb_c,e,3.5,z\n"
    found = run(data, columns={"a_b_e": {"role": "keep"}}, encode=ONE_HOT)
    result = found.outputs()["train"]
    assert result.columns.is_unique and result.shape[1] == 6
    assert result["a_d"].tolist() == [1.5, 2.5, 3.5] and result["a_b_e"].tolist() == ["x", "y", "z"]
    assert_script_agrees(found)


@pytest.mark.parametrize(
    "settings",
    [{}, {"drop": "first"}, {"drop": "if_binary"}, {"min_frequency": 9}, {"max_categories": 4}],
)
def test_one_hot_width_is_known_beforehand_and_capped(settings):
    random = np.random.default_rng(0)
    data = pd.DataFrame({"many": random.integers(0, 80, 600), "two": random.integers(0, 2, 600)})
    found = run(
        data,
        columns=categories("many", "two"),
        encode={"default": {"method": "one_hot", **settings}},
    )
    assert encode.forecast(found)["Columns"].sum() == found.stage().features.shape[1] <= 52


def test_an_output_too_large_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("PREPLAB_MEMORY_MB", "1")
    data = pd.DataFrame({"ticket": range(2000), "n": 1})
    uncapped = {"default": {"method": "one_hot", "max_categories": None}}
    assert "`ticket` alone gives 2,000" in refusal(
        data, columns=categories("ticket"), encode=uncapped
    )


def test_target_encoding_of_whole_prices_is_one_column_and_does_not_leak():
    random = np.random.default_rng(1)
    data = pd.DataFrame(
        {"shop": random.integers(0, 200, 600), "price": random.integers(1, 60, 600) * 500}
    )
    recipe = {
        "columns": categories("shop"),
        "target": {"column": "price"},
        "split": {"method": "group", "column": "shop"},
    }
    result = train(data, encode={"default": {"method": "target"}}, **recipe)
    assert list(result) == ["shop", "price"] and abs(result.corr().iloc[0, 1]) < 0.15


def test_frequencies_date_parts_and_labels():
    data = "c,day,y\na,2024-12-02,no\na,2024-03-05,yes\nb,2024-06-30,no\na,2025-09-01,no\n"
    dates = {"method": "parts", "parts": ["year", "month"], "cyclic": True}
    result = train(
        data,
        target={"column": "y", "encode": True},
        encode={"default": {"method": "frequency"}, "dates": dates},
    )
    assert lists(result) == {
        "day_year": [2024, 2024, 2024, 2025],
        "day_month_sin": [0, 1, 0, -1],
        "day_month_cos": [1, 0, -1, 0],
        "c": [0.75, 0.75, 0.25, 0.75],
        "y": [0, 1, 0, 0],
    }


# Select


def test_rounding_noise_is_constant_and_dropping_all_is_explained():
    noise = "a,b\n0.3,1.5\n0.30000000000000004,2.5\n"
    assert list(train(noise, select={"variance": {}})) == ["b"]
    assert "every column" in refusal(noise, select={"variance": {"threshold": 5}})


@pytest.mark.parametrize("seed", range(5))
def test_vif_drops_what_statsmodels_would_in_the_same_order(seed):
    base, random = normal(200, 5, seed).to_numpy(), np.random.default_rng(seed + 9)
    mixes = base @ random.normal(size=(5, 5)) + random.normal(size=(200, 5)) * [
        1e-4,
        0.01,
        0.1,
        0.5,
        1,
    ]
    data = left = pd.DataFrame(np.c_[base, mixes] + 50).add_prefix("x")
    expected = {}
    while (
        max(vifs := [variance_inflation_factor(left.to_numpy(), i) for i in range(left.shape[1])])
        > 5
    ):
        expected[left.columns[np.argmax(vifs)]] = max(vifs)
        left = left.drop(columns=list(expected)[-1])
    dropped = select.fitted(run(data, select={"vif": {"threshold": 5}}), "vif").estimator.dropped_
    assert list(dropped) == list(expected) and dropped == approx(expected, rel=1e-4)


def test_exact_collinearity_is_infinite_drops_the_last_and_is_explained():
    data = normal(60, 3).round(2).set_axis(["floor1", "floor2", "other"], axis=1)
    found = run(data.assign(area=data["floor1"] + data["floor2"]), select={"vif": {}})
    assert select.fitted(found, "vif").estimator.dropped_ == {"area": np.inf}
    assert np.isinf(select.vifs_before(found)).to_dict() == {
        "floor1": True,
        "floor2": True,
        "area": True,
        "other": False,
    }
    assert select.explain_vif(found, "area") in [
        f"`area` ≈ 1.0·`floor{a}` + 1.0·`floor{b}`, R² = 1.00" for a, b in ("12", "21")
    ]
    assert "floor2" not in train(found.source.path, select={"vif": {}, "protect": ["area"]})


def test_vif_leaves_dummies_and_constants_and_explains_a_wide_table():
    data = normal(30, 2).assign(flat=1.5, c=list("abc") * 10)
    assert train(data, encode=ONE_HOT, select={"vif": {}}).shape[1] == 6
    assert "more rows than measures" in refusal(normal(5, 8), select={"vif": {}})


def test_correlation_filter_and_best_k():
    data = normal(300, 4).assign(x3=lambda d: -d["x0"] + d["x3"] / 50, y=lambda d: d["x1"] ** 2)
    recipe = {"target": {"column": "y"}}
    assert list(train(data, select={"correlation": {}}, **recipe)) == ["x0", "x1", "x2", "y"]
    assert list(train(data, select={"best_k": {"k": 1}, "protect": ["x2"]}, **recipe)) == [
        "x1",
        "x2",
        "y",
    ]


# Scale and PCA


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"method": "standard"}, np.array([-3, -1, 4]) / np.sqrt(26 / 3)),
        ({"method": "min_max", "range": [0, 7]}, [0, 2, 7]),
        ({"method": "max_abs"}, [-0.4, 0, 1]),
        ({"method": "robust"}, [-2 / 3.5, 0, 5 / 3.5]),
        ({"method": "quantile"}, [0, 0.5, 1]),
        ({"method": "log"}, [-np.log(3), 0, np.log(6)]),
    ],
)
def test_scalers_by_hand(settings, expected):
    assert train("x\n-2\n0\n5\n", scale={"default": settings})["x"].tolist() == approx(expected)


def test_power_neither_collapses_far_from_zero_nor_explodes_beyond_the_range():
    data = pd.DataFrame(
        {"far": 1e4 + np.exp(normal(400, 1)["x0"]) / 10, "rare": [0.0] * 397 + [1, 2, 9]}
    )
    found = run(data, scale={"default": {"method": "power"}})
    assert found.outputs()["train"].std(ddof=0).tolist() == approx([1, 1])
    assert transform(found, far=[-1e9, 1e9], rare=[-500.0, 500.0]).abs().max(axis=None) < 20


@pytest.mark.parametrize("whiten", [False, True])
def test_pca_matches_scikit_learn(whiten):
    data = normal(100, 5) @ normal(5, 5, 1).to_numpy()
    stock = PCA(0.9, whiten=whiten, svd_solver="full").fit_transform(
        StandardScaler().fit_transform(data)
    )
    assert train(
        data.add_prefix("x"), pca={"variance": 0.9, "whiten": whiten}
    ).to_numpy() == approx(stock)


def test_pca_standardises_measures_only_and_passes_columns_through():
    data = normal(200, 2).assign(c=["rare"] + ["usual"] * 199, age=1.5)
    result = train(data, encode=ONE_HOT, pca={"variance": 0.95, "passthrough": ["age"]})
    assert list(result) == ["PC1", "PC2", "age"] and (result["age"] == 1.5).all()


def test_pca_clamps_and_keeps_precision_far_from_zero_and_across_units():
    assert train(normal(30, 3), pca={"components": 9}).shape[1] == 3
    assert train(normal(5, 30), pca={"variance": 1}).shape[1] == 4
    for spreads, offset in (([3, 2, 1], 1e9), ([1e9, 1, 0.01], 0)):
        scores = train(
            normal(3000, 3) * spreads + offset, pca={"variance": 1, "standardize": False}
        )
        assert scores.std().tolist() == approx(spreads, rel=0.05)


def test_tied_components_do_not_depend_on_rounding():
    design = pd.DataFrame(
        [(a, b, c) for a in (0.1, 0.7) for b in (0.2, 0.9) for c in (0.3, 1.1)] * 3
    ).add_prefix("x")
    nudged = design * (1 + normal(24, 3).to_numpy() * 1e-15)
    assert train(design, pca={"components": 2}).to_numpy() == approx(
        train(nudged, pca={"components": 2}).to_numpy()
    )


def test_gaps_that_reach_pca_are_named_in_training_and_in_test_rows():
    data = normal(20, 2).assign(day=range(20))
    for row, remedy in ((0, "Impute page"), (19, "test or new rows")):
        holed = data.assign(x1=data["x1"].mask(data.index == row))
        message = refusal(holed, split={"method": "time", "column": "day"}, pca={})
        assert "`x1` has 1 gap" in message and remedy in message


def test_names_survive_in_another_thread():
    found = run(normal(10, 2), impute=FILL, scale=STANDARD)
    pipeline = found.model().pipeline
    assert [list(out) for out in in_threads(pipeline.transform, [found.table.frame] * 2, "")] == [
        ["x0", "x1"]
    ] * 2


# Rows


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
