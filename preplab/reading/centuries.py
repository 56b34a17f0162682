"""The hundred years in which a column's two-digit years fall. Today's date plays no part."""

import re
from collections.abc import Collection

BIRTH_NAME = re.compile(r"(?i)born|birth|dob|geb(?:urt|oor)|naiss|nacim|nasc")
FUTURE_NAME = re.compile(r"(?i)due|expir|matur|until|deadline|renew|forecast|retire")
PANDAS_LATEST = 2068  # Left to itself, pandas reads `68` as 2068 and `69` as 1969.
LATEST_BIRTH, LATEST_EVENT, EARLIEST_USUAL = 2025, 2035, 1950
MARGIN = 10


def within(year: int, latest: int) -> int:
    """The year with these last two digits in the hundred years up to `latest`."""
    return latest - (latest - year) % 100


def latest_year(name: str, short: Collection[int], full: Collection[int]) -> int:
    """The last of the hundred years. `short` were written with two digits, `full` with four.

    The years are put as close together as they can be, and neither far ahead nor long ago.
    """
    is_birth = BIRTH_NAME.search(name)
    horizon = PANDAS_LATEST if FUTURE_NAME.search(name) else LATEST_EVENT
    horizon = LATEST_BIRTH if is_birth else horizon
    known = [year for year in full if 1800 < year < 2200]  # Not 9999, which stands for never.

    def ends(latest: int) -> tuple[int, int]:
        years = [within(year, latest) for year in short]
        return min([*years, *known]), max([*years, *known])

    def strain(span: tuple[int, int]) -> float:
        first, last = span
        return last - first + 3 * max(0, last - horizon) + max(0, EARLIEST_USUAL - first) / 2

    usual = LATEST_BIRTH if is_birth else PANDAS_LATEST
    if not short and not known:
        return usual
    best = min(range(2099, 1899, -1), key=lambda latest: strain(ends(latest))) if short else usual
    first, last = ends(best)
    if last - first > 99:  # No hundred years hold them all, so they hold those that need it.
        years = [within(year, best) for year in short] or [last - 99, last]
        first, last = min(years), max(years)
    # Room is left on both sides for the years of a new file.
    margin = min(MARGIN, (99 - last + first) // 2)
    return min(max(usual, last + margin), first + 99 - margin)
