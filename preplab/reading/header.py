"""Where the table starts in the first rows of a file, and whether it has a header."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from preplab.reading.cells import CURRENCY, NUMBER_GAPS
from preplab.reading.legends import NO_ANSWER, find_legends
from preplab.reading.options import Note
from preplab.reading.source import check_width
from preplab.reading.tiers import Spans, Tiers
from preplab.runtime.errors import PrepError
from preplab.runtime.names import tidy_names
from preplab.runtime.words import count, listing

Row = Sequence[str]

# Looks like a number, date or truth value. The columns are judged strictly later.
VALUE = re.compile(
    rf"[-+−–(]? ?{CURRENCY}? ?[-−]?[.,]?\d[\d.,'’\s:/T+-]*(?:[eE][-+]?\d+)?"
    rf"\s?(?:%|{CURRENCY}|Z|[AP]M)?\)?|(?i:true|false)"
)
BLANKS = frozenset(NUMBER_GAPS)
YEAR = re.compile(r"(?:1[89]|20)\d\d")
MOST_TITLE_ROWS = 100
FEWEST_DATA_ROWS = 3
BODY_ROWS = 50
DWARFED = 4


@dataclass(frozen=True)
class Body:
    """What the first rows of data show: the columns with values, and those with labels."""

    typed: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()
    decimal: str = "."

    @property
    def used(self) -> list[int]:
        return sorted([*self.typed, *self.labels])


@dataclass(frozen=True)
class Header:
    """`cells` are the names as written, joined if there are several `rows` of them."""

    skip: int
    present: bool
    cells: tuple[str, ...]
    notes: tuple[Note, ...]
    rows: tuple[list[str], ...] = ()
    legends: tuple[list[str], ...] = ()  # Rows below the names, such as units or questions.
    body: Body = Body()

    @property
    def width(self) -> int:
        return len(self.cells)

    @property
    def depth(self) -> int:
        return len(self.rows)

    @property
    def first_data_row(self) -> int:
        return self.skip + self.depth

    def names(self, width: int = 0) -> list[str]:
        return tidy_names(self.cells, width)


def is_value(cell: str) -> bool:
    return VALUE.fullmatch(cell) is not None


def _is_no_answer(cell: str) -> bool:
    return cell in BLANKS or NO_ANSWER.fullmatch(cell) is not None


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def value_columns(rows: Sequence[Row]) -> set[int]:
    """The places of the columns that mostly hold numbers or dates."""
    votes: Counter[int] = Counter()
    for row in rows:
        for place, cell in enumerate(row[:200]):
            if cell not in BLANKS:
                votes[place] += 1 if is_value(cell) else -1
    return {place for place, vote in votes.items() if vote > 0}


def find_header(
    records: Sequence[Row],
    stated: int | None,
    depth: int | None = None,
    spans: Spans | None = None,
) -> Header:
    """Judge the first rows. `stated` is the header's row from 1, or 0 for none."""
    rows = [[cell.strip() for cell in record] for record in records]
    if not any(map(any, rows)):
        raise PrepError(
            "The file is empty. It needs a row of names and at least one row of values."
        )
    notes = []
    if stated:
        if stated > len(rows) or not any(rows[stated - 1]):
            raise PrepError(f"Row {stated} is empty, so it cannot be the header. Choose another.")
        skip, present = stated - 1, True
    else:
        top, skip, is_later = _main_table(rows)
        present = stated is None and top.is_header(skip)
        if is_later:
            advice = "Set the header row to read the smaller one above it."
            notes.append(Note(f"Read the table that starts in row {skip + 1}. {advice}", True))
        if stated is None and not present:
            advice = "If it holds names, set the header row."
            notes.append(
                Note(f"The first row looks like data, so columns are numbered. {advice}", True)
            )
    tiers = Tiers(rows, spans or {})
    place = _header_rows(tiers, skip, depth, may_rise=not stated) if present else range(skip, skip)
    if titles := [" ".join(filled(row)) for row in rows[: place.start] if any(row)]:
        lines = count(place.start, "line")
        notes.append(Note(f"Skipped {lines} above the header: {listing(titles, 3)}."))
    cells = tuple(records[skip]) if present else ("",) * len(rows[skip])
    if len(place) > 1:
        cells = tuple(tiers.names(place))
        joined = [name for name in cells if name and name not in rows[place[-1]]] or filled(cells)
        notes.append(Note(f"Joined {len(place)} header rows into names: {listing(joined, 3)}."))
    check_width(len(cells))
    below = [row[: len(cells)] for row in rows[place.stop :] if any(row)]
    legends = (
        find_legends(cells, below, value_columns(below[1:BODY_ROWS]), is_value) if present else []
    )
    own = tuple(rows[at][: len(cells)] for at in place)
    body = _body(below[len(legends) :][:BODY_ROWS], rows[place.stop :])
    return Header(place.start, present, cells, tuple(notes), own, tuple(legends), body)


