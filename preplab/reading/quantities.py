"""Whether a column's numbers come with a unit, and which one the column is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from preplab.reading.cells import CURRENCY, NUMBER_GAPS, to_number, to_text
from preplab.reading.header import is_value
from preplab.reading.judgement import FileConventions, Reading, spaced
from preplab.reading.measures import clock_parts, split_suffix, terms_of, to_measure
from preplab.reading.numbers import currencies_in, decimal_mark, dress_notes, is_whole, read_numbers
from preplab.reading.options import Clock, ColumnOptions, Note
from preplab.reading.percentages import Reach, in_per_cent
from preplab.reading.units import (
    COUNT,
    LENGTH,
    TIME,
    factor,
    family_of,
    size_in,
    without_magnitude,
)
from preplab.runtime.words import join, listing, quote

STARTS_AS_AMOUNT = re.compile(rf"[-+−–(<>≤≥~]? ?{CURRENCY}? ?[-−]?[.,]?\d|PT?\d")
NAMES_A_UNIT = re.compile(rf"\d\s?(?!{CURRENCY}|[eE][-+]?\d)(?:[^\W\d]|[:°\"])")
TIME_NAME = re.compile(r"(?i)time|durat|dauer|durée|zeit|heure|hora|hour|start|end|length|pace")
HAS_FRACTION = r"\d[.,]\d"
MOST_SHAPES = 2000
MINUTES = "min"


@dataclass
class Amounts:
    """Some distinct cells and the rows of each, as numbers and what follows them."""

    text: pd.Series
    rows: pd.Series

    @classmethod
    def of(cls, cells: pd.Series, missing: Sequence[str] = ()) -> "Amounts":
        counts = to_text(cells, [*NUMBER_GAPS, *missing]).value_counts(sort=False)
        return cls(pd.Series(counts.index, dtype="str"), pd.Series(counts.to_numpy()))

    def __post_init__(self) -> None:
        self.written, self.suffixes = split_suffix(self.text)

    @cached_property
    def shapes(self) -> "Amounts":
        """The same with every digit as 1: few cells, whatever the size of the column."""
        shapes = self.text.str.replace(r"\d", "1", regex=True)
        counts = self.rows.groupby(shapes).sum().nlargest(MOST_SHAPES)
        return Amounts(pd.Series(counts.index, dtype="str"), pd.Series(counts.to_numpy()))

    @cached_property
    def numbers(self) -> pd.Series:
        return to_number(self.written)

    @cached_property
    def is_plain(self) -> pd.Series:
        return self.numbers.notna() & (self.suffixes == "")

    @cached_property
    def units(self) -> list[str]:
        """The suffixes, the commonest first."""
        marked = self.numbers.notna() & (self.suffixes != "")
        rows = self.rows[marked].groupby(self.suffixes[marked]).sum()
        return rows.sort_values(ascending=False, kind="stable").index.tolist()

    @cached_property
    def clocks(self) -> pd.DataFrame:
        return clock_parts(self.text)

    @cached_property
    def term_units(self) -> list[str]:
        """The units in cells such as `2h 50m`."""
        others = self.text[self.numbers.isna()].head(MOST_SHAPES).tolist()
        return list(dict.fromkeys(unit for c in others for _, unit in terms_of(c) if unit))

    def rows_in(self, unit: str) -> int:
        """How many rows name this unit, or one that converts to it."""
        return int(self.rows[to_measure(self.text, unit).notna() & ~self.is_plain].sum())


def may_hold_amounts(look: Sequence[str]) -> bool:
    """Whether most of these cells are numbers, plain or in one unit. Not so addresses or hashes."""
    if sum(STARTS_AS_AMOUNT.match(cell) is not None for cell in look) <= len(look) / 2:
        return False
    values = [cell for cell in look if is_value(cell)]
    if len(values) > len(look) / 2:
        return True
    others = Amounts.of(pd.Series([cell for cell in look if cell not in values], dtype="str"))
    unit = _likeliest_unit(others.shapes)
    if unit is None or not _could_be_unit(unit, others.text):
        return False
    return len(values) + others.shapes.rows_in(unit) > len(look) / 3


def read_quantities(
    cells: pd.Series, look: Sequence[str], stated: ColumnOptions, conventions: FileConventions
) -> Reading:
    """Numbers, in a unit if the cells name one."""
    if stated.unit and stated.unit != "%":
        amounts = Amounts.of(cells, stated.missing)
        return read_measures(cells, amounts, stated.unit, stated, conventions)
    shows_units = any(map(NAMES_A_UNIT.search, look))
    if shows_units and (measures := _as_measures(cells, stated, conventions)):
        return measures
    reading = read_numbers(cells, look, stated, conventions)
    hides_units = not shows_units and any(map(NAMES_A_UNIT.search, reading.strays.index.tolist()))
    if hides_units and (measures := _as_measures(cells, stated, conventions)):
        return measures
    if stated.unit or not (reading.bare or cells.dtype == "float64"):
        _settle_per_cent(reading, cells, stated)
    return reading


def _as_measures(
    cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> Reading | None:
    amounts = Amounts.of(cells, stated.missing)
    shapes = amounts.shapes
    unit = _likeliest_unit(shapes)
    if unit is None or unit == "%":
        return None
    # With few plain numbers, a column can be given the type number only for what has a unit.
    is_demanded = stated.type == "number" and shapes.rows[shapes.is_plain].sum() < shapes.rows_in(
        unit
    )
    if is_demanded or _is_measure(str(cells.name), amounts, unit):
        return read_measures(cells, amounts, unit, stated, conventions)
    return None


def _settle_per_cent(reading: Reading, cells: pd.Series, stated: ColumnOptions) -> None:
    reach = Reach.of(cells, reading.values)
    if reach.signed or stated.unit:
        convert, notes = in_per_cent(reach, stated.plain_percent, reading.convert.keywords)
        reading.unit, reading.largest_percentage = "%", reach.signed
        reading.notes += notes
        if convert.func is not reading.convert.func:
            reading.convert, reading.values, reading.bare = convert, convert(cells), False


def _likeliest_unit(shapes: Amounts) -> str | None:
    """The unit that reads the most rows. Of two that read as many, the likelier comes first."""
    candidates = [MINUTES] if len(shapes.clocks) else []
    has_currency = shapes.text.str.contains(CURRENCY).any()
    for suffix in shapes.units[:5]:
        magnitude, rest = without_magnitude(suffix)
        is_kelvin = suffix == "K" and shapes.text.str.endswith(" K").any()
        is_unit_too = (suffix == "m" or is_kelvin) and not has_currency
        candidates += [suffix, rest] if is_unit_too else [rest if magnitude > 1 else suffix]
    candidates += shapes.term_units[:5]
    rows = {unit: shapes.rows_in(unit) for unit in dict.fromkeys(candidates)}
    if not any(rows.values()):
        return None
    unit = max(rows, key=rows.__getitem__)
    spellings = [*shapes.units, *shapes.term_units]
    if family_of(unit) is TIME:
        sizes = {size for spelling in spellings if (size := size_in(TIME, spelling))}
        if (len(sizes) > 1 or shapes.term_units) and sizes & {TIME["h"], TIME["min"]}:
            return MINUTES
    is_in_feet = family_of(unit) is LENGTH and size_in(LENGTH, unit) == LENGTH["ft"]
    return "in" if is_in_feet and shapes.term_units else unit


def _could_be_unit(unit: str, text: pd.Series) -> bool:
    """After whole numbers, an unknown unit must be like `votes`, not `Berlin` or `Main St`."""
    if unit == COUNT or family_of(unit):
        return True
    if text.str.contains(HAS_FRACTION).any():
        return unit.count(" ") < 2
    return " " not in unit and (unit[0].islower() or "/" in unit)


def _is_measure(name: str, amounts: Amounts, unit: str) -> bool:
    """Whether the unit is one, and not the end of a code such as `12A`, `2XL` or `1990s`."""
    shapes = amounts.shapes
    share, is_known = shapes.rows_in(unit) / shapes.rows.sum(), family_of(unit) is not None
    if unit != COUNT and share < (0.1 if is_known else 0.5):
        return False
    if family_of(unit) is TIME and len(shapes.clocks):
        return _are_times(name, amounts.clocks)
    if is_known and any(factor(term, unit) for term in shapes.term_units):
        return True
    own = [suffix for suffix in shapes.units if factor(suffix, unit)]
    marked = amounts.suffixes.isin(own) & amounts.numbers.notna()
    numbers, text = amounts.numbers[marked], amounts.text[marked]
    if not own or text.str.match(r"0\d").any():
        return bool(own) and family_of(unit) is TIME
    has_fractions, varies = text.str.contains(HAS_FRACTION).any(), numbers.nunique() > 10
    is_spaced = text.str.contains(r"\d\s+\D").any()
    if not is_known and unit != COUNT:
        return _could_be_unit(unit, text) and (has_fractions or (is_spaced and varies))
    is_one_letter = all(len(suffix) == 1 and suffix.isalpha() for suffix in own)
    if has_fractions or not is_one_letter or text.str.contains(CURRENCY).any():
        return True
    if unit == COUNT:
        return varies and ("B" not in own or "M" in own)  # Seats have `12B` and `12K`.
    if is_spaced:
        return varies or unit.islower()
    are_decades = own == ["s"] and is_whole(numbers / 10)
    return unit.islower() and not are_decades and (varies or numbers.max() >= 100)


def _are_times(name: str, clocks: pd.DataFrame) -> bool:
    """A score, a ratio or a verse is never written `3:05`, `09:30` or with a third part."""
    padded = clocks["first"].str.match(r"0\d") | clocks["second"].str.startswith("0")
    longer = clocks[["third", "fraction", "half"]] != ""
    if padded.any() or longer.any(axis=None):
        return True
    # So few times may lack a zero by chance.
    are_round = clocks["second"].isin(["15", "30", "45"]).all() and clocks["first"].nunique() > 1
    return len(clocks) < 25 and bool(are_round or TIME_NAME.search(name))


def read_measures(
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
    if family_of(unit) is TIME and (clock := stated.clock or _clock(amounts.clocks, notes)):
        arguments["clock"] = clock
    convert: partial = partial(to_measure, unit=unit, **arguments)
    notes += [*unit_notes(amounts, unit), *dress_notes(look, decimal)]
    reading = Reading(convert(cells), convert, notes, unit=unit)
    reading.currencies = currencies_in(spaced(amounts.text))
    reading.account_for_gaps(cells, stated)
    return reading


def short_clocks(clocks: pd.DataFrame) -> pd.DataFrame:
    """Those such as `3:45`, which may count hours or minutes."""
    return clocks[(clocks[["third", "fraction", "half"]] == "").all(axis=1)]


def _clock(clocks: pd.DataFrame, notes: list[Note]) -> Clock | None:
    short = short_clocks(clocks)
    if short.empty:
        return None
    most = short["first"].astype(float).max()
    hours = clocks["first"][clocks["third"] != ""].astype(float)
    is_time_of_day = 12 < most <= 24 and not (len(hours) and hours.max() < 6)
    # A race's times go from `59:30` to `1:02:10`.
    is_cut_short = (
        hours.max() < most < 60 or (clocks["fraction"][clocks["third"] == ""] != "").any()
    )
    clock: Clock = "m:ss" if is_cut_short and not is_time_of_day else "h:mm"
    if not is_time_of_day:
        notes.append(clock_note(short, clock))
    return clock


def clock_note(short: pd.DataFrame, clock: Clock) -> Note:
    readings = ["hours and minutes", "minutes and seconds"]
    taken, other = readings if clock == "h:mm" else reversed(readings)
    example = quote(f"{short['first'].iloc[0]}:{short['second'].iloc[0]}")
    return Note(f"read {example} as {taken}, not {other}. If wrong, set its clock", doubt=True)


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
