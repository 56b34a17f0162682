"""The natural order of levels such as Low, Medium and High."""

import calendar
import re
from collections.abc import Sequence

from preplab.steps.bands import band_places
from preplab.steps.survey_answers import answer_places

# Ranks are separated by commas, and the spellings of one rank by slashes.
SCALES = [
    "none/no, very low, low/lo, medium/med/mid/middle/moderate/normal/average, high/hi, very high, "
    "critical/extreme",
    "xxs, xs/extra small/tiny, s/small, m/medium, l/large/big, xl/extra "
    "large/huge, xxl/2xl, xxxl/3xl",
    "none/missing, very poor/very bad/terrible, poor/bad/po, fair/fa, "
    "below average, average/ok/typical/ta, above average, good/gd, "
    "very good, great/premium, excellent/ideal/ex, outstanding",
    "never, almost never/very rarely, rarely/seldom, sometimes/occasionally, about half the time, "
    "often/frequently, usually/very often/most of the time, almost always, always",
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
# Answers that lie on no scale. They go last, as in a questionnaire.
OFF_SCALE = re.compile(
    r"other|unknown|(?:not |un)sure|not (?:applicable|stated)|no (?:answer|opinion|response)"
    r"|(?:i )?(?:don.?t|do not) know|(?:i )?prefer not to \w+|refused"
)
MOST_ANSWERS = 50  # No survey scale has more, and each answer is compared with every other.
GRADE = re.compile(r"([A-Z])([1-9])")
MARK = re.compile(r"(A{1,3}|B{1,3}|C{1,3}|[D-F])([+−-]?)")


def natural_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from least to most, if they are on a known scale or are amounts or bands.

    >>> natural_order(["High", "Low", "Medium"])
    ['Low', 'Medium', 'High']
    >>> natural_order(["10-19", "<10", "20+"])
    ['<10', '10-19', '20+']
    """
    ranked = sorted(levels)
    if len(ranked) < 2:
        return None
    words = [_words(level) for level in ranked]
    places = _on_listed_scale(words) or band_places(ranked)
    if not places and len(words) <= MOST_ANSWERS:
        places = answer_places(words)
    places = places or _grade_places(ranked)
    return [level for _, level in sorted(zip(places, ranked, strict=True))] if places else None


def known_order(levels: Sequence[str]) -> list[str] | None:
    """For levels that must be ranked: the natural order, then any answers off the scale."""
    aside = sorted(off_scale(levels))
    others = [level for level in levels if level not in aside]
    order = natural_order(others) if len(others) > 2 or not aside else None
    return order and [*order, *aside]


def off_scale(levels: Sequence[str]) -> list[str]:
    return [level for level in levels if OFF_SCALE.fullmatch(_words(level))]


def _words(level: str) -> str:
    return " ".join(re.sub(r"[_-]", " ", level).casefold().split())


def _on_listed_scale(words: Sequence[str]) -> list[tuple[float, ...]] | None:
    scale = next((ranks for ranks in RANKS if all(word in ranks for word in words)), None)
    return [(scale[word],) for word in words] if scale else None


def _grade_places(levels: Sequence[str]) -> list[tuple[float, ...]] | None:
    """Grades from A1 to G5, or else marks and ratings, such as B+ and AAA, from the worst up."""
    letters = {level[:1] for level in levels}
    if not {"A", "B", "C"} <= letters:
        return None
    if all(map(GRADE.fullmatch, levels)):
        places: list[tuple[float, ...]] = [(ord(g[0]) - ord("A") + 1, int(g[1])) for g in levels]
        rows, columns = map(max, zip(*places, strict=True))
        # Codes such as A4, B1 and X9 leave most of their grid empty.
        return places if columns > 1 and len(levels) >= 0.6 * rows * columns else None
    marks = [mark for level in levels if (mark := MARK.fullmatch(level))]
    if len(marks) < len(levels) or len(letters) == len(levels):  # Bare letters are often labels.
        return None
    return [(-ord(mark[1][0]), len(mark[1]), {"+": 1, "": 0}.get(mark[2], -1)) for mark in marks]
