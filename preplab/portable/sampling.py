"""Seeded samples."""

import numpy as np
import pandas as pd


def sample_rows(table: pd.DataFrame, rows: int, seed: int | None) -> pd.DataFrame:
    """All the rows of a small table, or a seeded sample of a big one, in their own order."""
    if len(table) <= rows:
        return table
    return table.iloc[np.sort(np.random.default_rng(seed).choice(len(table), rows, replace=False))]
