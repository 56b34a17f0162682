"""Ways to hold out test rows. Each returns a mask of the rows that are held out."""

import math

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split


def hold_out_at_random(table: pd.DataFrame, test_size: float, seed: int) -> np.ndarray:
    rows = np.arange(len(table))
    return np.isin(rows, train_test_split(rows, test_size=test_size, random_state=seed)[1])


def hold_out_by_class(table: pd.DataFrame, column: str, test_size: float, seed: int) -> np.ndarray:
    """Keep the classes in proportion. A class with a single row stays in training."""
    classes = pd.factorize(table[column], sort=True)[0]
    rows = np.flatnonzero(np.bincount(classes)[classes] > 1)
    _, test = train_test_split(rows, test_size=test_size, random_state=seed, stratify=classes[rows])
    return np.isin(np.arange(len(table)), test)


def hold_out_groups(table: pd.DataFrame, column: str, test_size: float, seed: int) -> np.ndarray:
    """Hold out whole groups. Rows with no group count as one group."""
    groups = pd.factorize(table[column], sort=True)[0]
    splitter = GroupShuffleSplit(n_splits=1, test_size=test_size, random_state=seed)
    return np.isin(np.arange(len(table)), next(splitter.split(groups, groups=groups))[1])


def hold_out_latest(table: pd.DataFrame, column: str, test_size: float) -> np.ndarray:
    """Hold out the latest rows. Rows of one moment stay together; those with none train."""
    times = table[column].dropna().sort_values()
    first = times.iloc[-math.ceil(len(times) * test_size)]
    return ((table[column] >= first) & (table[column] > times.iloc[0])).to_numpy()
