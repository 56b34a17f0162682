"""Encode: against oracles, and the traps that the stock calls set."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from preplab.charts import encode
from preplab.steps.encode import Encode
from tests.helpers import (
    FILL,
    ONE_HOT,
    assert_script_agrees,
    lists,
    refusal,
    run,
    train,
    transform,
)


def categories(*names):
    return {name: {"type": "category"} for name in names}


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
    assert (
        encode.forecast(found.step(Encode))["Columns"].sum()
        == found.stage().features.shape[1]
        <= 52
    )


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


@pytest.mark.parametrize("order", [None, ["Low", "Medium", "High"]])
def test_gaps_made_a_level_do_not_upset_an_order(order):
    steps = {
        "impute": FILL | {"categories": {"method": "own_level"}},
        "encode": {"default": {"method": "ordinal", "order": order}},
    }
    assert train("size,n\nLow,1\nHigh,1\nMedium,1\n,1\n", **steps)["size"].tolist() == [0, 2, 1, -1]


def test_target_encoding_of_thousands_of_classes_is_refused():
    data = pd.DataFrame({"shop": ["a", "b"] * 2500, "who": [f"k{n}" for n in range(5000)]})
    recipe = {"columns": categories("who"), "target": {"column": "who"}}
    assert "the target has 5,000" in refusal(
        data, encode={"default": {"method": "target"}}, **recipe
    )


REVIEWS = pd.DataFrame(
    {
        "review": [
            f"the {thing} was {how} and {more}"
            for thing in ("soup", "room", "bed")
            for how in ("very good", "cold", "awful", "fine")
            for more in ("we left", "we stayed long")
        ]
    }
)
AS_TEXT = {"review": {"type": "text", "role": "feature"}}


@pytest.mark.parametrize(
    ("pieces", "options"),
    [("auto", {}), ("characters", {"analyzer": "char_wb", "ngram_range": (2, 4)})],
)
def test_text_is_scikit_learns_tfidf_reduced(pieces, options):
    text = {"method": "tfidf", "components": 3, "pieces": pieces}
    result = train(REVIEWS, columns=AS_TEXT, encode={"text": text})
    weights = TfidfVectorizer(sublinear_tf=True, **options).fit_transform(REVIEWS["review"])
    singular = np.linalg.svd(weights.toarray(), compute_uv=False)[:3]
    np.testing.assert_allclose(np.linalg.norm(result, axis=0), singular, rtol=1e-3)


def test_a_text_with_no_known_word_is_all_zeros():
    found = run(REVIEWS, columns=AS_TEXT, encode={})
    assert not transform(found, review=["zzz", None]).to_numpy().any()


def test_each_choice_gets_a_dummy():
    table = pd.DataFrame({"likes": ["tea; jam", "jam", "ham;tea", None], "n": [1, 2, 2, 1]})
    found = run(
        table, columns={"likes": {"type": "category"}}, encode={"default": {"method": "multi"}}
    )
    dummies = {"likes_ham": [0, 0, 1, 0], "likes_jam": [1, 1, 0, 0], "likes_tea": [1, 0, 1, 0]}
    assert lists(found.outputs()["train"].drop(columns="n")) == dummies
    new = transform(found, likes=["new ; jam"], n=[1.0])
    assert new[list(dummies)].to_numpy().tolist() == [[0, 1, 0]]
