"""The units that people write after numbers, and how they convert."""

import math
import re
from functools import lru_cache

from preplab.reading.cells import CURRENCY

Sizes = dict[str, float]


def _spelled(sizes: Sizes) -> Sizes:
    return {word: size for words, size in sizes.items() for word in words.split()}


COUNT = ""  # The unit of amounts that have none, but may be shortened to `10k`.
FRACTION = "fraction"  # The unit in which 31% is 0.31.
DAY = 86_400
# fmt: off
MAGNITUDES = _spelled({
    "k K thousand tsd": 1e3, "lakh lac": 1e5, "M m mn mio mln million": 1e6, "cr crore": 1e7,
    "B bn mrd billion": 1e9, "tn trillion": 1e12,
})
LENGTH = _spelled({
    "mm millimetre millimeter": 1e-3, "cm centimetre centimeter": 1e-2, "m metre meter": 1,
    "km kilometre kilometer": 1e3, 'in inch inches " ″': 0.0254, "ft foot feet ' ′ ’": 0.3048,
    "yd yard": 0.9144, "mi mile": 1609.344,
})
TIME = _spelled({
    "ms msec millisecond": 1e-3, "s sec second sek": 1, "min m minute minuten": 60,
    "h hr hour std": 3600, "d day": DAY, "wk week": 7 * DAY, "mo month": 30.4375 * DAY,
    "yr year": 365.25 * DAY,
})
UNCONVERTED = [
    "°", "°C", "°F", "bhp", "hp", "PS", "Nm", "rpm", "mpg", "kmpl", "mAh", "kcal", "dB", "bpm",
    "mmHg", "ppm",
]
# A spelling in two families, such as `m`, belongs to the first when it is the column's unit.
FAMILIES: list[Sizes] = [
    LENGTH,
    TIME,
    _spelled({
        "µg μg ug mcg": 1e-6, "mg milligram": 1e-3, "g gm gr gram": 1, "kg kilo kilogram": 1e3,
        "t tonne": 1e6, "oz ounce": 28.349523125, "lb pound": 453.59237,
    }),
    _spelled({"ml cc cm3 cm³ ccm": 1, "cl": 10, "dl": 100, "l ltr litre liter": 1e3, "m3 m³": 1e6}),
    _spelled({
        "m2 m² sqm qm sqmeter sqmetre": 1, "sqft ft2 ft² sqfeet": 0.09290304, "sqyard": 0.83612736,
        "acre": 4046.8564224, "ha hectare": 1e4, "km2 km² sqkm": 1e6,
    }),
    _spelled({"km/h kmh kph kmph": 1, "mph": 1.609344, "m/s": 3.6, "kn knot": 1.852}),
    _spelled({"byte": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}),
    _spelled({"B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}),
    _spelled({"mW": 1e-3, "W watt": 1, "kW": 1e3, "MW": 1e6, "GW": 1e9}),
    _spelled({"Wh": 1, "kWh": 1e3, "MWh": 1e6, "GWh": 1e9}),
    _spelled({"Hz": 1, "kHz": 1e3, "MHz": 1e6, "GHz": 1e9}),
    _spelled({"Pa": 1, "hPa mbar": 100, "kPa": 1e3, "bar": 1e5, "MPa": 1e6, "psi": 6894.757293}),
    {"%": 1, "percent": 1, "pct": 1, "‰": 0.1, FRACTION: 100},
    *({unit: 1.0} for unit in UNCONVERTED),
    MAGNITUDES,
]
# fmt: on
# What the second number counts in `2h50` and `5'11`.
NEXT_SMALLER = {TIME["h"]: TIME["min"], TIME["min"]: TIME["s"], LENGTH["ft"]: LENGTH["in"]}


def _key(unit: str) -> str:
    """Without dots, spaces, letter case or a plural."""
    word = re.sub(r"[.\s]", "", unit).casefold()
    return word.removesuffix("s") if len(word) > 2 and word[-2].isalpha() else word


def size_in(family: Sizes, unit: str) -> float | None:
    """Letter case counts only where it tells two units apart, as in `mW` and `MW`."""
    if unit in family:
        return family[unit]
    sizes = {size for word, size in family.items() if _key(word) == _key(unit)}
    return sizes.pop() if len(sizes) == 1 else None


@lru_cache(2**12)
def family_of(unit: str) -> Sizes | None:
    exact = (family for family in FAMILIES if unit in family)
    loose = (family for family in FAMILIES if size_in(family, unit))
    return next(exact, None) or next(loose, None)


def ratio(size: float, other: float) -> float:
    """Without the noise of binary fractions: a foot is 12 inches, not 12.000000000000002."""
    short = float(f"{size / other:.12g}")
    return short if math.isclose(short, size / other, rel_tol=1e-15) else size / other


def without_magnitude(suffix: str) -> tuple[float, str]:
    """`k views` is a thousand `views`, and `M €` a million of no unit."""
    first, _, rest = re.sub(f" ?{CURRENCY}$", "", suffix).partition(" ")
    size = size_in(MAGNITUDES, first)
    return (size, rest) if size else (1, suffix)


@lru_cache(2**12)
def factor(suffix: str, unit: str) -> float | None:
    """How many of `unit` one `suffix` is, or None if that is not known."""
    family = family_of(unit) or {unit: 1}
    if size := size_in(family, suffix):
        return ratio(size, size_in(family, unit) or 1)
    magnitude, rest = without_magnitude(suffix)
    if magnitude == 1 or (not rest and unit != COUNT):
        return None
    inner = factor(rest, unit) if rest else 1
    return inner and inner * magnitude
