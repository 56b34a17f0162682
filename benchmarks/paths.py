"""Each fast path against the stock call: fitting and transforming 200,000 rows."""

import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import VarianceThreshold
from sklearn.impute import IterativeImputer, SimpleImputer

from benchmarks.common import Rows, make_table, timed
from preplab import fast
from preplab.fast.path import STOCK
from preplab.portable.detecting import Fences, OutlierFlag
from preplab.portable.encoding import ChoiceDummies, TextComponents
from preplab.portable.filling import ModelFill, SteadyKNNImputer
from preplab.portable.selecting import CorrelationSelector, VIFSelector


def _peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def measure(folder: Path) -> Rows:
    table = make_table(200_000)
    holed, levels = table.select_dtypes("number"), table.select_dtypes("category")
    numbers = holed.fillna(holed.median())
    few = numbers.iloc[:, :8]
    cases: list[tuple[Any, pd.DataFrame]] = [
        (OutlierFlag(IsolationForest(contamination=0.01, random_state=0)), numbers),
        (Fences(), numbers),
        (SimpleImputer(strategy="median"), holed),
        (ModelFill(SteadyKNNImputer(), sample=1500), holed.head(50_000)),
        (ModelFill(IterativeImputer(max_iter=2), sample=20_000), holed),
        (ChoiceDummies(), levels),
        (TextComponents(TfidfVectorizer(analyzer="char")), levels.iloc[:, :2]),
        (preprocessing.OneHotEncoder(sparse_output=False, dtype=np.uint8), levels),
        (preprocessing.OrdinalEncoder(), levels),
        (preprocessing.TargetEncoder(), levels),
        (VarianceThreshold(), numbers),
        (CorrelationSelector(), numbers),
        (VIFSelector(), numbers),
        (preprocessing.StandardScaler(), numbers),
        (preprocessing.RobustScaler(), numbers),
        (preprocessing.PowerTransformer(), few),
        (preprocessing.QuantileTransformer(subsample=None), few),
        (preprocessing.SplineTransformer(), few),
        (PCA(0.95, svd_solver="covariance_eigh"), numbers),
    ]
    for estimator, columns in cases:
        estimator.set_output(transform="pandas")
        calls = [
            partial(path.fit_transform, clone(estimator), columns, numbers["n0"])
            for path in (STOCK, fast.path_for(estimator, columns))
        ]
        stock, ours = (timed(call, 3)[0] for call in calls)
        yield {
            "Estimator": type(getattr(estimator, "imputer", estimator)).__name__,
            "Stock": f"{stock:.2f} s",
            "Faster by": f"{stock / ours:.1f}x",
            "Peak MB, stock": f"{_peak_megabytes(calls[0]):.0f}",
            "Peak MB, fast": f"{_peak_megabytes(calls[1]):.0f}",
        }
