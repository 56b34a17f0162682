"""A FunctionTransformer that only names the columns, without the copy that it would make."""

from typing import Any

import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from preplab.fast.path import ANY, FastPath


class Renaming(FastPath):
    handles = {FunctionTransformer: {"feature_names_out": ANY}}

    def accepts(self, estimator: Any, table: pd.DataFrame) -> bool:
        return super().accepts(estimator, table) and callable(estimator.feature_names_out)

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        return table.set_axis(estimator.get_feature_names_out(), axis=1)


PATHS = [Renaming()]
