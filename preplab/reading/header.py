"""A table's header: its rows, its names, and what the rows below it hold."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from preplab.reading.legends import find_legends
from preplab.reading.options import Note
from preplab.reading.rows import (
    MOST_JUDGED_COLUMNS,
    Row,
    filled,
    is_no_answer,
    is_value,
    value_columns,
)
from preplab.reading.source import check_width
from preplab.reading.table_start import FEWEST_DATA_ROWS, YEAR, first_table_end, main_table
from preplab.reading.tiers import Spans, Tiers
from preplab.runtime.errors import PrepError
from preplab.runtime.names import tidy_names
from preplab.runtime.words import count, listing

BODY_ROWS = 50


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

    @classmethod
    def of_names(cls, names: Iterable[str]) -> Self:
        """For a format that names its columns, and has no rows for that."""
        return cls(0, True, tuple(names), ())

    def names(self, width: int = 0) -> list[str]:
        return tidy_names(self.cells, width)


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
        top, skip, is_later = main_table(rows)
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
    legends = find_legends(cells, below, value_columns(below[1:BODY_ROWS])) if present else []
    own = tuple(rows[at][: len(cells)] for at in place)
    body = _body(below[len(legends) :][:BODY_ROWS], rows[place.stop :])
    return Header(place.start, present, cells, tuple(notes), own, tuple(legends), body)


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
        return not all(map(is_no_answer, cells)) or tiers.continues(place)

    if depth and not may_rise:
        return range(row, min(len(tiers.rows), row + depth))
    found = tiers.around(row, has_names, may_rise)
    if depth is None:
        return found
    start = row if depth == 1 else found.start
    while may_rise and start and start + depth > found.stop and any(tiers.rows[start - 1]):
        start -= 1
    return range(start, min(len(tiers.rows), start + depth))


def _body(rows: Sequence[Row], with_empty: Sequence[Row]) -> Body:
    """`with_empty` has the empty rows too, which show where the table ends."""
    rows = rows[: max(FEWEST_DATA_ROWS, sum(map(any, with_empty[: first_table_end(with_empty)])))]
    typed = value_columns(rows)
    used = {place for row in rows for place, cell in enumerate(row[:MOST_JUDGED_COLUMNS]) if cell}
    cells = "\n".join(cell for row in rows for place, cell in enumerate(row) if place in typed)
    decimal = "," if re.search(r"(?m)\d,(?:\d\d?|\d{4,})(?!\d)", cells) else "."
    return Body(tuple(sorted(typed)), tuple(sorted(used - typed)), decimal)
