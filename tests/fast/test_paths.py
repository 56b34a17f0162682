"""Whatever an estimator's parameters, a big table gives what the stock call gives."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    SplineTransformer,
    StandardScaler,
    TargetEncoder,
)

from preplab import fast
from preplab.fast.path import STOCK
from preplab.fast.rows import duplicate_rows
from preplab.portable.detecting import Fences, OutlierFlag
from preplab.portable.encoding import ChoiceDummies, TextComponents
from preplab.portable.filling import ModelFill, SteadyKNNImputer
from preplab.portable.projecting import SteadyPCA, component_names
from preplab.portable.selecting import CorrelationSelector, VIFSelector
from tests.helpers import STARTERS, assert_script_agrees, normal, run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
EITHER = [False, True]


def levels(seed):
    random = np.random.default_rng(seed)

    def table(letters):
        columns = {n: random.choice([*letters[: random.integers(1, 9)], None], 30) for n in "xyz"}
        return pd.DataFrame(columns, dtype="str").astype("category")

    return table("abcdefgh"), table("zbcaqdef")


def numbers(seed):
    def table(part):
        own = normal(90, 4, seed + part).round(1) * 5 + 100
        return own.assign(sum=own["x0"] + own["x1"], near=own["x2"] + own["x3"] / 9, flat=0.1)

    return table(0), table(1)


def holed(seed):
    return [table.mask(normal(90, 7, seed + 7).to_numpy() > 0.7) for table in numbers(seed)]


def with_an_empty_column(seed):
    return [table.assign(empty=np.nan) for table in holed(seed)]


PCA_CHOICES = {
    "n_components": [2, 0.9],
    "whiten": EITHER,
    "svd_solver": ["covariance_eigh", "full"],
}
SELECTOR_CHOICES = {"protect": [(), ["sum"], ["x0", "x1", "sum"]]}
FOREST = make_pipeline(StandardScaler(), IsolationForest(n_estimators=5, random_state=0))
FILLS = [
    SteadyKNNImputer(),
    SteadyKNNImputer(n_neighbors=60),
    IterativeImputer(max_iter=3, random_state=0),
    IterativeImputer(max_iter=2, n_nearest_features=2, random_state=0),
    IterativeImputer(max_iter=2, min_value=0),
    KNNImputer(),
]
# The tables for each class, and values of its parameters: those that its path handles, and others.
CASES = {
    SimpleImputer: (
        with_an_empty_column,
        {
            "strategy": ["mean", "median", "most_frequent", "constant"],
            "add_indicator": EITHER,
            "keep_empty_features": EITHER,
            "fill_value": [None, 3.5],
        },
    ),
    OneHotEncoder: (
        levels,
        {
            "drop": [None, "first", "if_binary"],
            "max_categories": [None, 2, 4],
            "min_frequency": [None, 1, 5, 20, 0.2],
            "handle_unknown": ["infrequent_if_exist", "ignore"],
            "sparse_output": [False],
            "dtype": [np.uint8, np.float64],
        },
    ),
    OrdinalEncoder: (
        levels,
        {
            "handle_unknown": ["use_encoded_value"],
            "unknown_value": [-1],
            "encoded_missing_value": [-1, np.nan],
            "categories": ["auto", [list("hgfedcba")] * 3],
            "min_frequency": [None, 5],
        },
    ),
    TargetEncoder: (
        levels,
        {"target_type": ["continuous", "multiclass"], "cv": [KFold(3)], "smooth": ["auto", 2.0]},
    ),
    StandardScaler: (holed, {"with_mean": EITHER, "with_std": EITHER}),
    RobustScaler: (
        holed,
        {"with_centering": EITHER, "quantile_range": [(25.0, 75.0), (5.0, 95.0)]},
    ),
    PowerTransformer: (
        lambda seed: [t.iloc[:, :4] - 95 for t in holed(seed)],
        {"standardize": EITHER},
    ),
    QuantileTransformer: (
        holed,
        {
            "n_quantiles": [10, 50],
            "output_distribution": ["uniform", "normal"],
            "subsample": [None],
        },
    ),
    SplineTransformer: (
        numbers,
        {
            "n_knots": [3, 5],
            "degree": [1, 3],
            "knots": ["uniform", "quantile"],
            "include_bias": EITHER,
        },
    ),
    FunctionTransformer: (
        numbers,
        {"func": [None, None, np.abs], "feature_names_out": [component_names]},
    ),
    PCA: (numbers, PCA_CHOICES),
    SteadyPCA: (numbers, PCA_CHOICES),
    VarianceThreshold: (holed, {"threshold": [0.0, 30.0]}),
    CorrelationSelector: (numbers, SELECTOR_CHOICES | {"threshold": [0.5, 0.95]}),
    VIFSelector: (numbers, SELECTOR_CHOICES | {"threshold": [1.01, 10]}),
    Fences: (holed, {"rule": ["iqr", "z_score"], "factor": [0.5, 3]}),
    ModelFill: (
        lambda seed: [t.iloc[:, : [2, 4, 4, 8][seed % 4]] for t in with_an_empty_column(seed)],
        {"imputer": FILLS, "columns": [None, ["x1"]], "sample": [50]},
    ),
    ChoiceDummies: (levels, {"separator": [";", "b"], "most": [2, 50]}),
    TextComponents: (levels, {"vectorizer": [TfidfVectorizer(analyzer="char")], "sample": [20]}),
    OutlierFlag: (numbers, {"detector": [Fences("iqr", 0.5), FOREST]}),
}


def assert_as_stock(estimator, table, new):
    """Both ways give the same, and the estimator fitted the fast way also works the stock way."""
    stock, quick = (clone(estimator).set_output(transform="pandas") for _ in "12")
    y = pd.Series(np.arange(len(table)) % 3)
    pairs = [(fast.fit_transform(quick, table, y), stock.fit_transform(table, y))]
    pairs += [(fast.transform(quick, new), stock.transform(new))]
    pairs += [(quick.transform(new), stock.transform(new))]
    for ours, theirs in pairs:
        as_text = dict.fromkeys(theirs.select_dtypes(exclude="number"), "str")
        pd.testing.assert_frame_equal(ours.astype(as_text), theirs.astype(as_text), atol=1e-8)


def test_every_path_is_tried():
    assert set(CASES) == set(fast.PATHS)


@pytest.mark.parametrize("kind", CASES, ids=lambda kind: kind.__name__)
def test_any_parameters_give_the_stock_result(kind, monkeypatch):
    monkeypatch.setattr(fast, "SMALL_CELLS", 0)
    tables, choices = CASES[kind]
    paths = set()

    @settings(max_examples=settings().max_examples // 3)
    @given(
        st.builds(kind, **{n: st.sampled_from(v) for n, v in choices.items()}), st.integers(0, 99)
    )
    def compare(estimator, seed):
        table, new = tables(seed)
        paths.add(fast.path_for(estimator, table))
        assert_as_stock(estimator, table, new)

    compare()
    assert fast.PATHS[kind] in paths


@pytest.mark.parametrize("strategy", ["most_frequent", "constant"])
def test_filling_levels(strategy, monkeypatch):
    monkeypatch.setattr(fast, "SMALL_CELLS", 0)
    for seed in range(10):
        assert_as_stock(SimpleImputer(strategy=strategy, fill_value="n"), *levels(seed))


def test_small_tables_subclasses_and_unknown_parameters_take_the_stock_call():
    big, own = normal(5000, 3), type("Own", (StandardScaler,), {})
    assert fast.path_for(StandardScaler(), big) is not STOCK
    assert fast.path_for(StandardScaler(), big.head()) is STOCK
    for estimator in (
        own(),
        OneHotEncoder(),
        SimpleImputer(add_indicator=True),
        StandardScaler(copy=False),
    ):
        assert fast.path_for(estimator, big) is STOCK


@pytest.mark.parametrize("scaler", [StandardScaler(), PowerTransformer(), RobustScaler()])
def test_many_blocks_and_groups_of_columns(scaler):
    assert_as_stock(scaler, normal(60_000, 3) * 5 + 10, normal(40_000, 3, 1))


@pytest.mark.parametrize("imputer", FILLS[:4], ids=repr)
@pytest.mark.parametrize("has_empty_rows", EITHER)
def test_model_fills_on_ties_collinear_columns_and_rows_with_nothing_in_common(
    imputer, has_empty_rows
):
    table = (normal(3000, 4) * 2).round().assign(sum=lambda t: t["x0"] + t["x1"])
    table = table.mask(normal(3000, 5, 1).to_numpy() > 1.2)
    if has_empty_rows:  # KNN then takes the stock call for the whole block.
        table.iloc[-1] = np.nan
    else:
        table["x3"] = table["x3"].fillna(0)
        table["scarce"] = table["x0"].head(100)  # Fewer rows have it than there are neighbours.
    assert_as_stock(ModelFill(imputer, sample=800), table, table[::-1] + 1)


@pytest.mark.parametrize("rows", [2000, 20_000, 150_000])
def test_the_power_exponent_is_scipys_on_awkward_shapes(rows):
    bell = normal(rows, 1)["x0"]
    shapes = {"skewed": np.exp(2 * bell), "left": -np.exp(bell), "rare": 1.0 * (bell > 3)}
    table = pd.DataFrame(shapes | {"holed": bell.mask(bell > 1), "heavy": bell**5})
    table = (table - table.mean()) / table.std()
    quick = fast.fit_transform(PowerTransformer(), table)
    np.testing.assert_allclose(quick, PowerTransformer().fit_transform(table), 3e-7, 3e-7)


def test_a_table_big_enough_for_every_path_agrees_with_the_script():
    table = normal(110_000, 3).assign(c=np.random.default_rng(0).choice(["a", "b", ""], 110_000))
    steps = STARTERS | {"outliers": {"n_estimators": 10}}
    assert_script_agrees(run(table.mask(table == ""), split={}, **steps))


@given(st.integers(0, 10**6), st.integers(1, 15))
def test_duplicate_rows_are_those_that_pandas_finds(seed, width):
    table = (normal(40, width, seed) > 1.2).astype(float).mask(normal(40, width, seed + 1) > 2)
    assert list(duplicate_rows(table)) == list(table.index[table.duplicated()])
