"""What the Impute step needs beyond scikit-learn's imputers."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from preplab.portable.frames import ColumnDropper, FrameTransformer, sample_rows
from preplab.portable.names import unique_names


class DropSparse(ColumnDropper):
    """Drops the columns that are empty, or whose share of gaps is above `max_share`.

    `measured` gives the shares of columns that were judged before rows with gaps were dropped.
    """

    def __init__(self, max_share: float = 1.0, measured: Mapping[str, float] | None = None) -> None:
        self.max_share = max_share
        self.measured = measured

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        shares = table.isna().mean()
        shares.update(self.measured or {})
        self.dropped_ = shares[(shares > self.max_share) | (shares == 1)].to_dict()


class GapIndicators(FrameTransformer):
    """Adds a 0/1 column for each column that has gaps in the training rows."""

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        holed = table.columns[table.isna().any()]
        names = unique_names((f"{name}_was_missing" for name in holed), taken=table.columns)
        self.sources_ = dict(zip(names, holed, strict=True))

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        flags = table[list(self.sources_.values())].isna().astype("uint8")
        return pd.concat([table, flags.set_axis(list(self.sources_), axis=1)], axis=1)


class MedianDate(FrameTransformer):
    """Fills the gaps in dates with the middle training date."""

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        self.statistics_ = table.quantile(0.5, interpolation="lower").tolist()

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.fillna(dict(zip(table, self.statistics_, strict=True)))


class ModelFill(FrameTransformer):
    """Fills `columns` (default: all) with an imputer that reads every column it is given.

    The imputer sees standardised values, so that large units do not rule it, and learns from a
    seeded sample of at most `sample` rows. Known values are never changed.
    """

    def __init__(
        self,
        imputer: Any,
        columns: Sequence[str] | None = None,
        sample: int = 5000,
        random_state: int = 0,
    ) -> None:
        self.imputer = imputer
        self.columns = columns
        self.sample = sample
        self.random_state = random_state

    def learn(self, table: pd.DataFrame, y: Any) -> None:
        rows = sample_rows(table, self.sample, self.random_state)
        self.means_ = table.mean().fillna(0)
        self.read_ = list(table.columns[rows.notna().any()])
        self.scaler_ = StandardScaler().fit(table[self.read_].to_numpy())
        self.imputer_ = clone(self.imputer)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.imputer_.fit(self.scaler_.transform(rows[self.read_].to_numpy()))

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        own = [name for name in table if self.columns is None or name in self.columns]
        values = table[own].to_numpy(copy=True)
        holed = table[own].isna().any(axis=1).to_numpy()
        if holed.any():
            rows = table[holed]
            with config_context(working_memory=64):
                guesses = self.imputer_.transform(
                    self.scaler_.transform(rows[self.read_].to_numpy())
                )
            guesses = pd.DataFrame(self.scaler_.inverse_transform(guesses), rows.index, self.read_)
            guesses = guesses.reindex(columns=own).fillna(self.means_)
            values[holed] = rows[own].where(rows[own].notna(), guesses.to_numpy())
        filled = pd.DataFrame(values, table.index, own)
        return pd.concat([filled, table.drop(columns=own)], axis=1)[table.columns]
