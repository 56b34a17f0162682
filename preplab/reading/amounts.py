"""Whether what follows a column's numbers is a unit, and which one the column is in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from preplab.reading.cells import CURRENCY, NUMBER_GAPS, to_number, to_text
from preplab.reading.clocks import are_times
from preplab.reading.numbers import is_whole
from preplab.reading.rows import is_value
from preplab.reading.unit_cells import clock_parts, split_suffix, terms_of, to_unit
from preplab.reading.units import (
    COUNT,
    LENGTH,
    TIME,
    factor,
    family_of,
    size_in,
    without_magnitude,
)

STARTS_AS_AMOUNT = re.compile(rf"[-+−–(<>≤≥~]? ?{CURRENCY}? ?[-−]?[.,]?\d|PT?\d")
HAS_FRACTION = r"\d[.,]\d"
MOST_SHAPES = 2000
MINUTES = "min"


@dataclass
class Amounts:
    """Some distinct cells and the rows of each, as numbers and what follows them."""

    text: pd.Series
    rows: pd.Series

    @classmethod
    def of(cls, cells: pd.Series, missing: Sequence[str] = ()) -> Amounts:
        counts = to_text(cells, [*NUMBER_GAPS, *missing]).value_counts(sort=False)
        return cls(pd.Series(counts.index, dtype="str"), pd.Series(counts.to_numpy()))

    def __post_init__(self) -> None:
        self.written, self.suffixes = split_suffix(self.text)

    @cached_property
    def shapes(self) -> Amounts:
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
        return int(self.rows[to_unit(self.text, unit).notna() & ~self.is_plain].sum())


def may_hold_amounts(look: Sequence[str]) -> bool:
    """Whether most of these cells are numbers, plain or in one unit. Not so addresses or hashes."""
    if sum(STARTS_AS_AMOUNT.match(cell) is not None for cell in look) <= len(look) / 2:
        return False
    values = [cell for cell in look if is_value(cell)]
    if len(values) > len(look) / 2:
        return True
    others = Amounts.of(pd.Series([cell for cell in look if cell not in values], dtype="str"))
    unit = likeliest_unit(others.shapes)
    if unit is None or not _could_be_unit(unit, others.text):
        return False
    return len(values) + others.shapes.rows_in(unit) > len(look) / 3


def likeliest_unit(shapes: Amounts) -> str | None:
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


def is_unit(name: str, amounts: Amounts, unit: str) -> bool:
    """Whether the unit is one, and not the end of a code such as `12A`, `2XL` or `1990s`."""
    shapes = amounts.shapes
    share, is_known = shapes.rows_in(unit) / shapes.rows.sum(), family_of(unit) is not None
    if unit != COUNT and share < (0.1 if is_known else 0.5):
        return False
    if family_of(unit) is TIME and len(shapes.clocks):
        return are_times(name, amounts.clocks)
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
        if "k" in own:  # Codes end in capitals, so plain numbers beside `12k` count too.
            return amounts.numbers.nunique() > 10
        return varies and ("B" not in own or "M" in own)  # Seats have `12B` and `12K`.
    if is_spaced:
        return varies or unit.islower()
    are_decades = own == ["s"] and is_whole(numbers / 10)
    return unit.islower() and not are_decades and (varies or numbers.max() >= 100)
