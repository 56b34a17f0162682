"""Rows of text before their columns are typed: what is blank, and what looks like a value."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from preplab.reading.cells import CURRENCY, NUMBER_GAPS

Row = Sequence[str]
# Looks like a number, date or truth value. The columns are judged strictly later.
VALUE = re.compile(
    rf"[-+−–(]? ?{CURRENCY}? ?[-−]?[.,]?\d[\d.,'’\s:/T+-]*(?:[eE][-+]?\d+)?"
    rf"\s?(?:%|{CURRENCY}|Z|[AP]M)?\)?|(?i:true|false)"
)
BLANKS = frozenset(NUMBER_GAPS)
NO_ANSWER = re.compile(
    r"(?i)absent|unknown|pending|tb[acd]|refused|withheld|excused|error|invalid|n\.?[ad]\.?|n/[ad]"
    r"|dn[fs]|not? .*|[<>].*"
)
MOST_JUDGED_COLUMNS = 200


def is_value(cell: str) -> bool:
    return VALUE.fullmatch(cell) is not None


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def value_columns(rows: Sequence[Row]) -> set[int]:
    """The places of the columns that mostly hold numbers or dates."""
    votes: Counter[int] = Counter()
    for row in rows:
        for place, cell in enumerate(row[:MOST_JUDGED_COLUMNS]):
            if cell not in BLANKS:
                votes[place] += 1 if is_value(cell) else -1
    return {place for place, vote in votes.items() if vote > 0}


def is_no_answer(cell: str) -> bool:
    return cell in BLANKS or NO_ANSWER.fullmatch(cell) is not None


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    cells = table.to_numpy(dtype=object, na_value="")
    return [[str(cell).strip() for cell in row] for row in cells]


def is_blank(column: pd.Series) -> np.ndarray:
    blank = column.isna()
    if column.dtype != "float64" and not blank.all():
        blank |= column.str.strip().eq("")
    return blank.to_numpy(dtype=bool)


def drop_empty_rows(table: pd.DataFrame) -> pd.DataFrame:
    empty = np.ones(len(table), dtype=bool)
    for _, column in table.items():
        if not empty.any():
            return table
        empty[empty] = is_blank(column if empty.all() else column[empty])
    return table[~empty] if empty.any() else table
