"""The pandas that reads a column of dates."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from preplab.codegen.formatting import raw
from preplab.codegen.printer import Printer
from preplab.export.spellings import (
    CELLS,
    LENIENT,
    MOST_NAMED_STRAYS,
    STRIP,
    Spellings,
    helpful,
    regex_edit,
    replacing,
)
from preplab.reading.cells import OFFSET, ORDINAL
from preplab.reading.centuries import PANDAS_LATEST, within
from preplab.reading.months import WORD, english_word


def date_conversion(spellings: Spellings, given: Mapping[str, Any], printer: Printer) -> str:
    """`given` are the arguments of the column's own converter."""
    if spellings.cells.dtype.kind == "M":
        return _stored_dates(spellings, given.get("utc", False))
    formats = given["formats"]
    start = CELLS if spellings.is_text else f"{CELLS}.astype(str)"
    plain = spellings.edited(start)
    has_zones = plain.cells.str.contains(r"\d:\d\d.*(?:Z|UTC|[-+]\d\d)").any()
    to_utc = has_zones and given.get("utc", False)

    def parsing(text: str, errors: str = LENIENT) -> str:
        calls = [
            _to_datetime(text, form, to_utc, errors) + _century(form, given.get("latest_year"))
            for form in formats
        ]
        return calls[0] + "".join(f".fillna({call})" for call in calls[1:])

    # Not optional: pandas refuses mixed offsets even when told to coerce.
    unzoned = _without_offsets(plain.cells) if has_zones and not to_utc else ""
    names = _english_names(plain.cells[plain.values.notna()]) if given.get("translate") else {}
    edits = [STRIP, regex_edit(ORDINAL, r"\1")]
    if names:
        weekday = regex_edit(r"^\D+", "")
        edits = [weekday, ".str.normalize('NFC')", _translating(repr(names)), *edits]
    chain = helpful(plain, CELLS + unzoned, edits, parsing).removeprefix(CELLS)
    found = plain.result(parsing(CELLS + chain))
    strays = plain.values.isna() & found.isna()
    is_lenient = len(formats) > 1 or strays.sum() > MOST_NAMED_STRAYS
    wrong = plain.wrong(found) | (strays & (not is_lenient))
    fixes = {
        cell: np.nan if pd.isna(date) else _written(date, formats[0])
        for cell, date in zip(plain.cells[wrong], plain.values[wrong], strict=True)
    }
    if names:
        chain = chain.replace(repr(names), printer.constant("MONTHS", repr(names)))
    return parsing(start + replacing(fixes, printer) + chain, LENIENT if is_lenient else "")


def _stored_dates(spellings: Spellings, utc: bool) -> str:
    zone = ".dt.tz_convert(None)" if utc else ".dt.tz_localize(None)"
    code = f"{CELLS}{zone if spellings.cells.dt.tz else ''}.dt.as_unit('us')"
    lost = spellings.result(code)[spellings.values.isna()].astype("str").tolist()
    return f"{code}.mask(lambda dates: dates.isin(pd.to_datetime({lost!r})))" if lost else code


def _without_offsets(cells: pd.Series) -> str:
    """The simplest edit that does to these cells what PrepLab's pattern does."""
    start = "" if cells.equals(text := cells.str.strip()) else STRIP
    wanted = text.str.replace(OFFSET, r"\1", regex=True)
    for pattern in ("Z$", r"[-+]\d\d:\d\d$", r" ?(Z|UTC|[-+]\d\d:?\d\d)$"):
        if text.str.replace(pattern, "", regex=True).equals(wanted):
            return start + regex_edit(pattern, "")
    return start + regex_edit(OFFSET, r"\1")


def _english_names(cells: pd.Series) -> dict[str, str]:
    shapes = cells.str.normalize("NFC").str.replace(r"\d+", " ", regex=True).unique()
    words = dict.fromkeys(re.findall(WORD, " ".join(shapes)))
    return {word: english_word(word) for word in words if english_word(word) != word}


def _translating(names: str) -> str:
    return f".str.replace({raw(WORD)}, lambda word: {names}.get(word[0], word[0]), regex=True)"


def _century(form: str, latest: int | None) -> str:
    """Moves the years that pandas puts in another century."""
    if "%y" not in form or latest is None or latest == PANDAS_LATEST:
        return ""
    first = PANDAS_LATEST - 99
    back = first - within(first, latest)
    whole = f".sub(pd.DateOffset(years={back}))" if back else ""
    is_late = f"lambda dates: dates.dt.year > {latest}"
    return f"{whole}.mask({is_late}, lambda dates: dates - pd.DateOffset(years=100))"


def _to_datetime(text: str, form: str, to_utc: bool, errors: str) -> str:
    if form == "serial":
        days = f"pd.to_numeric({text}{errors})"
        return f"pd.to_datetime({days}, unit='D', origin='1899-12-30'{errors}).dt.round('s')"
    if to_utc:
        return f"pd.to_datetime({text}, format={form!r}, utc=True{errors}).dt.tz_localize(None)"
    return f"pd.to_datetime({text}, format={form!r}{errors})"


def _written(date: pd.Timestamp, form: str) -> str:
    return date.isoformat() if form in ("ISO8601", "serial") else date.strftime(form)
