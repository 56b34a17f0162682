"""Ways to hold out test rows that `train_test_split` lacks. Each gives training and test rows."""

import math

import pandas as pd
from sklearn.model_selection import GroupShuffleSplit, train_test_split

Parts = tuple[pd.DataFrame, pd.DataFrame]


def split_by_class(table: pd.DataFrame, column: str, test_size: float, seed: int) -> Parts:
    """Keep the classes in proportion. A class with a single row stays in training."""
    rows = table[table[column].duplicated(keep=False)]
    _, test = train_test_split(rows, test_size=test_size, random_state=seed, stratify=rows[column])
    return table.drop(index=test.index), test.sort_index()


def split_by_group(table: pd.DataFrame, column: str, test_size: float, seed: int) -> Parts:
    """Hold out whole groups. Rows with no group count as one group."""
    groups = pd.factorize(table[column], sort=True)[0]
    splitter = GroupShuffleSplit(n_splits=1, test_size=test_size, random_state=seed)
    train, test = next(splitter.split(table, groups=groups))
    return table.iloc[train], table.iloc[test]


def split_by_time(table: pd.DataFrame, column: str, test_size: float) -> Parts:
    """Hold out the latest rows. Rows of one moment stay together, and those with none train."""
    times = table[column].dropna().sort_values()
    first = times.iloc[-math.ceil(len(times) * test_size)]
    late = (table[column] >= first) & (table[column] > times.iloc[0])
    return table[~late], table[late]
