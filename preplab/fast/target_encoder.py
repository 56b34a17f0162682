"""Target encoding: cross-fitted on whole-number codes, which sort far quicker than text."""

from typing import Any

import pandas as pd
from sklearn.preprocessing import TargetEncoder

from preplab.fast.encoders import ByLevel
from preplab.fast.path import ANY
from preplab.runtime.levels import coded
from preplab.runtime.progress import report


class OnCodes(ByLevel):
    handles = {TargetEncoder: dict.fromkeys(["target_type", "cv", "smooth"], ANY)}

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        estimator.fit(table, y)

    def fit_transform(self, estimator: Any, table: pd.DataFrame, y: Any) -> pd.DataFrame:
        report("Cross-fitting the target encoding")
        columns = {name: coded(column) for name, column in table.items()}
        codes = pd.DataFrame({name: codes for name, (codes, _) in columns.items()}, table.index)
        result = estimator.fit_transform(codes, y)
        estimator.categories_ = [levels for _, levels in columns.values()]
        return result


PATHS = [OnCodes()]
