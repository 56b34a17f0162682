"""Notes and totals below the table."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from preplab.portable.cells import to_number
from preplab.reading.header import BLANKS, Row, filled, is_value, value_columns

TOTAL = re.compile(
    r"(?i)(?:(?:grand |sub ?)?totals?(?: général)?|sum|summe|(?:ins)?gesamt\w*|totale|totaal|somme"
    r"|suma|average|итого|合计|合計)(?: ?\(.*\))?:?"
)
REMARK = re.compile(
    r"(?i)(?:sources?|quelle|fuente|fonte|bron|notes?)\b ?:|(?:generated|exported|created|printed"
    r"|downloaded|retrieved|copyright|data from|last updated|end of)[ :]|[#*]+ |©|\(?\d+ rows?\b"
)
MOST_FOOTER_ROWS = 30


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    cells = table.to_numpy(dtype=object, na_value="")
    return [[str(cell).strip() for cell in row] for row in cells]


def count_footer_rows(table: pd.DataFrame, width: int) -> int:
    """How many last rows are no data. Gaps in the table's index show where empty rows were."""
    tail = table.iloc[-100:, :200]
    rows = text_rows(tail)
    body = rows[: max(1, len(rows) - MOST_FOOTER_ROWS, (len(rows) + 1) // 2)]
    typed = value_columns(body)
    breaks = np.flatnonzero(np.diff(tail.index) > 1) + 1
    set_apart_from = int(breaks[0]) if 0 < len(breaks) <= 3 else len(rows)
    found = 0
    while found < min(MOST_FOOTER_ROWS, len(rows) - 1):
        place = len(rows) - found - 1
        row, apart = rows[place], place >= set_apart_from
        above = table.iloc[: len(table) - found - 1]
        if not any(row) or not (
            _is_remark(row, rows[:place], typed, width, apart) or _is_total(row, above, typed)
        ):
            break
        found += 1
    return found


def _is_remark(row: Row, above: Sequence[Row], typed: set[int], width: int, apart: bool) -> bool:
    cells = filled(row)
    text, place = cells[0], row.index(cells[0])
    column = [other[place] for other in above]
    if text in BLANKS or is_value(text) or text in column:
        return False
    sparse = len(cells) <= width // 2
    if REMARK.match(text) and (sparse or apart or ":" in text):
        holds_values = any(is_value(row[at]) for at in typed)
        usual = sum(bool(REMARK.match(cell)) for cell in column) > len(column) / 2
        return not usual and (sparse or apart or not holds_values)
    if any(is_value(row[at]) for at in typed) or place > 0:
        return False
    wordy = len(text.split()) >= max(3, 2 + np.median([len(cell.split()) for cell in column]))
    return sparse and (apart or wordy or place in typed)


def _is_total(row: Row, above: pd.DataFrame, typed: set[int]) -> bool:
    words = [cell for cell in row if cell not in BLANKS and not is_value(cell)]
    sums = [place for place in sorted(typed) if is_value(row[place])][:5]
    labelled = bool(words) and TOTAL.fullmatch(words[0]) is not None
    if not sums or not (labelled or (not words and not row[0] and len(above) > 2)):
        return False
    if labelled and above.iloc[:, row.index(words[0])].eq(words[0]).any():
        return False  # A level that other rows have too, such as the total for each year.
    if labelled and len(words) == 1:
        return True
    matches = [_adds_up(row[place], above.iloc[:, place]) for place in sums]
    return any(matches) if labelled else all(matches)


def _adds_up(cell: str, column: pd.Series) -> bool:
    total, numbers = to_number(pd.Series([cell])).iloc[0], to_number(column)
    return bool(np.isclose(total, numbers.sum(), rtol=1e-4) and numbers.ne(0).sum() > 1 and total)
