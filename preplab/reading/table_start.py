"""Where a file's table starts, below any titles, and whether its first row has names."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from preplab.reading.rows import (
    BLANKS,
    MOST_JUDGED_COLUMNS,
    NO_ANSWER,
    Row,
    filled,
    is_no_answer,
    is_value,
    value_columns,
)

YEAR = re.compile(r"(?:1[89]|20)\d\d")
MOST_TITLE_ROWS = 100
FEWEST_DATA_ROWS = 3
DWARFED = 4  # A table gives way to one that is this many times as large.


def main_table(rows: Sequence[Row]) -> tuple[TopRows, int, bool]:
    """The first table and its first row, or the second if it dwarfs the first."""
    end = first_table_end(rows)
    first = TopRows(rows[:end])
    if end < len(rows):
        second = TopRows([*[[]] * end, *rows[end : end + first_table_end(rows[end:])]])
        row = rows[start := second.first_table_row()]
        words = filled(row)
        is_new = row not in rows[:end] and len(set(words) - BLANKS) >= max(2, second.width)
        has_names = not any(is_value(word) or NO_ANSWER.fullmatch(word) for word in words)
        if is_new and has_names and len(second.used) > DWARFED * len(first.used):
            return second, start, True
    return first, first.first_table_row(), False


def first_table_end(rows: Sequence[Row]) -> int:
    """Where a run of data gives way to an empty row and words, which may start another table."""
    run = 0
    for place, row in enumerate(rows):
        has_values = any(map(is_value, row[:MOST_JUDGED_COLUMNS]))
        if run >= FEWEST_DATA_ROWS and any(row) and not has_values and not any(rows[place - 1]):
            return place
        run = run + 1 if has_values and len(filled(row)) > 2 else 0 if any(row) else run
    return len(rows)


class TopRows:
    """The first rows of a file, judged against the later ones among them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.used = [place for place, row in enumerate(rows) if any(row)]

    @cached_property
    def body(self) -> list[Row]:
        return [self.rows[place] for place in self.used[len(self.used) // 2 :]]

    @cached_property
    def typed(self) -> set[int]:
        return value_columns(self.body)

    @cached_property
    def width(self) -> int:
        """How many cells a row of the table usually fills."""
        return Counter(len(filled(row)) for row in self.body).most_common(1)[0][0]

    def first_table_row(self) -> int:
        top = self.used[:MOST_TITLE_ROWS]
        start = 0
        while start + 1 < len(top) and (titles := self._titles_at(top[start:])):
            start += titles
        return top[start]

    def _titles_at(self, places: Sequence[int]) -> int:
        """How many of these rows come before a better start of the table."""
        row = self.rows[places[0]]
        if row[0].startswith(("#", "//")):
            return int(self._is_comment(row, self.rows[places[1]]))
        words = len(filled(row))
        for ahead, place in enumerate(places[1:], 1):
            later, apart = self.rows[place], place - places[ahead - 1] > 1
            cells = len(filled(later))
            if self._has_names(later) and later != row and cells >= self.width - 1:
                if self._outranks(later, row, apart and ahead < 20):
                    return ahead
                if not self.typed:
                    break
            elif words == 1 and row[0] and cells >= max(3, self.width):
                return ahead  # A title above years as names, or above no header.
            elif sum(map(is_value, later)) > 1 or (cells >= self.width > 2 and not apart):
                break  # The data has begun.
        return 0

    def _is_comment(self, row: Row, following: Row) -> bool:
        """Not so a header that starts with `#`, or data such as `#FF0000`."""
        if len(filled(row)) < self.width:
            return True
        return bool(self.typed) and (self._has_names(following) or len(filled(following)) == 1)

    def _outranks(self, later: Row, row: Row, apart: bool) -> bool:
        """Whether a later row of words is more likely the header than this one."""
        words, names = len(filled(row)), len(filled(later))
        if self.typed:
            return names > words or (names == words and (apart or words == 1 < len(later)))
        # With only text to go by, any row looks like a header, so the title must be plainly one.
        lone = words == 1 and bool(row[0])
        return names > words and (apart or lone or len(row) * 2 <= names)

    def _has_names(self, row: Row) -> bool:
        """Whether a row has words where the table has values."""
        cells = [
            row[place] for place in self.typed if place < len(row) and row[place] not in BLANKS
        ]
        if not self.typed:
            return not any(map(is_value, row))
        has_words = not all(map(is_no_answer, cells))
        return (has_words and not any(map(is_value, cells))) or _is_year_series(cells, 3)

    def is_header(self, place: int) -> bool:
        row = self.rows[place]
        below = [other for other in self.rows[place + 1 :] if any(other) and other != row]
        columns = [
            [other[at] for other in below if at < len(other)]
            for at in range(min(len(row), MOST_JUDGED_COLUMNS))
        ]
        typed = value_columns(below)
        values = {at: row[at] for at in sorted(typed) if at < len(row) and row[at] not in BLANKS}
        if not below or not all(map(is_value, values.values())):
            return True
        text = [at for at in range(len(columns)) if at not in typed and row[at]]
        recurs = [row[at] in columns[at] for at in text]
        if not values:
            return not (len(recurs) > 1 and sum(recurs) > len(recurs) / 2)
        if any(recurs):
            return False
        # Numbers can be names: years, pandas' 0, 1, 2, or any beside words that head their levels.
        cells = list(values.values())
        years_below = any(YEAR.fullmatch(cell) for at in values for cell in columns[at][:3])
        counted = len(row) > 1 and any(
            filled(row) == [str(at + first) for at in range(len(filled(row)))] for first in (0, 1)
        )
        whole_below = all(cell.isdigit() for column in columns for cell in column)
        levels = any(len(set(columns[at])) * 2 <= len(columns[at]) for at in text)
        rising = (
            len(cells) > 2
            and len(below) > 2
            and cells == sorted(set(cells), key=lambda c: (len(c), c))
        )
        return (
            (_is_year_series(cells, 1) and not years_below)
            or (counted and (not whole_below or (filled(row)[0] == "0" and len(row) > 2)))
            or (
                (levels or rising)
                and all(cell.isdigit() for cell in cells)
                and not self._fits(values, columns)
            )
        )

    @staticmethod
    def _fits(values: dict[int, str], columns: Sequence[Row]) -> bool:
        """Whether whole numbers could be values of the columns below them."""
        return any(cell.isdigit() for at in values for cell in columns[at])


def _is_year_series(cells: Row, least: int) -> bool:
    if len(cells) < least or not all(map(YEAR.fullmatch, cells)):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(cells)}
    return len(steps) <= 1 and 0 not in steps