def _main_table(rows: Sequence[Row]) -> tuple["_Top", int, bool]:
    """The first table and its first row, or the second if it dwarfs the first."""
    end = _first_table_end(rows)
    first = _Top(rows[:end])
    if end < len(rows):
        second = _Top([*[[]] * end, *rows[end : end + _first_table_end(rows[end:])]])
        row = rows[start := second.first_table_row()]
        words = filled(row)
        is_new = row not in rows[:end] and len(set(words) - BLANKS) >= max(2, second.width)
        has_names = not any(is_value(word) or NO_ANSWER.fullmatch(word) for word in words)
        if is_new and has_names and len(second.used) > DWARFED * len(first.used):
            return second, start, True
    return first, first.first_table_row(), False


def _first_table_end(rows: Sequence[Row]) -> int:
    """Where a run of data gives way to an empty row and words, which may start another table."""
    run = 0
    for place, row in enumerate(rows):
        has_values = any(map(is_value, row[:200]))
        if run >= FEWEST_DATA_ROWS and any(row) and not has_values and not any(rows[place - 1]):
            return place
        run = run + 1 if has_values and len(filled(row)) > 2 else 0 if any(row) else run
    return len(rows)


def _header_rows(tiers: Tiers, row: int, depth: int | None, may_rise: bool) -> range:
    """The rows that make up the names, around the one that looks most like a header."""

    def has_names(place: int) -> bool:
        typed = value_columns(
            [other for other in tiers.rows[place + 1 :] if any(other)][:BODY_ROWS]
        )
        cells = [cell for at, cell in enumerate(tiers.rows[place]) if cell and at in typed]
        later = {cell for other in tiers.rows[place + 1 :] for cell in other}
        if any(map(is_value, filled(tiers.rows[place]))):
            years = bool(cells) and all(map(YEAR.fullmatch, cells))
            return years and not any(map(YEAR.fullmatch, later))
        return not all(map(_is_no_answer, cells)) or tiers.continues(place)

    if depth and not may_rise:
        return range(row, min(len(tiers.rows), row + depth))
    found = tiers.around(row, has_names, may_rise)
    if depth is None:
        return found
    start = row if depth == 1 else found.start
    while may_rise and start and start + depth > found.stop and any(tiers.rows[start - 1]):
        start -= 1
    return range(start, min(len(tiers.rows), start + depth))


def _body(rows: Sequence[Row], spaced: Sequence[Row]) -> Body:
    rows = rows[: max(FEWEST_DATA_ROWS, sum(map(any, spaced[: _first_table_end(spaced)])))]
    typed = value_columns(rows)
    used = {place for row in rows for place, cell in enumerate(row[:200]) if cell}
    cells = "\n".join(cell for row in rows for place, cell in enumerate(row) if place in typed)
    decimal = "," if re.search(r"(?m)\d,(?:\d\d?|\d{4,})(?!\d)", cells) else "."
    return Body(tuple(sorted(typed)), tuple(sorted(used - typed)), decimal)


def row_with_names(rows: Sequence[Row], known: Collection[str]) -> int | None:
    wanted = {name.casefold() for name in known}
    matches = [len(wanted & {cell.casefold() for cell in row}) for row in rows]
    return matches.index(max(matches)) + 1 if max(matches) > len(wanted) / 2 else None


class _Top:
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
        has_words = not all(map(_is_no_answer, cells))
        return (has_words and not any(map(is_value, cells))) or _is_year_series(cells, 3)

    def is_header(self, place: int) -> bool:
        row = self.rows[place]
        below = [other for other in self.rows[place + 1 :] if any(other) and other != row]
        columns = [
            [other[at] for other in below if at < len(other)] for at in range(min(len(row), 200))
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
