"""Tables to try PrepLab on. All come with its libraries or are generated here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    credit: str
    load: Callable[[], pd.DataFrame]

    @property
    def file_name(self) -> str:
        return f"{self.title.lower().replace(' ', '_')}.csv"

    def csv(self) -> bytes:
        return self.load().to_csv(index=False).encode()


def _penguins() -> pd.DataFrame:
    from palmerpenguins import load_penguins

    return load_penguins()


def _longley() -> pd.DataFrame:
    from statsmodels.datasets import longley

    return longley.load_pandas().data


def _breast_cancer() -> pd.DataFrame:
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer(as_frame=True)
    return data.data.assign(diagnosis=data.target_names[data.target])


def _teaching() -> pd.DataFrame:
    values = np.random.RandomState(42).randn(500, 4) * [10, 5, 1, 0.5] + [50, 30, 10, 5]
    values[10:15, 2] = np.nan
    planted = [[200, 300, 20, 10], [180, 280, 25, 7], [160, -100, -5, 2]]
    return pd.DataFrame(np.vstack([values, planted]), columns=[f"Feature{n}" for n in range(1, 5)])


SAMPLES = [
    Sample("Penguins", "Gaps and categories.", "Gorman and Palmer Station LTER", _penguins),
    Sample("Longley", "Collinear economic figures.", "Longley, 1967", _longley),
    Sample(
        "Breast cancer",
        "Wide: 30 related numbers.",
        "Wolberg, Street and Mangasarian",
        _breast_cancer,
    ),
    Sample("Teaching table", "Five gaps and three planted outliers.", "Generated", _teaching),
]
