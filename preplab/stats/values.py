"""A column's values as people read them."""

import numpy as np
import pandas as pd

GAP, OTHERS = "(gap)", "(others)"
DAY = 86_400_000  # In milliseconds, as `numbers_of` counts time.


def rounded(value: float, digits: int = 4) -> float:
    """To a few significant digits, but never into the whole part."""
    return float(np.round(value) if abs(value) >= 10**digits else f"{value:.{digits}g}")


def number_text(value: float, digits: int = 5) -> str:
    """Four digits take no comma, since they may be a year."""
    return (
        f"{rounded(value, digits):,.15g}" if 10_000 <= abs(value) < 1e15 else f"{value:z.{digits}g}"
    )


def moment(milliseconds: float) -> pd.Timestamp:
    """The way back from `numbers_of`."""
    return pd.Timestamp(np.datetime64(round(milliseconds), "ms"))


def are_days_apart(moments: np.ndarray) -> bool:
    """Whether sorted moments lie so far apart that their times would add only length."""
    return len(moments) > 1 and bool(np.diff(moments).min() > 2 * DAY)


def value_text(value: float, dated: bool, digits: int = 5) -> str:
    """One of `numbers_of` a column. Midnight is left out of a date."""
    if not dated:
        return number_text(value, digits)
    return moment(value).isoformat(" ", "seconds").removesuffix(" 00:00:00")
