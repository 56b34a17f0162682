"""The pandas that reads a column of numbers with units, durations or times of day."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from preplab.codegen.formatting import raw
from preplab.codegen.printer import Printer
from preplab.export.number_conversions import number_conversion, numbers_in_text
from preplab.export.spellings import (
    CELLS,
    LENIENT,
    MOST_NAMED_STRAYS,
    STRIP,
    Spellings,
    helpful,
    named_if_long,
    regex_edit,
    replacing,
)
from preplab.reading.cells import to_number
from preplab.reading.unit_cells import clock_parts, split_suffix, term_factors, terms_of
from preplab.reading.units import COUNT, TIME, factor, family_of, size_in

Given = Mapping[str, Any]  # The arguments of the column's own converter.
Reader = Callable[[str, str], str]  # From the source of some text, and `errors=`, to its values'.


def unit_conversion(spellings: Spellings, given: Given, printer: Printer) -> str:
    if spellings.cells.dtype.kind == "m":
        return _in_unit(CELLS, given["unit"])
    if spellings.cells.dtype.kind in "fiu":
        return number_conversion(spellings, ".", printer) + _times(given.get("plain", 1))
    start = CELLS if spellings.is_text else f"{CELLS}.astype(str)"
    text = spellings.result(start).str.strip()
    written, suffixes = split_suffix(text)
    numbers = to_number(written, given.get("decimal", ".")).where(spellings.values.notna())
    is_time = family_of(given["unit"]) is TIME and len(clock_parts(text))
    if is_time or numbers.count() < spellings.values.count():
        return _composite(spellings, start, given, printer)
    factors = {
        suffix: (factor(suffix, given["unit"]) or 1) if suffix else given.get("plain", 1)
        for suffix in suffixes[numbers.notna()].unique()
    }
    if not text[numbers.notna()].equals(spellings.result(start)[numbers.notna()]):
        start += STRIP
    return _suffixed(spellings, start, numbers, factors, given, printer)


def _times(by: float) -> str:
    return "" if by == 1 else f" * {_figure(by)}"


def _figure(value: float) -> str:
    return f"{value:.16g}"


def _any_of(suffixes: list[str]) -> str:
    longest_first = sorted(suffixes, key=lambda suffix: (-len(suffix), suffix))
    return "|".join(re.escape(suffix).replace("\\ ", " ") for suffix in longest_first)


def _suffixed(
    spellings: Spellings,
    start: str,
    numbers: pd.Series,
    factors: dict[str, float],
    given: Given,
    printer: Printer,
) -> str:
    """For cells that are each one number, and perhaps a unit."""
    decimal, plain = given.get("decimal", "."), factors.pop("", None)
    text = spellings.result(start)[numbers.notna()]
    space = " ?" if text.str.contains(r"\d \D").any() else ""
    if given["unit"] == COUNT and factors:
        powers = {f"{space}{_any_of([s])}$": f"e{math.log10(by):.0f}" for s, by in factors.items()}
        exponents = f".replace({named_if_long(repr(powers), 'EXPONENTS', printer)}, regex=True)"
        return numbers_in_text(spellings, decimal, printer, start + exponents)
    endings = [end for suffix in factors for end in (f" {suffix}", suffix)]
    if shared := [end for end in endings if text.str.endswith(end).sum() == _count(text, factors)]:
        removal = f".str.removesuffix({shared[0]!r})"
    else:
        removal = regex_edit(f"{space}(?:{_any_of(list(factors))})$", "") if factors else ""
    code = numbers_in_text(Spellings(spellings.cells, numbers), decimal, printer, start + removal)
    if len(every := {*factors.values(), *([plain] if plain else [])}) < 2:
        return code + _times(next(iter(every), 1))
    if len(factors) == 1:
        ((suffix, by),) = factors.items()
        has_suffix = f"{start}.str.contains({suffix!r}, regex=False)"
        return f"{code}.mul(np.where({has_suffix}, {_figure(by)}, {_figure(plain or 1)}))"
    listed = ", ".join(f"{suffix!r}: {_figure(by)}" for suffix, by in factors.items())
    units = f"{start}.str.extract({raw(f'({_any_of(list(factors))})$')})[0]"
    rates = f"{units}.map({named_if_long(f'{{{listed}}}', 'FACTORS', printer)})"
    rates += f".fillna({_figure(plain)})" if plain else ""
    return f"{code}.mul({rates})"


def _count(text: pd.Series, factors: dict[str, float]) -> int:
    return int(text.str.endswith(tuple(factors)).sum())


def _in_unit(durations: str, unit: str) -> str:
    seconds = size_in(TIME, unit) or 1
    return f"{durations}.dt.total_seconds()" + ("" if seconds == 1 else f" / {_figure(seconds)}")


def _composite(spellings: Spellings, start: str, given: Given, printer: Printer) -> str:
    """For `1:05:30`, `2h 50m` and the like: the shortest way among those that read the most."""
    plain = spellings.edited(start)
    ways = []
    for read, edits in _readers(plain, given):
        chain = helpful(plain, CELLS, edits, lambda text: read(text, LENIENT))  # noqa: B023
        found = plain.result(read(chain, LENIENT))
        ways.append((plain.wrong(found).sum(), len(read(chain, "")), read, chain, found))
    *_, read, chain, found = min(ways, key=lambda way: way[:2])
    wrong, strays = plain.wrong(found), plain.values.isna() & found.isna()
    is_lenient = strays.sum() > MOST_NAMED_STRAYS
    skipped = plain.cells[wrong if is_lenient else wrong | strays]
    text = start + replacing(dict.fromkeys(skipped, np.nan), printer) + chain.removeprefix(CELLS)
    code = read(text, LENIENT if is_lenient else "")
    missed = wrong & plain.values.notna()
    if not missed.any():
        return code
    spelled = repr(dict(zip(plain.cells[missed], plain.values[missed].tolist(), strict=True)))
    return f"({code}).fillna({start}.map({named_if_long(spelled, 'SPELLINGS', printer)}))"


def _readers(spellings: Spellings, given: Given) -> Iterator[tuple[Reader, list[str]]]:
    """Ways to read the cells, each with the edits that may have to come first."""
    unit = given["unit"]
    text = spellings.cells[spellings.values.notna()].str.strip()
    if terms := _terms_reader(text, unit):
        yield terms, [STRIP]
    if family_of(unit) is not TIME:
        return

    def durations(text: str, errors: str) -> str:
        return _in_unit(f"pd.to_timedelta({text}{errors})", unit)

    def times_of_day(text: str, errors: str) -> str:
        times = f"pd.to_datetime({text}, format='mixed'{errors})"
        return _in_unit(f"{times}.pipe(lambda times: times - times.dt.normalize())", unit)

    in_minutes = given.get("clock") == "m:ss"
    yield durations, [STRIP, ".radd('0:')" if in_minutes else ".add(':00')"]
    yield (
        durations,
        [
            STRIP,
            regex_edit(r"(?i)(:\d\d) ?(?:h|uhr)$", r"\1"),
            regex_edit(r"(\d),(\d)", r"\1.\2"),
            regex_edit(r"^(-?\d+):(\d\d)$", r"\1min \2s" if in_minutes else r"\1:\2:00"),
            regex_edit(r"^(\d+):(\d\d\.\d+)$", r"0:\1:\2"),
            regex_edit(r"(hr|min|sec)s?\b\.?", r"\1"),
            regex_edit(r"(\dh ?\d+)$", r"\1min"),
            regex_edit(r"^([\d.]+)$", rf"\1 {unit}"),
        ],
    )
    if (clock_parts(text)["half"] != "").any():
        yield times_of_day, [STRIP]


def _terms_reader(text: pd.Series, unit: str) -> Reader | None:
    """A group in one pattern for each unit that the terms have, and the sum of them."""
    spelled: dict[float, set[str]] = {}
    for suffixes in {tuple(suffix for _, suffix in terms_of(cell)) for cell in text.tolist()}:
        for suffix, by in zip(suffixes, term_factors(suffixes, unit) or [], strict=False):
            spelled.setdefault(by, set()).add(suffix)
    if not spelled:
        return None
    factors = sorted(spelled, reverse=True)
    groups = [rf"(?:([\d.]+) ?(?:{_any_of(list(spelled[by]))}))?" for by in factors]
    pattern = raw("^" + "[, ]*".join(groups) + "$")
    listed = ", ".join(map(_figure, factors))
    total = f".astype(float).mul([{listed}]).sum(axis=1, min_count=1)"
    return lambda text, _: f"{text}.str.extract({pattern}){total}"
