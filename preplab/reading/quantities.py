"""Reads a column of numbers that may have a unit or per cent signs, and says how."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd

from preplab.reading.amounts import MINUTES, Amounts, is_unit, likeliest_unit
from preplab.reading.cells import CURRENCY
from preplab.reading.clocks import likeliest_clock
from preplab.reading.judgement import FileConventions, Reading, spaced
from preplab.reading.numbers import currencies_in, decimal_mark, dress_notes, read_numbers
from preplab.reading.options import ColumnOptions, Note
from preplab.reading.percentages import Reach, in_per_cent
from preplab.reading.unit_cells import to_unit
from preplab.reading.units import TIME, factor, family_of
from preplab.runtime.words import join, listing, quote

NAMES_A_UNIT = re.compile(rf"\d\s?(?!{CURRENCY}|[eE][-+]?\d)(?:[^\W\d]|[:°\"])")


def read_quantities(
    cells: pd.Series, look: Sequence[str], stated: ColumnOptions, conventions: FileConventions
) -> Reading:
    """Numbers, in a unit if the cells name one."""
    if stated.unit and stated.unit != "%":
        amounts = Amounts.of(cells, stated.missing)
        return read_in_unit(cells, amounts, stated.unit, stated, conventions)
    shows_units = any(map(NAMES_A_UNIT.search, look))
    if shows_units and (in_unit := _as_amounts(cells, stated, conventions)):
        return in_unit
    reading = read_numbers(cells, look, stated, conventions)
    hides_units = not shows_units and any(map(NAMES_A_UNIT.search, reading.strays.index.tolist()))
    if hides_units and (in_unit := _as_amounts(cells, stated, conventions)):
        return in_unit
    if stated.unit or not (reading.bare or cells.dtype == "float64"):
        _settle_per_cent(reading, cells, stated)
    return reading


def _as_amounts(
    cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> Reading | None:
    if stated.unit:
        return None
    amounts = Amounts.of(cells, stated.missing)
    shapes = amounts.shapes
    unit = likeliest_unit(shapes)
    if unit is None or unit == "%":
        return None
    # Whoever gives the type number to cells such as `220V` has said that `V` is a unit.
    plain_rows = shapes.rows[shapes.is_plain].sum()
    is_demanded = stated.type == "number" and plain_rows < shapes.rows_in(unit)
    if is_demanded or is_unit(str(cells.name), amounts, unit):
        return read_in_unit(cells, amounts, unit, stated, conventions)
    return None


def _settle_per_cent(reading: Reading, cells: pd.Series, stated: ColumnOptions) -> None:
    reach = Reach.of(cells, reading.values)
    if reach.signed or stated.unit:
        convert, notes = in_per_cent(reach, stated.plain_percent, reading.convert.keywords)
        reading.unit, reading.largest_percentage = "%", reach.signed
        reading.notes += notes
        if convert.func is not reading.convert.func:
            reading.convert, reading.values, reading.bare = convert, convert(cells), False


def read_in_unit(
    cells: pd.Series,
    amounts: Amounts,
    unit: str,
    stated: ColumnOptions,
    conventions: FileConventions,
) -> Reading:
    notes: list[Note] = []
    numbers = amounts.written[amounts.numbers.notna()]
    look = spaced(numbers)
    decimal = stated.decimal or decimal_mark(numbers, look, conventions, notes)
    arguments: dict[str, Any] = {"decimal": decimal} if decimal == "," else {}
    arguments |= {"missing": stated.missing} if stated.missing else {}
    if family_of(unit) is TIME:
        clock = stated.clock or likeliest_clock(amounts.clocks, notes)
        arguments |= {"clock": clock} if clock else {}
    convert: partial = partial(to_unit, unit=unit, **arguments)
    notes += [*unit_notes(amounts, unit), *dress_notes(look, decimal)]
    reading = Reading(convert(cells), convert, notes, unit=unit)
    reading.currencies = currencies_in(spaced(amounts.text))
    reading.account_for_gaps(cells, stated)
    return reading


def unit_notes(amounts: Amounts, unit: str) -> list[Note]:
    """What a column in this unit is told about these cells."""
    shapes = amounts.shapes
    factors = {suffix: factor(suffix, unit) for suffix in shapes.units}
    if family_of(unit) is TIME and (len(shapes.clocks) or shapes.term_units):
        shown = "minutes" if unit == MINUTES else quote(unit)
        what = "durations, or times of day since midnight," if len(shapes.clocks) else "durations"
        notes = [Note(f"read {what} in {shown}")]
        times = set(shapes.suffixes[shapes.clocks.index])  # The `pm` of `9 pm` is no unit.
        factors = {s: by for s, by in factors.items() if by is None and s not in times}
    else:
        notes = [Note(f"read numbers in {quote(unit)}")] if unit else []
    if scaled := {suffix: by for suffix, by in factors.items() if by not in (None, 1)}:
        rates = join(f"{quote(suffix)} as {by:,.13g}" for suffix, by in scaled.items())
        is_shortened = family_of(unit) is None
        how = "read short forms" if is_shortened else f"converted other units to {quote(unit)}"
        notes.append(Note(f"{how}, counting {rates}", doubt=not is_shortened))
    if others := [suffix for suffix, by in factors.items() if by is None]:
        into = quote(unit) if unit else "a plain number"
        how = f"mixes units, and {listing(others)} cannot be converted to {into}"
        notes.append(Note(how, doubt=True))
    # Zero is the same in any unit.
    if unit and shapes.is_plain.any() and amounts.numbers[amounts.is_plain].any():
        notes.append(Note(f"took numbers with no unit to be in {quote(unit)}", doubt=True))
    return notes
