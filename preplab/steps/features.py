"""The Pipeline's first operation, which takes the features and leaves all else."""

from functools import partial
from typing import get_args

import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from preplab.portable.labels import as_labels, zero_padded
from preplab.reading.options import ColumnType
from preplab.steps.inputs import StepInput
from preplab.steps.operations import Operation
from preplab.steps.routes import PASS, Route

LIST_NAMES: dict[ColumnType, str] = {
    "number": "numbers",
    "category": "categories",
    "date": "dates",
    "text": "texts",
}


def _levels(column: pd.Series) -> pd.Index:
    return column.astype("category").cat.categories.astype("str")


def _keeping_levels(table: pd.DataFrame) -> object:
    """`pd.read_csv` makes numbers of codes, which would then match no level that was learned."""
    codes = {
        name: levels
        for name, column in table.items()
        if len(levels := _levels(column)) and levels.str.fullmatch(r"-?[\d.]+|True|False").all()
    }
    digits = {
        name: len(levels[0])
        for name, levels in codes.items()
        if levels.str.match(r"0\d").any() and levels.str.len().nunique() == 1
    }
    if any(_levels(column).str.fullmatch(r"-?\d+\.0").any() for _, column in table.items()):
        return PASS  # A formula has made `1.0` a level of its own.
    function = partial(zero_padded, digits=digits) if digits else as_labels
    return FunctionTransformer(function, feature_names_out="one-to-one") if codes else PASS


def _routes(data: StepInput) -> list[Route]:
    return [
        Route(
            _keeping_levels(data.table[names]) if kind == "category" else PASS,
            names,
            LIST_NAMES[kind],
        )
        for kind in get_args(ColumnType)
        if (names := data.sources(kind))
    ]


TAKE_FEATURES = Operation(
    "take_features", "Take the features, never the target or a kept column.", _routes, "as_read"
)
