"""Our own estimators keep scikit-learn's contract, and the fast paths equal the stock calls."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from preplab.portable.frames import ColumnDropper, FrameTransformer
from preplab.portable.routing import on
from sklearn.base import BaseEstimator, clone
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import KFold
from sklearn.preprocessing import (
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
    TargetEncoder,
)
from sklearn.utils.estimator_checks import check_estimator

from preplab.engine import fast, rows
from preplab.portable.detecting import DistinctLOF, Fences
from preplab.portable.encoding import DateParts, FrequencyEncoder
from preplab.portable.filling import DropSparse, GapIndicators, MedianDate, ModelFill
from preplab.portable.projecting import PrincipalComponents
from preplab.portable.selecting import (
    BestKSelector,
    CorrelationSelector,
    VarianceSelector,
    VIFSelector,
)
from tests.helpers import STARTERS, assert_script_agrees, normal, run

OURS = [
    *(DistinctLOF(), Fences(), DateParts(), FrequencyEncoder(), DropSparse(), GapIndicators()),
    *(MedianDate(), ModelFill(KNNImputer()), PrincipalComponents(), BestKSelector(k=2)),
    *(CorrelationSelector(), VarianceSelector(), VIFSelector()),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", OURS, ids=lambda estimator: type(estimator).__name__)
def test_estimator_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_every_estimator_of_ours_is_checked():
    kinds = {
        kind
        for base in (BaseEstimator, FrameTransformer, ColumnDropper)
        for kind in base.__subclasses__()
    }
    ours = {kind for kind in kinds if kind.__module__.startswith("preplab.portable")}
    assert ours - {FrameTransformer, ColumnDropper} == set(map(type, OURS))


def assert_as_stock(estimator, table, new, y=None):
    """Both ways give the same, and the estimator fitted the fast way also works the stock way."""
    stock, quick = (
        clone(on((estimator, list(table)))).set_output(transform="pandas") for _ in "12"
    )
    pairs = [(fast.fit_transform(quick, table, y), stock.fit_transform(table, y))]
    pairs += [
        (fast.transform(quick, new), stock.transform(new)),
        (quick.transform(new), stock.transform(new)),
    ]
    for ours, theirs in pairs:
        as_text = dict.fromkeys(theirs.select_dtypes(exclude="number"), "str")
        pd.testing.assert_frame_equal(
            ours.astype(as_text), theirs.astype(as_text), rtol=1e-9, atol=1e-10
        )


def level_tables(seed):
    random = np.random.default_rng(seed)

    def table(letters):
        levels = {
            name: random.choice([*letters[: random.integers(1, 9)], None], 30) for name in "xyz"
        }
        return pd.DataFrame(levels, dtype="str").astype("category")

    return table("abcdefgh"), table("zbcaqdef"), pd.Series(random.integers(0, 3, 30))


ENCODERS = st.one_of(
    st.builds(
        OneHotEncoder,
        drop=st.sampled_from([None, "first", "if_binary"]),
        max_categories=st.none() | st.integers(2, 6),
        min_frequency=st.none() | st.integers(1, 20),
        handle_unknown=st.just("infrequent_if_exist"),
        sparse_output=st.just(False),
    ),
    st.just(
        OrdinalEncoder(
            handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
        )
    ),
    st.sampled_from(
        [TargetEncoder(target_type=kind, cv=KFold(3)) for kind in ("continuous", "multiclass")]
    ),
    st.sampled_from(
        [
            SimpleImputer(strategy="most_frequent"),
            SimpleImputer(strategy="constant", fill_value="n"),
        ]
    ),
)


@pytest.mark.filterwarnings("ignore:Found unknown")
@given(ENCODERS, st.integers(0, 10**6))
def test_fast_paths_for_levels(estimator, seed):
    assert_as_stock(estimator, *level_tables(seed))


@given(st.sampled_from(["mean", "median", "most_frequent", "constant"]), st.integers(0, 10**6))
def test_fast_paths_for_fills(strategy, seed):
    table, new = (
        normal(21, 3, seed + part).round(1).mask(normal(21, 3, seed + 7) > 0.7) for part in (0, 1)
    )
    assert_as_stock(SimpleImputer(strategy=strategy), table, new)


@pytest.mark.parametrize(
    "scaler",
    [
        StandardScaler(),
        MinMaxScaler(),
        PrincipalComponents(2, whiten=True),
        RobustScaler(),
        QuantileTransformer(subsample=None),
        PowerTransformer(standardize=False),
    ],
)
def test_fast_paths_in_blocks(scaler):
    assert_as_stock(scaler, normal(60_000, 3) * 50 + 1000, normal(40_000, 3, 1))


def test_a_table_big_enough_for_every_block_path_agrees_with_the_script():
    table = normal(70_000, 3).assign(c=np.random.default_rng(0).choice(["a", "b", ""], 70_000))
    steps = {"outliers": {"n_estimators": 10}, "impute": STARTERS["impute"]}
    assert_script_agrees(run(table.mask(table == ""), split={}, **STARTERS | steps))


@given(st.integers(0, 10**6), st.integers(1, 15))
def test_duplicate_rows_are_those_that_pandas_finds(seed, width):
    table = (normal(40, width, seed) > 1.2).astype(float).mask(normal(40, width, seed + 1) > 2)
    assert list(rows.duplicate_rows(table)) == list(table.index[table.duplicated()])
