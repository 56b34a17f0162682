"""The least pandas that turns a column's cells into the values that PrepLab read.

PrepLab's own converters take any spelling. The script gets only the edits that this file needs.
They are tried on its distinct cells, and any cell that they get wrong is spelled out.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from preplab.codegen.printer import Printer
from preplab.reading.cells import CURRENCY
from preplab.reading.columns import Column

CELLS = "cells"  # Stands for the column in a conversion.
MOST_NAMED_STRAYS = 8
STRIP = ".str.strip()"
AS_FLOAT = ".astype(float)"
DECIMAL_COMMA = ".str.replace(',', '.')"


@dataclass(frozen=True)
class Spellings:
    """A column's distinct cells, and the value of each."""

    cells: pd.Series
    values: pd.Series

    @classmethod
    def of(cls, cells: pd.Series, values: pd.Series) -> "Spellings":
        cells = cells.astype("str") if isinstance(cells.dtype, pd.ArrowDtype) else cells
        if cells.dtype == "object" or isinstance(cells.dtype, pd.CategoricalDtype):
            cells = cells.astype("str")
        first = (~cells.duplicated() & cells.notna()).to_numpy()
        values = values[first].astype("str") if values.dtype == "category" else values[first]
        return cls(cells[first].reset_index(drop=True), values.reset_index(drop=True))

    @property
    def is_text(self) -> bool:
        return self.cells.dtype == "str"

    def without(self, gaps: list[str]) -> "Spellings":
        kept = ~self.cells.isin(gaps) if self.is_text else slice(None)
        return Spellings(self.cells[kept], self.values[kept])

    def result(self, code: str) -> pd.Series:
        return eval(code, {"pd": pd, "np": np, CELLS: self.cells})

    def wrong(self, found: pd.Series) -> pd.Series:
        return ~((found == self.values) | (found.isna() & self.values.isna()))


def conversion(spellings: Spellings, column: Column, printer: Printer) -> str:
    """An expression in CELLS."""
    if column.type == "number":
        return _numbers(spellings, column, printer)
    if column.type == "date":
        return _dates(spellings, column, printer)
    return _words(spellings, printer)


def _helpful(
    spellings: Spellings, start: str, edits: list[str], finish: Callable[[str], str] = str
) -> str:
    """`start` with those of the edits without which more cells would come out wrong."""

    def faults(chosen: list[str]) -> int:
        code = finish("".join([start, *chosen]))
        return int(spellings.wrong(spellings.result(code)).sum())

    if not faults([]):
        return start
    fewest = faults(edits)
    for edit in edits:
        if (found := faults(others := [other for other in edits if other != edit])) <= fewest:
            edits, fewest = others, found
    return "".join([start, *edits])


def _replacing(fixes: dict[Any, Any], printer: Printer) -> str:
    if not fixes:
        return ""
    if all(pd.isna(value) for value in fixes.values()):
        return f".replace({printer.columns(list(fixes), 'STRAYS')}, np.nan)"
    items = (f"{cell!r}: {'np.nan' if pd.isna(to) else repr(to)}" for cell, to in fixes.items())
    code = f"{{{', '.join(items)}}}"
    return f".replace({code if len(code) < 50 else printer.constant('SPELLINGS', code)})"


def _regex(pattern: str, replacement: str) -> str:
    return f".str.replace({_raw(pattern)}, {_raw(replacement)}, regex=True)"


def _raw(text: str) -> str:
    is_plain = text.isprintable() and '"' not in text and not text.endswith("\\")
    return f'r"{text}"' if is_plain and "\\" in text else repr(text)


def _words(spellings: Spellings, printer: Printer) -> str:
    start = CELLS if spellings.is_text else f"{CELLS}.astype(str)"
    code = _helpful(spellings, start, [STRIP, _regex(r"^(-?\d+)[.,]00?$", r"\1")])
    found = spellings.result(code)
    wrong = spellings.wrong(found)
    return code + _replacing(dict(zip(found[wrong], spellings.values[wrong], strict=True)), printer)


def _numbers(spellings: Spellings, column: Column, printer: Printer) -> str:
    if spellings.is_text:
        return _numbers_in_text(spellings, column, printer)
    code = CELLS + AS_FLOAT
    return code + _as_gaps(spellings.result(code)[spellings.values.isna()], spellings)


def _as_gaps(lost: pd.Series, spellings: Spellings) -> str:
    """For numbers that stand for a gap."""
    codes = sorted(set(lost.dropna()) - set(spellings.values))
    listed = ", ".join(repr(code).replace("inf", "np.inf").removesuffix(".0") for code in codes)
    return f".replace([{listed}], np.nan)" if codes else ""


