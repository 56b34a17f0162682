"""The places of levels that are amounts or bands, such as `Under $25,000` or `1-2 years`."""

import re
from collections.abc import Sequence

from preplab.reading.cells import CURRENCY
from preplab.reading.units import FAMILIES, MAGNITUDES, size_in

BELOW = r"[<≤]=?|under|below|(?:less|fewer|younger) than|up ?to|at most"
ABOVE = r"[>≥]=?|over|above|(?:more|greater|older) than|at least"
DIGITS = r"\d+(?:[.,'’]\d+|\s\d{3}\b)*"
BAND = re.compile(
    rf"(?:(?P<below>{BELOW})|(?P<above>{ABOVE})|between|from|ages?|(?P<bracket>[(\[]))?\s*"
    rf"=? ?{CURRENCY}? ?(?P<low>-?{DIGITS})\s?(?P<unit>(?!to\b|and\b|or\b)[^\W\d]+)?"
    rf"(?:\s*(?:[-–—]|to|and)\s*<?\s*{CURRENCY}? ?(?P<high>{DIGITS})\s?(?P<last>[^\W\d]+)?)?"
    r"(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
OR_LESS = re.compile(r"(?i)\b(?:or|and|&) (?:less|fewer|under|below|younger)")
NOTHING = {"none", "never", "zero"}


def band_places(levels: Sequence[str]) -> list[tuple[float, ...]] | None:
    """Where each level starts, and whether it lies below or above that."""
    found = {level: BAND.match(level) for level in levels if level.casefold() not in NOTHING}
    bands = {level: band for level, band in found.items() if band}
    if len(bands) < max(2, len(found)):
        return None
    marks = _group_marks(list(bands.values()))
    starts = {level: _start(band, marks) for level, band in bands.items()}
    units = {unit for _, unit in starts.values() if unit}
    families = (f for f in [MAGNITUDES, *FAMILIES] if all(size_in(f, unit) for unit in units))
    family = next(families, {})
    if family is not MAGNITUDES and not all(unit for number, unit in starts.values() if number):
        family = {}  # Only a short form says how it compares with a plain number.

    def place(level: str) -> tuple[float, ...]:
        if level not in bands:
            return float("-inf"), 0
        band, (number, unit) = bands[level], starts[level]
        side = -1 if band["below"] or OR_LESS.search(level) else 1 if band["above"] else 0
        return number * (size_in(family, unit) or 1), side

    return list(map(place, levels))


def _group_marks(bands: Sequence[re.Match]) -> str:
    """Which of `,` and `.` group thousands in these levels."""
    numbers = " ; ".join(band[end] for band in bands for end in ("low", "high") if band[end])
    commas = "," if not re.search(r",(?!\d{3}\b)|\b0,", numbers) else ""
    # `1.125` is a fraction, unless the levels have round thousands.
    has_round = re.search(r"\.\d00\b", numbers) and not re.search(r"\.(?!\d{3}\b)|\b0\.", numbers)
    return commas + ("." if has_round and not (commas and "," in numbers) else "")


def _start(band: re.Match, marks: str) -> tuple[float, str]:
    """The first number and its unit, which in `10-20k` or `6-12 months` comes last."""
    text = band["low"]
    if band["bracket"] and "," not in band["rest"]:  # The comma of `[100,200)` parts the ends.
        text = text.partition(",")[0]
    low = _number(text, marks)
    if band["unit"]:
        return low, band["unit"]
    if band["high"]:
        return low, (band["last"] or "") if low <= _number(band["high"], marks) else ""
    after_plus = re.match(r"\s?(?:\+|or more)\s?([^\W\d]+)", band["rest"])
    return low, after_plus[1] if after_plus else ""


def _number(text: str, marks: str) -> float:
    digits = re.sub(rf"[\s'’{marks}]", "", text).replace(",", ".")
    return float(".".join(digits.split(".")[:2]))
