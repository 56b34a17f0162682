"""Quicker ways to call the stock estimators: on summaries, on distinct levels, in blocks.

Each leaves the estimator fitted as the plain call would, and tests hold the results equal.
"""

import warnings
from functools import partial, singledispatch
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    PowerTransformer,
    QuantileTransformer,
    RobustScaler,
    SplineTransformer,
    TargetEncoder,
)

from preplab.portable.filling import ModelFill
from preplab.portable.frames import FrameTransformer
from preplab.portable.projecting import PrincipalComponents, evenly_spread
from preplab.portable.selecting import cross_products
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report
from preplab.steps.base import count_gaps, need_complete
from preplab.steps.encode import level_counts

BLOCK_CELLS = 1_500_000
UNSEEN_GAPS = (
    "They are in test or new rows. Turn on Impute for these columns, so that they are filled."
)

# Unseen levels are expected in test and new rows, and the New data page counts them.
warnings.filterwarnings("ignore", "Found unknown categories", UserWarning)


def row_blocks(table: pd.DataFrame, most: int = 16_000) -> list[slice]:
    rows = max(1000, min(most, BLOCK_CELLS // max(1, table.shape[1])))
    return [slice(start, start + rows) for start in range(0, len(table), rows)]


def take_rows(table: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    """`table.loc[rows]` for rows in the table's order, a column at a time on every core."""
    if len(rows) == len(table):
        return table
    places = table.index.get_indexer(rows)
    if len(places) < 50_000:
        return table.take(places)
    columns = in_threads(
        lambda item: item[1].array.take(places), list(table.items()), "Picking rows"
    )
    return pd.DataFrame(dict(zip(table, columns, strict=True)), rows, copy=False)


@singledispatch
def fit_transform(estimator: Any, table: pd.DataFrame, y: Any = None) -> pd.DataFrame:
    fit(estimator, table, y)
    return transform(estimator, table)


@singledispatch
def fit(estimator: Any, table: pd.DataFrame, y: Any = None) -> None:
    if hasattr(estimator, "partial_fit") and len(table) > 50_000 and not count_gaps(table):
        for block in row_blocks(table):
            estimator.partial_fit(table.iloc[block])
    else:
        with np.errstate(invalid="ignore", divide="ignore"):
            estimator.fit(table, y)


@singledispatch
def transform(estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
    """For estimators that give floats and treat each row on its own."""
    if isinstance(estimator, SplineTransformer):
        need_complete(table, "A spline", UNSEEN_GAPS)
    names, slow = estimator.get_feature_names_out(), isinstance(estimator, ModelFill)
    values = np.empty((len(names), len(table)))

    def transform_block(block: slice) -> None:
        values[:, block] = np.asarray(estimator.transform(table.iloc[block])).T

    in_threads(transform_block, row_blocks(table, 4000 if slow else 16_000), "Transforming rows")
    return pd.DataFrame(values.T, table.index, names, copy=False)


@transform.register
def _(estimator: FrameTransformer, table: pd.DataFrame) -> pd.DataFrame:
    if isinstance(estimator, PrincipalComponents):
        need_complete(table, "PCA", UNSEEN_GAPS)
    if isinstance(estimator, ModelFill | PrincipalComponents):
        return transform.dispatch(object)(estimator, table)
    return estimator.transform(table)


@fit.register
def _(estimator: PrincipalComponents, table: pd.DataFrame, y: Any = None) -> None:
    """A few made-up rows with the table's covariance have the table's components."""
    rows, width = table.shape
    if rows > max(50_000, 10 * width):
        means = np.array([column.to_numpy().mean() for _, column in table.items()])
        blocks = [table.iloc[start : start + 65_536] for start in range(0, rows, 65_536)]
        products = sum(
            in_threads(partial(cross_products, means=means), blocks, "Finding components")
        )
        if evenly_spread(np.diag(products)):
            variances, axes = np.linalg.eigh(products / (rows - 1))
            half = axes.T * np.sqrt(variances.clip(0) * (width - 0.5))[:, None]
            half[:, np.diag(products) == 0] = 0
            estimator.fit(pd.DataFrame(np.vstack([half, -half]), columns=table.columns))
            estimator.mean_ = means
            return
    estimator.fit(table)


# What each of these learns about a column, from that column alone.
BY_COLUMN = {
    PowerTransformer: ["lambdas_"],
    QuantileTransformer: ["quantiles_"],
    RobustScaler: ["center_", "scale_"],
}


@fit.register
def _(
    estimator: PowerTransformer | QuantileTransformer | RobustScaler,
    table: pd.DataFrame,
    y: Any = None,
) -> None:
    groups = np.array_split(
        np.arange(table.shape[1]), min(table.shape[1], 1 + table.size // 100_000)
    )
    fits = in_threads(
        lambda group: clone(estimator).fit(table.iloc[:, group]), groups, "Fitting columns"
    )
    estimator.fit(pd.DataFrame(0.0, table.index[:1000], table.columns))
    for name in BY_COLUMN[type(estimator)]:
        setattr(estimator, name, np.concatenate([getattr(part, name) for part in fits], axis=-1))


# Containers


class _Quick(BaseEstimator):
    """Stands in for an estimator while its ColumnTransformer is fitted."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        return fit_transform(self.estimator, X, y)

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        return transform(self.estimator, X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return self.estimator.get_feature_names_out(input_features)

    def set_output(self, *, transform: str | None = None) -> Self:
        self.estimator.set_output(transform=transform)
        return self


@fit_transform.register
def _(estimator: ColumnTransformer, table: pd.DataFrame, y: Any = None) -> pd.DataFrame:
    stock = estimator.transformers
    estimator.transformers = [(n, s if isinstance(s, str) else _Quick(s), c) for n, s, c in stock]
    try:
        result = estimator.fit_transform(table, y)
    finally:
        estimator.transformers = stock
    estimator.transformers_ = [
        (name, step.estimator if isinstance(step, _Quick) else step, columns)
        for name, step, columns in estimator.transformers_
    ]
    return result


def routes(estimator: ColumnTransformer) -> list[tuple[Any, list[str], list[str]]]:
    """Each fitted estimator, None for passing through, with its inputs and outputs by name."""
    found, inputs, outputs = [], estimator.feature_names_in_, estimator.get_feature_names_out()
    for name, step, columns in estimator.transformers_:
        if len(columns) and step != "drop":
            passes = isinstance(step, FunctionTransformer) and step.func is None
            names = [column if isinstance(column, str) else inputs[column] for column in columns]
            found.append(
                (None if passes else step, names, list(outputs[estimator.output_indices_[name]]))
            )
    return found


@transform.register
def _(estimator: ColumnTransformer, table: pd.DataFrame) -> pd.DataFrame:
    pieces = [
        (table[names] if step is None else transform(step, table[names])).set_axis(outputs, axis=1)
        for step, names, outputs in routes(estimator)
    ]
    return pd.concat(pieces, axis=1) if pieces else table[[]]


@fit_transform.register
def _(estimator: Pipeline, table: pd.DataFrame, y: Any = None) -> pd.DataFrame:
    for _, step in estimator.steps:
        table = fit_transform(step, table, y)
    return table


@transform.register
def _(estimator: Pipeline, table: pd.DataFrame) -> pd.DataFrame:
    for _, step in estimator.steps:
        table = transform(step, table)
    return table


# Filling


def _fill_value(column: pd.Series, strategy: str) -> Any:
    """A value from which the imputer learns what it would from the whole column."""
    if column.dtype != "float64":
        return level_counts(column).index.dropna()[0]
    values = column.to_numpy()
    known = values[~np.isnan(values)]
    if strategy == "most_frequent":
        distinct, counts = np.unique(known, return_counts=True)
        return distinct[counts.argmax()]
    return np.median(known, overwrite_input=True) if strategy == "median" else known.mean()


@fit.register
def _(estimator: SimpleImputer, table: pd.DataFrame, y: Any = None) -> None:
    columns = [column for _, column in table.items()]
    row = in_threads(
        lambda column: _fill_value(column, estimator.strategy), columns, "Finding fills"
    )
    estimator.fit(pd.DataFrame([row], columns=table.columns))


@transform.register
def _(estimator: SimpleImputer, table: pd.DataFrame) -> pd.DataFrame:
    def fill(item: tuple[tuple[str, pd.Series], Any]) -> pd.Series:
        (_, column), value = item
        if not column.hasnans:
            return column
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.set_categories(column.cat.categories.union([value]))
        return column.fillna(value)

    items = list(zip(table.items(), estimator.statistics_, strict=True))
    return pd.DataFrame(
        dict(zip(table, in_threads(fill, items, "Filling gaps"), strict=True)), copy=False
    )


# Encoding


def _padded(columns: dict[str, np.ndarray]) -> pd.DataFrame:
    """Columns of levels, made equally long by repeating the last of each."""
    rows = max(map(len, columns.values()))
    return pd.DataFrame(
        {name: np.pad(levels, (0, rows - len(levels)), "edge") for name, levels in columns.items()},
        dtype=object,
    )


def _miniature(column: pd.Series, threshold: int) -> np.ndarray:
    """The levels, repeated just enough to keep which is commoner and which are rare."""
    found = level_counts(column)
    order = np.argsort(found.to_numpy(), kind="stable")
    counts = found.to_numpy()[order]
    ranks = np.unique(counts, return_inverse=True)[1] + 1
    return np.repeat(found.index.to_numpy()[order], ranks + (counts >= threshold) * threshold)


@fit.register
def _(estimator: OneHotEncoder | OrdinalEncoder, table: pd.DataFrame, y: Any = None) -> None:
    threshold = estimator.min_frequency or 0
    if threshold and any(level_counts(column).iloc[0] < threshold for _, column in table.items()):
        estimator.fit(table)  # Padding would lift a level over the threshold.
    else:
        estimator.fit(
            _padded({name: _miniature(column, threshold) for name, column in table.items()})
        )


def coded(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the sorted levels that occur, with the gap as the last level."""
    codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
    return codes, np.asarray(levels, dtype=object)


@fit_transform.register
def _(estimator: TargetEncoder, table: pd.DataFrame, y: Any = None) -> pd.DataFrame:
    report("Cross-fitting the target encoding")
    columns = {name: coded(column) for name, column in table.items()}
    codes = pd.DataFrame({name: codes for name, (codes, _) in columns.items()}, table.index)
    result = estimator.fit_transform(codes, y)
    estimator.categories_ = [levels for _, levels in columns.values()]
    return result


def output_widths(estimator: Any) -> list[int]:
    """How many output columns each input column has."""
    inputs = estimator.n_features_in_
    if not isinstance(estimator, OneHotEncoder):
        return [len(estimator.get_feature_names_out()) // inputs] * inputs
    rare = getattr(estimator, "infrequent_categories_", [None] * inputs)
    dropped = [None] * inputs if estimator.drop_idx_ is None else estimator.drop_idx_
    return [
        len(levels) - (0 if grouped is None else len(grouped) - 1) - (drop is not None)
        for levels, grouped, drop in zip(estimator.categories_, rare, dropped, strict=True)
    ]


@transform.register
def _(
    estimator: OneHotEncoder | OrdinalEncoder | TargetEncoder, table: pd.DataFrame
) -> pd.DataFrame:
    columns = {name: coded(column) for name, column in table.items()}
    by_level = estimator.transform(_padded({name: levels for name, (_, levels) in columns.items()}))
    lookups = np.ascontiguousarray(np.asarray(by_level).T)
    values = np.empty((len(lookups), len(table)), lookups.dtype)
    ends = np.cumsum([0, *output_widths(estimator)])

    def gather(item: tuple[int, tuple[np.ndarray, np.ndarray]]) -> None:
        place, (codes, _) = item
        own = slice(ends[place], ends[place + 1])
        np.take(lookups[own], codes, axis=1, out=values[own], mode="clip")

    in_threads(gather, list(enumerate(columns.values())), "Encoding levels")
    return pd.DataFrame(values.T, table.index, estimator.get_feature_names_out(), copy=False)
