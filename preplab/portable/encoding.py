"""Encoders and transforms that scikit-learn lacks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from preplab.portable.frames import FrameTransformer


class FrequencyEncoder(FrameTransformer):
    """Replaces each level with its share of the training rows. An unseen level gets 0."""

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        self.shares_ = {
            name: column.astype(object).value_counts(normalize=True, dropna=False)
            for name, column in table.items()
        }

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        shares = {
            name: self.shares_[name].reindex(column.astype(object), fill_value=0).to_numpy()
            for name, column in table.items()
        }
        return pd.DataFrame(shares, table.index)


class DateParts(FrameTransformer):
    """Turns dates into numbers. With `cyclic`, a part that wraps round gets a sine and a cosine."""

    def __init__(
        self, parts: Sequence[str] = ("year", "month", "day"), cyclic: bool = False
    ) -> None:
        self.parts = parts
        self.cyclic = cyclic

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        periods = {"month": 12, "day": 31, "weekday": 7, "hour": 24, "minute": 60}
        self.periods_ = periods if self.cyclic else {}

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        result = {}
        for name, column in table.items():
            dates = column.astype("datetime64[us]").dt
            for part in self.parts:
                values = getattr(dates, "day_of_week" if part == "weekday" else part).astype(float)
                if part in self.periods_:
                    angle = 2 * np.pi * values / self.periods_[part]
                    # Rounded, or the sine of half a turn would be noise that scaling blows up.
                    result[f"{name}_{part}_sin"] = np.sin(angle).round(12)
                    result[f"{name}_{part}_cos"] = np.cos(angle).round(12)
                else:
                    result[f"{name}_{part}"] = values
        return pd.DataFrame(result, table.index)


def signed_log(values: Any) -> Any:
    """log(1 + x), mirrored for negative numbers."""
    return np.sign(values) * np.log1p(np.abs(values))
