"""The names of months and weekdays in Europe's languages."""

import calendar
import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from itertools import product
from typing import Literal

# fmt: off
LANGUAGES = [
    "en", "de", "de_AT", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "fi", "pl", "cs",
    "sk", "hu", "ro", "el", "tr", "ru", "uk", "bg",
]
# As in `1er mars`, `3 de marzo de 2023 a las 10:30` and `3 марта 2023 г.`
FILLERS = {
    "st", "nd", "rd", "th", "of", "at", "er", "de", "del", "a", "as", "las", "alle", "um",
    "uhr", "den", "om", "kl", "r", "г", "р", "года",
}
# fmt: on
WIDTHS: list[Literal["wide", "abbreviated"]] = ["wide", "abbreviated"]
CONTEXTS: list[Literal["format", "stand-alone"]] = ["format", "stand-alone"]
WORD = r"[^\W\d_]+\.?"
# A word and a year, or a word and two numbers: nothing else is worth loading the names for.
MAY_NAME_A_MONTH = re.compile(r"(?=.*[^\W\d_]{3})(?:.*\b\d{4}\b|.*\d\D+\d\d\b)")


def _key(word: str) -> str:
    """Without accents, which files often lose."""
    letters = unicodedata.normalize("NFD", word.rstrip(".").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    """Each month name's number, and the weekdays' names."""
    from babel.dates import get_day_names, get_month_names  # Most files never need it.

    months, starts, weekdays = defaultdict(set), defaultdict(set), set()
    for form in product(WIDTHS, CONTEXTS, LANGUAGES):
        weekdays |= {_key(day.removesuffix("-feira")) for day in get_day_names(*form).values()}
        for number, name in get_month_names(*form).items():
            word = _key(name)
            months[word].add(number)
            starts[word[:3]].add(number)
    spellings = starts | months | {"mrz": {3}, "maerz": {3}}  # German spreadsheets write these.
    return {word: min(found) for word, found in spellings.items() if len(found) == 1}, weekdays


@lru_cache(2**12)
def english_word(word: str) -> str:
    """A month as `%b` reads it, nothing for a word that says nothing, or else the word."""
    if month := _names()[0].get(_key(word)):
        return calendar.month_abbr[month]
    return "" if _key(word) in FILLERS else word


def in_english(cell: str) -> str:
    """`lundi 1er mars 2021` is `1 Mar 2021`."""
    months, weekdays = _names()
    cell = unicodedata.normalize("NFC", cell)
    if start := re.match(rf"({WORD})(?:-feira)?[, ]+", cell):
        first, rest = _key(start[1]), cell[start.end() :]
        # `mar` is Tuesday in Spanish, if a month follows.
        has_month = any(_key(word) in months for word in re.findall(WORD, rest))
        if first in weekdays and (has_month or first not in months):
            cell = rest
    return " ".join(re.sub(WORD, lambda word: english_word(word[0]), cell).split())
