"""Notes and totals below the table."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from preplab.reading.cells import to_number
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
TAIL_ROWS = 100


def text_rows(table: pd.DataFrame) -> list[list[str]]:
    cells = table.to_numpy(dtype=object, na_value="")
    return [[str(cell).strip() for cell in row] for row in cells]


def count_footer_rows(
    table: pd.DataFrame, width: int, earlier: Callable[[], Iterable[pd.DataFrame]]
) -> int:
    """How many last rows are no data. Gaps in the table's index show where empty rows were.

    If the table is a file's last block, `earlier` reads the blocks before it.
    """
    tail = table.iloc[-TAIL_ROWS:, :200]
    rows = text_rows(tail)
    body = rows[: max(1, len(rows) - MOST_FOOTER_ROWS, (len(rows) + 1) // 2)]
    typed = value_columns(body)
    breaks = np.flatnonzero(np.diff(tail.index) > 1) + 1
    set_apart_from = int(breaks[0]) if 0 < len(breaks) <= 3 else len(rows)
    found = 0
    while found < min(MOST_FOOTER_ROWS, len(rows) - 1):
        place = len(rows) - found - 1
        row, apart = rows[place], place >= set_apart_from
        above = chain([table.iloc[: len(table) - found - 1]], earlier())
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


def _is_total(row: Row, above: Iterable[pd.DataFrame], typed: set[int]) -> bool:
    words = [cell for cell in row if cell not in BLANKS and not is_value(cell)]
    sums = [place for place in sorted(typed) if is_value(row[place])][:5]
    labelled = bool(words) and TOTAL.fullmatch(words[0]) is not None
    if not sums or not (labelled or (not words and not row[0])):
        return False
    rows, totals, terms = 0, np.zeros(len(sums)), np.zeros(len(sums))
    for block in above:
        if labelled and block.iloc[:, row.index(words[0])].eq(words[0]).any():
            return False  # A level that other rows have too, such as the total for each year.
        if len(words) != 1:
            numbers = [to_number(block.iloc[:, place]) for place in sums]
            rows += len(block)
            totals += [column.sum() for column in numbers]
            terms += [column.ne(0).sum() for column in numbers]
    if len(words) == 1:
        return True
    claimed = to_number(pd.Series([row[place] for place in sums])).to_numpy()
    matches = np.isclose(claimed, totals, rtol=1e-4) & (terms > 1) & (claimed != 0)
    return bool(matches.any() if labelled else matches.all() and rows > 2)
