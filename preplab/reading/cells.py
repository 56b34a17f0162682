"""Converters from a column of text to a typed column."""

import contextlib
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.months import in_english

# fmt: off
GAPS = [
    "", "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NAN", "NULL", "null", "Null",
    "<NA>", "NaT", "\\N", "?", "-", "--", "---", "–", "—", "#N/A", "#n/a", "#NA", "#NV", "#DIV/0!",
    "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!",
]
NUMBER_GAPS = [
    *GAPS, "None", "none", "NONE", "na", "missing", "Missing", "MISSING", ".", "..", "...",
    "inf", "-inf", "+inf", "Inf", "-Inf", "INF", "-INF", "Infinity", "-Infinity", "infinity",
    "-infinity", "∞", "-∞",
]
# fmt: on
CURRENCY = (
    r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|SEK|NOK|DKK|PLN|(?:kr|Rs)\.?|zł|Kč)"
)
ORDINAL = r"(\d)(?:st|nd|rd|th)\b"
OFFSET = r"(\d:\d\d[\d:.]*(?: ?[AaPp][Mm])?) ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)$"


def to_text(
    column: pd.Series, missing: Sequence[str] = (), not_missing: Sequence[str] = ()
) -> pd.Series:
    """Trim the spaces, and turn gap markers into gaps."""
    text = column.astype("str").str.strip()
    markers = pa.array({*GAPS, *missing} - {*not_missing}, pa.large_string())
    return text.mask(np.asarray(pc.is_in(pa.array(text), markers)))


def to_level(
    column: pd.Series,
    missing: Sequence[str] = (),
    not_missing: Sequence[str] = (),
    merge: Mapping[str, str] | None = None,
) -> pd.Series:
    """Read categories. `1.0` is the level `1`, and `TRUE` is `True`, as other programs vary.

    So do they in writing `é` as one character or two.
    """
    codes, distinct = pd.factorize(column)
    levels = to_text(pd.Series(distinct), missing, not_missing)
    if not pc.all(pc.string_is_ascii(pa.array(levels)), min_count=0).as_py():
        levels = levels.str.normalize("NFC")
    levels = levels.str.replace(r"^(-?\d+)[.,]00?$", r"\1", regex=True)
    if (is_truth := levels.str.fullmatch("(?i)true|false")).any():
        levels = levels.mask(is_truth, levels.str.capitalize())
    if missing:
        levels = levels.mask(levels.isin(list(map(composed, missing))))
    if merge:
        levels = levels.replace({composed(old): composed(new) for old, new in merge.items()})
    return pd.Series(pd.Categorical(levels).take(codes, allow_fill=True), column.index)


def composed(level: str) -> str:
    return unicodedata.normalize("NFC", level)


def parse_numbers(text: pd.Series, decimal: str) -> pd.Series:
    """Read numbers that have this decimal mark, in whatever dress. Anything else is a gap."""

    def cast(digits: pd.Series) -> pd.Series:
        numbers = pa.array(digits.str.replace(",", ".") if decimal == "," else digits)
        return pd.Series(numbers.cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)

    group = "," if decimal == "." else "."
    if not text.str.contains(group, regex=False).any():
        with contextlib.suppress(pa.ArrowInvalid):
            return cast(text)
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    text = text.str.replace("['’]", " ", regex=True)
    text = text.str.replace(
        f"^([-+(]?) *{CURRENCY} *| *(?:{CURRENCY}|%)(\\)?)$", r"\1\2", regex=True
    )
    text = text.str.replace(r"^\( *(.*?) *\)$|^(.*\d)-$|^- +(.*)$", r"-\1\2\3", regex=True)
    lakhs = r"(?:,\d\d)*" if decimal == "." else ""
    whole = rf"\d+|[1-9]\d{{0,2}}(?:(?: \d{{3}})+|{lakhs}(?:[{group}]\d{{3}})+)"
    form = rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    valid = text.where(text.str.fullmatch(form))
    return cast(valid.str.replace(group, "").str.replace(" ", ""))


def to_number(column: pd.Series, decimal: str = ".", missing: Sequence[str] = ()) -> pd.Series:
    """Read numbers such as `$1,250.50`, `(15.75)` or `42.1%`. Words and infinity become gaps."""
    numbers = column
    if column.dtype != "float64":
        text = to_text(column)
        numbers = parse_numbers(text, decimal)
        if (left := numbers.isna() & text.notna()).any():
            # `2,5` can only mean one thing, even among numbers with points.
            numbers = numbers.fillna(parse_numbers(text[left], "," if decimal == "." else "."))
    gaps = np.isinf(numbers)
    if missing:
        gaps |= numbers.isin(to_number(pd.Series(missing, dtype="str")).dropna())
    return numbers.mask(gaps) if gaps.any() else numbers


def date_text(text: pd.Series, translate: bool = False, utc: bool = False) -> pd.Series:
    """Dates as their formats read them."""
    if not utc:
        text = text.str.replace(OFFSET, r"\1", regex=True)
    if translate:
        text = text.map(in_english, na_action="ignore").astype("str")
    text = text.str.replace(ORDINAL, r"\1", regex=True)
    # With nanoseconds in any cell, pandas could read no year beyond 2262.
    text = text.str.replace(r"(:\d\d\.\d{6})\d+", r"\1", regex=True)
    return text.where(text.str.contains(r"\d"))  # pandas would read "now" and "today" as dates.


def to_date(
    column: pd.Series,
    formats: Sequence[str],
    missing: Sequence[str] = (),
    translate: bool = False,
    utc: bool = False,
    latest_year: int | None = None,
) -> pd.Series:
    """Read each date with the first format that fits it.

    A time keeps its clock and loses its offset, unless `utc`. Two-digit years fall in the hundred
    years up to `latest_year`. With `translate`, months may be named in other languages.
    """
    codes, distinct = pd.factorize(column)
    text = date_text(to_text(pd.Series(distinct), missing), translate, utc)
    dates = pd.Series(pd.NaT, text.index, dtype="datetime64[us]")
    for form in formats:
        left = text[dates.isna()]
        if form == "serial":  # A spreadsheet's count of days.
            days = pd.to_numeric(left, errors="coerce").where(lambda days: days.between(1, 99_999))
            found = pd.to_datetime(days, unit="D", origin="1899-12-30", utc=True).dt.round("s")
        else:
            found = pd.to_datetime(left, format=form, errors="coerce", utc=True)
        found = found.dt.tz_localize(None).dt.as_unit("us")
        if latest_year and "%y" in form:
            found = _into_century(found, latest_year)
        dates = dates.fillna(found)
    return pd.Series(dates.array.take(codes, allow_fill=True), column.index)


def _into_century(dates: pd.Series, latest_year: int) -> pd.Series:
    shifts = (latest_year - dates.dt.year) // 100 * 100
    for years in set(shifts.dropna().unique()) - {0}:
        dates = dates.mask(shifts == years, dates + pd.DateOffset(years=int(years)))
    return dates
