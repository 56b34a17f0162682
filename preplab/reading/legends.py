"""Rows between the names and the data that explain the columns: units, or a survey's questions."""

import re
from collections.abc import Collection, Sequence

from preplab.reading.cells import NUMBER_GAPS
from preplab.reading.rows import NO_ANSWER, is_value
from preplab.reading.tiers import FILLER

UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°µ²³$€£].*|\w{1,5}(?:/\w{1,5})+|(?i:[kmcn]?[gmlsw]|[kmg]wh?|[hkm]?pa|k?hz"
    r"|min|sec|hours?|days?|years?|deg ?[cf]?|pp[mb]|lbs?|ft|in|mph|bar|psi|rpm|eur|usd|gbp|chf"
    r"|percent|count|units?|number|numeric|integer|int|float|string|text|date|yyyy.*)"
)


def find_legends(
    names: Sequence[str], rows: Sequence[list[str]], typed: Collection[int]
) -> list[list[str]]:
    """The legends among these first rows below the names. `typed` columns hold values."""
    for place, row in enumerate(rows[:2]):
        if any(row) and all(FILLER.fullmatch(cell) for cell in row if cell):
            return list(rows[: place + 1])  # A survey tool's own row, and the questions above it.
    if len(rows) < 3 or any(map(is_value, rows[0])):
        return []
    return [rows[0]] if _explains(rows[0], names, rows[1:], typed) else []


def _explains(
    row: Sequence[str], names: Sequence[str], below: Sequence[list[str]], typed: Collection[int]
) -> bool:
    """Words where values belong are not enough: a first row of data can have them too."""
    words = {at: cell for at, cell in enumerate(row) if cell and cell not in NUMBER_GAPS}
    if any(other[at : at + 1] == [cell] for at, cell in words.items() for other in below):
        return False
    misplaced = [cell for at, cell in words.items() if at in typed]
    if any(FILLER.fullmatch(cell) for cell in words.values()):
        return len(words) > 1
    questions = sum(cell.endswith("?") for cell in words.values())
    if questions > len(words) / 2 and not any(c.endswith("?") for other in below for c in other):
        return len(words) > 1
    if not misplaced or all(map(NO_ANSWER.fullmatch, misplaced)):
        return False
    units = sum(UNIT.fullmatch(cell) is not None for cell in misplaced)
    if len(misplaced) == 1:
        return bool(units) and all(UNIT.fullmatch(cell) for cell in words.values())
    echoes = any(_letters(cell) == _letters(names[at]) for at, cell in words.items())
    has_label = len(misplaced) < len(words)
    is_varied = len({*misplaced}) > 2 or all(len(cell.split()) > 2 for cell in misplaced)
    return bool(units or questions) or echoes or is_varied or not has_label


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
