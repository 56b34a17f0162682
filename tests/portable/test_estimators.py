"""Our own estimators keep scikit-learn's contract, and each piece stands alone."""

import ast
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import KNNImputer
from sklearn.utils.estimator_checks import check_estimator

import preplab.portable
from preplab.codegen.formatting import tidy
from preplab.codegen.inlining import needs_of
from preplab.portable.detecting import DistinctLOF, Fences, OutlierFlag
from preplab.portable.encoding import ChoiceDummies, FrequencyEncoder, TextComponents
from preplab.portable.filling import MedianDate, ModelFill, SteadyKNNImputer
from preplab.portable.projecting import SteadyPCA
from preplab.portable.selecting import BestKSelector, CorrelationSelector, VIFSelector
from tests.helpers import normal

ON_ARRAYS = [DistinctLOF(), SteadyKNNImputer()]
ON_TABLES = [
    *(Fences(), OutlierFlag(Fences()), FrequencyEncoder(), MedianDate(), ModelFill(KNNImputer())),
    *(SteadyPCA(2), BestKSelector(k=2), CorrelationSelector(), VIFSelector()),
]
ON_TEXT = [ChoiceDummies(" ", 50), TextComponents(TfidfVectorizer(), 3, 50, 0)]
DEFINITIONS = [
    node
    for path in Path(preplab.portable.__file__).parent.glob("*.py")
    for node in ast.parse(path.read_text(encoding="utf-8")).body
    if isinstance(node, ast.ClassDef | ast.FunctionDef)
]


def name_of(estimator):
    return type(estimator).__name__


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ON_ARRAYS, ids=name_of)
def test_estimator_checks(estimator):
    unneeded = dict.fromkeys(["check_outliers_train", "check_estimators_unfitted"], "Kept short.")
    results = check_estimator(estimator, on_fail=None, expected_failed_checks=unneeded)
    assert len(results) > 30
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("estimator", ON_TABLES + ON_TEXT, ids=name_of)
def test_contract_on_tables(estimator):
    """These are given tables by name, which scikit-learn's own checks do not do."""
    table = normal(60, 3).round(1).assign(twin=lambda t: t["x0"]).set_axis(range(100, 40, -1))
    y, settings = table["x1"] * 2, repr(estimator)
    if estimator in ON_TEXT:
        table = table.map(lambda value: f"w{value:.0f} v{value * 10:.0f} ")
    untouched = table.copy()
    own = clone(estimator).set_output(transform="pandas")
    result = own.fit_transform(table, y)
    assert result.index.equals(table.index) and list(result) == list(own.get_feature_names_out())
    assert table.equals(untouched) and repr(own) == settings
    one_by_one = pd.concat(own.transform(table.loc[[row]]) for row in table.index[:5])
    np.testing.assert_allclose(one_by_one, result.head(5), atol=1e-12)
    refitted = pickle.loads(pickle.dumps(own.fit(table.head(30) * 3, y.head(30)))).fit(table, y)
    pd.testing.assert_frame_equal(refitted.transform(table), result)


def test_every_estimator_of_ours_is_checked():
    classes = {node.name for node in DEFINITIONS if isinstance(node, ast.ClassDef)}
    assert classes == set(map(name_of, ON_ARRAYS + ON_TABLES + ON_TEXT))


def test_each_piece_is_short_and_runs_with_only_what_the_script_gets():
    names = [node.name for node in DEFINITIONS]
    assert len(set(names)) == len(names)
    for name in names:
        _, sources = needs_of(name, {})
        assert len([line for line in tidy(sources[name]).splitlines() if line]) <= 32, name
