"""Notes and totals below the table."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from preplab.reading.rows import (
    BLANKS,
    MOST_JUDGED_COLUMNS,
    Row,
    filled,
    is_value,
    text_rows,
    value_columns,
)
from preplab.reading.totals import (
    AVERAGE,
    MOST_SUMMED_COLUMNS,
    TOTAL,
    adds_up,
    is_mean,
    labelled_total,
    numbers_at,
)

REMARK = re.compile(
    r"(?i)(?:sources?|quelle|fuente|fonte|bron|notes?)\b ?:|(?:generated|exported|created|printed"
    r"|downloaded|retrieved|copyright|data from|last updated|end of)[ :]|#+ |©|\(?\d+ rows?\b"
    r"|[*†‡¹²³]+ ?[^\W\d]+ \w|[(\[]?[1-9a-e][)\]] \w|\*+ |\d\d? [-–] [^\W\d]+ \w"
    r"|(?:foot)?notes:?$|[=_~`-]{3,}$"
)
MOST_FOOTER_ROWS = 30
TAIL_ROWS = 100


def count_footer_rows(
    table: pd.DataFrame, width: int, decimal: str, earlier: Callable[[], Iterable[pd.DataFrame]]
) -> int:
    """How many last rows are no data. Gaps in the table's index show where empty rows were.

    If the table is a file's last block, `earlier` reads the blocks before it.
    """
    tail = table.iloc[-TAIL_ROWS:, :MOST_JUDGED_COLUMNS]
    rows = text_rows(tail)
    body = rows[: max(1, len(rows) - MOST_FOOTER_ROWS, (len(rows) + 1) // 2)]
    typed = value_columns(body)
    set_apart_from = _end_of_data(rows, np.flatnonzero(np.diff(tail.index) > 1) + 1, width)
    found = 0
    for count in range(1, min(MOST_FOOTER_ROWS, len(rows) - 1) + 1):
        row, near, apart = rows[-count], rows[:-count], len(rows) - count >= set_apart_from
        above = chain([table.iloc[:-count]], earlier())
        if not any(row):
            break
        if _is_remark(row, near, typed, width, apart) or _is_total(
            row, near, above, typed, apart, decimal
        ):
            found = count  # And so are the bare lines below it, which are no proof on their own.
        elif len(filled(row)) > 1 or is_value(filled(row)[0]) or width < 2:
            break
    return found


def _end_of_data(rows: Sequence[Row], breaks: np.ndarray, width: int) -> int:
    """The first row below an empty one that has no more data after it."""

    def is_data(row: Row) -> bool:
        cells = filled(row)
        is_full = len(cells) > width // 2 and any(map(is_value, cells))
        return is_full and not (
            TOTAL.search(cells[0]) or AVERAGE.match(cells[0]) or REMARK.match(cells[0])
        )

    last = max((place for place, row in enumerate(rows) if is_data(row)), default=-1)
    is_double_spaced = np.count_nonzero(breaks <= last) > max(1, last / 2)
    after = breaks[breaks > last]
    if is_double_spaced or not len(after) or (last < 0 and len(after) > 3):
        return len(rows)
    return int(after[0])


def _is_remark(row: Row, above: Sequence[Row], typed: set[int], width: int, apart: bool) -> bool:
    cells = filled(row)
    text, place = cells[0], row.index(cells[0])
    column = [other[place] for other in above]
    if apart and len(cells) == 1 and not any(column):
        return True  # A stray cell beside the table.
    if text in BLANKS or is_value(text) or text in column:
        return False
    sparse = len(cells) <= width // 2
    if REMARK.match(text) and (sparse or apart or ":" in text):
        holds_values = any(is_value(row[at]) for at in typed)
        usual = sum(bool(REMARK.match(cell)) for cell in column) > len(column) / 2
        return not usual and (sparse or apart or not holds_values)
    is_indented = any(any(other[:place]) for other in above)
    if any(is_value(row[at]) for at in typed) or (is_indented and not apart):
        return False
    return sparse and (apart or place in typed or _is_sentence(text, column, above, width))


def _is_sentence(text: str, column: Sequence[str], above: Sequence[Row], width: int) -> bool:
    """Whether it is wordier than the column's cells, and not in the capitals of a long name."""
    words = text.split()
    own = [cell for cell, row in zip(column, above, strict=True) if len(filled(row)) > width // 2]
    usual = np.median([len(cell.split()) for cell in own or column])
    is_prose = sum(not word[0].isupper() for word in words) > len(words) / 2 or ":" in text
    return bool(len(words) >= max(3, 2 + usual) and (is_prose or len(words) >= 6 + usual))


def _is_total(
    row: Row,
    near: Sequence[Row],
    above: Iterable[pd.DataFrame],
    typed: set[int],
    apart: bool,
    decimal: str,
) -> bool:
    """A label is not enough: the row must add up, or stand where no row of data could."""
    words = [cell for cell in row if cell not in BLANKS and not is_value(cell)]
    places = [place for place in sorted(typed) if is_value(row[place])][:MOST_SUMMED_COLUMNS]
    is_average = bool(words) and AVERAGE.fullmatch(words[0]) is not None
    labelled = is_average or (bool(words) and TOTAL.search(words[0]) is not None)
    if not places or not (labelled or (not words and not row[0])):
        return False
    column = row.index(words[0]) if labelled else 0
    sums, terms, counts = np.zeros((3, len(places)))
    for block in above:
        if labelled and block.iloc[:, column].eq(words[0]).any():
            return False  # Other rows have the label too, so it is a level or a subtotal.
        data = block[~labelled_total(block.iloc[:, column])] if labelled else block
        numbers = numbers_at(data, places, decimal)
        sums += np.nansum(numbers, axis=0)
        terms += (np.nan_to_num(numbers) != 0).sum(axis=0)
        counts += np.isfinite(numbers).sum(axis=0)
    claimed = numbers_at(pd.DataFrame([row]), places, decimal)[0]
    if not labelled:
        return bool(np.allclose(claimed, sums, rtol=1e-4) and claimed.all() and terms.min() > 2)
    near = [other for other in near if not TOTAL.search(other[column])]
    always = [at for at in range(len(row)) if sum(bool(o[at]) for o in near) > 0.9 * len(near)]
    lacks_labels = any(not row[at] and at not in typed for at in always)
    is_bare = is_average or TOTAL.fullmatch(words[0].rstrip(":")) is not None
    if column in typed or (is_bare and (apart or lacks_labels)):
        return True
    if is_average:
        return is_mean([row[at] for at in places], claimed, sums / np.maximum(1, counts), decimal)
    return bool(adds_up(claimed, sums, terms))
