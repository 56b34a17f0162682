"""The converter for numbers with units, durations and times of day."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.cells import CURRENCY, to_number, to_text
from preplab.reading.options import Clock
from preplab.reading.units import LENGTH, NEXT_SMALLER, TIME, factor, family_of, ratio, size_in

# These two are for Arrow, which has `\pL` for a letter.
WITH_SUFFIX = (
    rf"^(?P<number>[-+−–]? ?{CURRENCY}? ?[-−]?[.,]?\d(?:[\d.,'’\pZ]*\d)?(?:[eE][-+]?\d+)?)\pZ*"
    r"""(?P<suffix>[\pL°‰/"'’′″](?:[\pL°/.·²³ $€£]|/100|(?:m|ft|/s)[23])*|(?:m|ft)[23])$"""
)
CLOCK = (
    r"(?i)^(?:(?P<days>-?\d+) days?,? \+?)?(?P<sign>-?)(?P<first>\d+):(?P<second>[0-5]\d)"
    r"(?::(?P<third>[0-5]\d))?(?:[.,](?P<fraction>\d+))?\pZ?(?:(?P<half>[ap])\.?m\.?|h|uhr)?$"
)
HOUR_ALONE = r"(?i)^(\d\d?)( ?[ap]\.?m\.?)$"
TERM = re.compile(r"""(\d+(?:\.\d+)?)\s*([^\W\d]+\.?|["'’′″]|$)(?:,|\s|and\b)*""")
ISO_DURATION = re.compile(r"P(?:(\d+D)|(?=T))(?:T([\d.HMS]+))?")


def _groups(text: pd.Series, pattern: str) -> pd.DataFrame:
    """Like `str.extract`, many times as fast. A group that took no part is empty."""
    found = pa.chunked_array(pc.extract_regex(pa.array(text, pa.large_string()), pattern))
    names = [field.name for field in found.type]
    return pa.table(found.flatten(), names).to_pandas().set_axis(text.index)


def split_suffix(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each cell's number and the unit after it. A cell with no unit comes back whole."""
    parts = _groups(text, WITH_SUFFIX)
    has_unit = parts["suffix"].notna() & ~parts["suffix"].str.fullmatch(CURRENCY)
    suffixes = parts["suffix"].where(has_unit, "").mask(text.str.contains("%", regex=False), "%")
    return parts["number"].where(has_unit, text), suffixes


def clock_parts(text: pd.Series) -> pd.DataFrame:
    """The pieces of the cells that are written like `1:05:30`, `22:20` or `9 pm`."""
    timed = text.str.replace(HOUR_ALONE, r"\1:00\2", regex=True)
    return _groups(timed, CLOCK).dropna()


def _clock_seconds(text: pd.Series, clock: Clock) -> pd.Series:
    parts = clock_parts(text)
    days, first, second, third = (
        parts[name].replace("", "0").astype(float) for name in ("days", "first", "second", "third")
    )
    half = parts["half"].str.lower()
    hours = first.mask(half != "", first.where(first <= 12) % 12 + 12 * (half == "p"))
    is_short = (parts["third"] == "") & (half == "")
    in_minutes = is_short & ((parts["fraction"] != "") | (clock == "m:ss"))
    seconds = (hours * 3600 + second * 60 + third).mask(in_minutes, first * 60 + second)
    seconds += ("0." + parts["fraction"]).astype(float)
    return days * TIME["d"] + seconds.mask(parts["sign"] == "-", -seconds)


def terms_of(cell: str) -> list[tuple[str, str]]:
    """The numbers and units of `2h 50m`, `5'11"` or `PT2H50M`. Any other cell has none."""
    if iso := ISO_DURATION.fullmatch(cell):
        cell = "".join(iso.groups(""))
    found = list(TERM.finditer(cell))
    is_whole_cell = sum(len(term[0]) for term in found) == len(cell)
    return [(term[1], term[2]) for term in found] if is_whole_cell else []


def term_factors(suffixes: Sequence[str], unit: str) -> list[float] | None:
    """The factor of each term, if they fall from one to the next as in `2h 50m`."""
    family = family_of(unit) or {}
    sizes = [size_in(family, suffix) or 0 for suffix in suffixes]
    if len(sizes) > 1 and not suffixes[-1] and family in (TIME, LENGTH):
        sizes[-1] = NEXT_SMALLER.get(sizes[-2], 0)
    if not sizes or not all(sizes) or sizes != sorted(set(sizes), reverse=True):
        return None
    return [ratio(size, size_in(family, unit) or 1) for size in sizes]


def _sums(text: pd.Series, unit: str) -> pd.Series:
    known: dict[tuple[str, ...], list[float] | None] = {}

    def total(cell: str) -> float:
        terms = terms_of(cell)
        suffixes = tuple(suffix for _, suffix in terms)
        if suffixes not in known:
            known[suffixes] = term_factors(suffixes, unit)
        if not (factors := known[suffixes]):
            return np.nan
        return sum(float(number) * by for (number, _), by in zip(terms, factors, strict=True))

    return pd.Series([total(cell) for cell in text.tolist()], text.index, dtype=float)


def _scaled(numbers: pd.Series, factors: pd.Series | float) -> pd.Series:
    """Without the noise of binary fractions, which would make `4.1M` 4,099,999.9999999995."""
    product = numbers * factors
    with np.errstate(all="ignore"):
        power = 10.0 ** (14 - np.floor(np.log10(product.abs()))).clip(0, 22)
    return ((product * power).round() / power).where(product != numbers, numbers)


def to_unit(
    column: pd.Series,
    unit: str,
    decimal: str = ".",
    missing: Sequence[str] = (),
    plain: float = 1,
    clock: Clock = "h:mm",
) -> pd.Series:
    """Read amounts in one unit. One in a unit that does not convert to it becomes a gap.

    `plain` is the factor for numbers with no unit, and `clock` says what `3:45` counts.
    """
    if column.dtype == "float64":
        return _scaled(to_number(column, missing=missing), plain)
    codes, distinct = pd.factorize(column)
    text = to_text(pd.Series(distinct), missing)
    written, suffixes = split_suffix(text)
    factors = {suffix: factor(suffix, unit) if suffix else plain for suffix in suffixes.unique()}
    numbers = to_number(written, decimal)
    values = _scaled(numbers, suffixes.map(factors).astype(float))
    if family_of(unit) is TIME:
        seconds = _clock_seconds(text[values.isna()].dropna(), clock)
        values = values.fillna(seconds / size_in(TIME, unit))
    values = values.fillna(_sums(text[numbers.isna() & values.isna()].dropna(), unit))
    if missing:
        marks = pd.Series(missing, dtype="str")
        codes_for_gaps = to_number(marks).dropna()
        values = values.mask(numbers.fillna(values).isin(codes_for_gaps))
    return pd.Series(values.array.take(codes, allow_fill=True), column.index, dtype=float)
