"""Categories that look like numbers, which `pd.read_csv` reads as numbers unless told not to."""

from collections.abc import Mapping

import pandas as pd


def as_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Levels as text, so that 20, 20.0 and "20" are one level however the file was read."""
    return table.astype("str").replace(r"^(-?\d+)\.0$", r"\1", regex=True)


def zero_padded(table: pd.DataFrame, digits: Mapping[str, int]) -> pd.DataFrame:
    """Give back their leading zeros to codes that were read as numbers."""
    labels = as_labels(table)
    for name in table.select_dtypes("number"):
        labels[name] = labels[name].str.zfill(digits.get(name, 0))
    return labels
