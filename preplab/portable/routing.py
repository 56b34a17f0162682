"""Sending columns to estimators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_transformer

from preplab.portable.names import unique_names


@dataclass
class Present:
    """Picks those of the named columns that earlier steps left."""

    names: Sequence[str]

    def __call__(self, table: pd.DataFrame) -> list[str]:
        return [name for name in self.names if name in table]


@dataclass
class OtherColumns:
    """Picks the columns of some dtypes, apart from those that are treated in another way."""

    dtypes: Sequence[str]
    without: Sequence[str]

    def __call__(self, table: pd.DataFrame) -> list[str]:
        return [name for name in table.select_dtypes(self.dtypes) if name not in self.without]


def on(*pairs: tuple[Any, Any]) -> ColumnTransformer:
    """Apply each estimator to its columns, and pass the others through under their own names."""
    routes = [(step, Present(to) if isinstance(to, list) else to) for step, to in pairs]
    return make_column_transformer(
        *routes, remainder="passthrough", verbose_feature_names_out=False
    )


class UniqueColumnTransformer(ColumnTransformer):
    """Numbers a new column whose name is taken. Columns that pass through keep their names."""

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = super().get_feature_names_out(input_features)
        return np.array(unique_names(names[::-1])[::-1], dtype=object)


def on_with_unique_names(*pairs: tuple[Any, Any]) -> ColumnTransformer:
    """Like `on`, where outputs could share a name, as `a` + `b_c` and `a_b` + `c` do."""
    return UniqueColumnTransformer(
        on(*pairs).transformers, remainder="passthrough", verbose_feature_names_out="{feature_name}"
    )
