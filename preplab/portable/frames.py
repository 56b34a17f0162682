"""What PrepLab's own estimators share."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data


class FrameTransformer(TransformerMixin, BaseEstimator):
    """scikit-learn's contract, for a step that only says how to `learn` and `apply` on a table."""

    accepts_gaps = True

    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._as_table(X, reset=True)
        self.learn(table, y)
        self.names_out_ = self.apply(table.head(1)).columns.to_numpy(dtype=object)
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        result = self.apply(self._as_table(X, reset=False))
        return result if isinstance(X, pd.DataFrame) else result.to_numpy()

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.names_out_

    def _as_table(self, X: Any, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        finite = "allow-nan" if self.accepts_gaps else True
        values = validate_data(self, X, reset=reset, dtype="float64", ensure_all_finite=finite)
        return pd.DataFrame(values).add_prefix("x")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.accepts_gaps
        return tags


class ColumnDropper(FrameTransformer):
    """Drops the columns that `learn` lists in `dropped_`, each with its evidence."""

    dropped_: dict[str, Any]

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.drop(columns=list(self.dropped_))


def sample_rows(table: pd.DataFrame, rows: int, seed: int | None) -> pd.DataFrame:
    """All the rows of a small table, or a seeded sample of a big one, in their own order."""
    if len(table) <= rows:
        return table
    return table.iloc[np.sort(np.random.default_rng(seed).choice(len(table), rows, replace=False))]
