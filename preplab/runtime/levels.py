"""Counting and coding a column's levels."""

import numpy as np
import pandas as pd


def level_counts(column: pd.Series) -> pd.Series:
    """The rows for each level that occurs, gaps included, the commonest first.

    Equally common levels are in alphabetical order, with the gap last.
    """
    levels = pd.Categorical(column)
    counts = np.roll(
        np.bincount(levels.codes.astype(np.intp) + 1, minlength=len(levels.categories) + 1), -1
    )
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    names = np.append(levels.categories.to_numpy(dtype=object), np.nan)
    return pd.Series(counts[order], pd.Index(names[order], dtype=object), name="count")


def levels_of(column: pd.Series) -> list[str]:
    return sorted(level_counts(column).index.dropna())


def coded(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the sorted levels that occur, with the gap as the last level."""
    codes, levels = pd.factorize(column, sort=True, use_na_sentinel=False)
    return codes, np.asarray(levels, dtype=object)
