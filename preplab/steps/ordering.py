"""The natural order of levels such as Low, Medium and High."""

import calendar
import re
from collections.abc import Sequence

# Ranks are separated by commas, and the spellings of one rank by slashes.
SCALES = [
    "none/no, very low, low/lo, medium/med/mid/middle/moderate/normal/average, high/hi, very high, "
    "critical/extreme",
    "xxs, xs/extra small/tiny, s/small, m/medium, l/large/big, xl/extra "
    "large/huge, xxl/2xl, xxxl/3xl",
    "none/missing, very poor/very bad/terrible, poor/bad/po, fair/fa, "
    "average/ok/typical/ta, good/gd, "
    "very good, great/premium, excellent/ideal/ex",
    "never, rarely/seldom, sometimes/occasionally, often/frequently, usually/very often, always",
    "strongly disagree, disagree, somewhat disagree, neutral/neither, somewhat agree, agree, "
    "strongly agree",
    "very dissatisfied, dissatisfied/unsatisfied, neutral, satisfied, very satisfied",
    "none, mild/minor, moderate, severe/major, critical",
    "freezing, cold, cool, mild, warm, hot",
    "beginner/junior, intermediate/mid, advanced/senior, expert",
    "primary, secondary/high school, tertiary/bachelor/bachelors, master/masters, phd/doctorate",
    "bronze, silver, gold, platinum",
    "first, second, third, fourth, fifth",
    "zero, one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve",
    "hourly, daily, weekly, monthly/month to month, quarterly, yearly/annual/one year, two year",
    "spring, summer, autumn/fall, winter",
    ", ".join(f"{name}/{name[:3]}".lower() for name in calendar.day_name),
    ", ".join(f"{name}/{name[:3]}".lower() for name in calendar.month_name[1:]),
]
RANKS = [
    {word: rank for rank, words in enumerate(scale.split(", ")) for word in words.split("/")}
    for scale in SCALES
]
LEADING_NUMBER = re.compile(r"([<>≤≥]?)=? ?[$€£]?(-?\d+(?:\.\d+)?)")


def natural_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, if they are on a known scale or all start with a number.

    >>> natural_order(["High", "Low", "Medium"])
    ['Low', 'Medium', 'High']
    >>> natural_order(["10-19", "<10", "20+"])
    ['<10', '10-19', '20+']
    """
    words = {level: re.sub(r"[_-]", " ", level).casefold() for level in sorted(levels)}
    for ranks in RANKS:
        if len(words) > 1 and all(word in ranks for word in words.values()):
            return sorted(words, key=lambda level: ranks[words[level]])
    starts = {level: found for level in words if (found := LEADING_NUMBER.match(level))}
    if len(starts) < max(2, len(words)):
        return None
    sides = {"<": -1, "≤": -1, "": 0, ">": 1, "≥": 1}
    return sorted(starts, key=lambda level: (float(starts[level][2]), sides[starts[level][1]]))
