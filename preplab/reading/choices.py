"""Whether `1,4` lists a survey's choices or is a decimal number."""

import re
from collections.abc import Sequence

import pandas as pd

from preplab.reading.cells import NUMBER_GAPS, to_text
from preplab.reading.judgement import FileConventions

CHOICES = r"[1-9]\d?(?:,[1-9]\d?)*"
MOST_OPTIONS, FEWEST_ROWS = 20, 10
QUARTERS = {25, 5, 75}


def lists_choices(cells: pd.Series, look: Sequence[str], conventions: FileConventions) -> bool:
    """Choices rise and never repeat, which the two halves of many decimals would not do."""
    if not all(re.fullmatch(CHOICES, cell) for cell in look):
        return False
    text = to_text(pd.Series(cells.unique()), NUMBER_GAPS).dropna()
    text = text[text.str.contains(r"\d")]
    if not text.str.fullmatch(CHOICES).all():
        return False
    answers = [list(map(int, cell.split(","))) for cell in text.tolist()]
    several = [answer for answer in answers if len(answer) > 1]
    if any(len(set(answer)) < len(answer) for answer in several):
        return False
    if any(len(answer) > 2 for answer in several):
        return True
    firsts, seconds = {answer[0] for answer in answers}, {second for _, second in several}
    rise = all(first < second <= MOST_OPTIONS for first, second in several)
    if not rise or len(several) < 2 or seconds <= QUARTERS or cells.count() < FEWEST_ROWS:
        return False
    if len(seconds & firsts) >= max(2, len(seconds) - 1) or len(several) >= 10:
        return True
    # `1,2`, `1,4` and `1,6` may well be engine sizes, above all where decimal commas are usual.
    starts_vary = len({first for first, _ in several}) > 1
    return starts_vary and conventions.likely_decimal != ","
