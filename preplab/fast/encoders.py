"""Encoding: of each distinct level once, then looked up for every row."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder

from preplab.fast.path import ANY, FastPath
from preplab.portable.encoding import ChoiceDummies, TextComponents
from preplab.runtime.levels import coded, level_counts
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report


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


def output_widths(estimator: Any) -> list[int]:
    """How many output columns each input column has."""
    if hasattr(estimator, "parts_"):
        return list(map(len, estimator.parts_.values()))
    inputs = estimator.n_features_in_
    if not isinstance(estimator, OneHotEncoder):
        return [len(estimator.get_feature_names_out()) // inputs] * inputs
    rare = getattr(estimator, "infrequent_categories_", [None] * inputs)
    dropped = [None] * inputs if estimator.drop_idx_ is None else estimator.drop_idx_
    return [
        len(levels) - (0 if grouped is None else len(grouped) - 1) - (drop is not None)
        for levels, grouped, drop in zip(estimator.categories_, rare, dropped, strict=True)
    ]


class ByLevel(FastPath):
    handles = {
        OneHotEncoder: {
            "sparse_output": [False],
            **dict.fromkeys(["drop", "dtype", "handle_unknown"], ANY),
            **dict.fromkeys(["max_categories", "min_frequency"], ANY),
        },
        OrdinalEncoder: dict.fromkeys(
            ["categories", "handle_unknown", "unknown_value", "encoded_missing_value"], ANY
        ),
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        fewest = estimator.min_frequency or 0
        # Padding would lift a level over the threshold, and a share needs the true counts.
        if isinstance(fewest, float) or (
            fewest and any(level_counts(table[name]).iloc[0] < fewest for name in table)
        ):
            estimator.fit(table)
        else:
            estimator.fit(_padded({name: _miniature(table[name], fewest) for name in table}))

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        columns = {name: coded(column) for name, column in table.items()}
        distinct = _padded({name: levels for name, (_, levels) in columns.items()})
        lookups = np.ascontiguousarray(np.asarray(estimator.transform(distinct)).T)
        values = np.empty((len(lookups), len(table)), lookups.dtype)
        ends = np.cumsum([0, *output_widths(estimator)])

        def gather(item: tuple[int, tuple[np.ndarray, np.ndarray]]) -> None:
            place, (codes, _) = item
            own = slice(ends[place], ends[place + 1])
            np.take(lookups[own], codes, axis=1, out=values[own], mode="clip")

        in_threads(gather, list(enumerate(columns.values())), "Encoding levels")
        return pd.DataFrame(values.T, table.index, estimator.get_feature_names_out(), copy=False)


class ByCell(ByLevel):
    """Encoders of text, which learn as they are."""

    handles = {
        ChoiceDummies: {"separator": ANY, "most": ANY},
        TextComponents: dict.fromkeys(["vectorizer", "components", "sample", "random_state"], ANY),
    }

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        report("Reading the text")
        estimator.fit(table)


PATHS = [ByLevel(), ByCell()]