def _numbers_in_text(spellings: Spellings, column: Column, printer: Printer) -> str:
    decimal = column.convert.keywords.get("decimal", ".")
    known = Spellings(spellings.cells[spellings.values.notna()], spellings.values.dropna())
    text = "\n".join(known.cells.str.replace(r"\d+", "", regex=True).unique())
    words = sorted({sign for sign in re.findall(CURRENCY, text) if len(sign) > 1}, reverse=True)
    rest = re.sub("|".join(map(re.escape, words)), "", text)
    marks = sorted(set(rest) - set(f"\n{decimal}eE+-−–("))
    junk = [*map(re.escape, words), *([f"[{''.join(map(_in_class, marks))}]"] if marks else [])]
    edits = [
        *([f".str.replace({(words + marks)[0]!r}, '')"] if len(words + marks) == 1 else []),
        *([_regex("|".join(junk), "")] if len(words + marks) > 1 else []),
        *(f".str.replace({sign!r}, '-')" for sign in "(−–" if sign in text),
        _regex(r"(.*\d)-$", r"-\1"),
        *([DECIMAL_COMMA] if decimal == "," else []),
    ]
    chain = _helpful(known, CELLS, edits, _lenient).removeprefix(CELLS)
    found = spellings.result(_lenient(CELLS + chain))
    gaps = _as_gaps(found[spellings.values.isna()], spellings)
    coded = spellings.values.isna() & found.notna() & ~found.isin(spellings.values)
    strays = spellings.values.isna() & found.isna()
    is_lenient = strays.sum() > MOST_NAMED_STRAYS
    close = np.isclose(found, spellings.values, rtol=1e-14, atol=0)
    wrong = ~(close | coded | (strays & is_lenient))
    fixes = {
        cell: np.nan if np.isnan(value) else np.format_float_positional(value).replace(".", decimal)
        for cell, value in zip(spellings.cells[wrong], spellings.values[wrong], strict=True)
    }
    code = CELLS + _replacing(fixes, printer) + chain
    return (_lenient(code) if is_lenient else code + AS_FLOAT) + gaps


def _lenient(text: str) -> str:
    return f"pd.to_numeric({text}, errors='coerce'){AS_FLOAT}"


def _in_class(mark: str) -> str:
    return f"\\{mark}" if mark in "\\]^[" else mark


def _dates(spellings: Spellings, column: Column, printer: Printer) -> str:
    if spellings.cells.dtype.kind == "M":
        zone = ".dt.tz_convert(None)" if spellings.cells.dt.tz else ""
        code = f"{CELLS}{zone}.dt.as_unit('us')"
        lost = spellings.result(code)[spellings.values.isna()].astype("str").tolist()
        return f"{code}.mask(lambda dates: dates.isin(pd.to_datetime({lost!r})))" if lost else code
    formats = column.convert.keywords["formats"]
    start = CELLS if spellings.is_text else f"{CELLS}.astype(str)"
    has_zones = spellings.result(start).str.contains(r"\d:\d\d.*(?:Z|UTC|[-+]\d\d)").any()

    def parsing(text: str, errors: str = "") -> str:
        calls = [_to_datetime(text, form, has_zones, errors) for form in formats]
        return calls[0] + "".join(f".fillna({call})" for call in calls[1:])

    lenient = ", errors='coerce'"
    edits = [STRIP, _regex(r"(\d)(?:st|nd|rd|th)\b", r"\1")]
    plain = Spellings(spellings.result(start), spellings.values)
    chain = _helpful(plain, CELLS, edits, lambda text: parsing(text, lenient)).removeprefix(CELLS)
    found = plain.result(parsing(CELLS + chain, lenient))
    strays = plain.values.isna() & found.isna()
    is_lenient = len(formats) > 1 or strays.sum() > MOST_NAMED_STRAYS
    wrong = plain.wrong(found) | (strays & (not is_lenient))
    fixes = {
        cell: np.nan if pd.isna(date) else _written(date, formats[0])
        for cell, date in zip(plain.cells[wrong], plain.values[wrong], strict=True)
    }
    return parsing(start + _replacing(fixes, printer) + chain, lenient if is_lenient else "")


def _to_datetime(text: str, form: str, has_zones: bool, errors: str) -> str:
    if form == "serial":
        days = f"pd.to_numeric({text}{errors})"
        return f"pd.to_datetime({days}, unit='D', origin='1899-12-30'{errors}).dt.round('s')"
    if has_zones:
        return f"pd.to_datetime({text}, format={form!r}, utc=True{errors}).dt.tz_localize(None)"
    return f"pd.to_datetime({text}, format={form!r}{errors})"


def _written(date: pd.Timestamp, form: str) -> str:
    return date.isoformat() if form in ("ISO8601", "serial") else date.strftime(form)
