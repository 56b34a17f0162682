"""What a user is told about the rows and columns of a file that are not in its table."""

from collections.abc import Iterator
from itertools import chain

from preplab.reading.asides import NOTHING
from preplab.reading.grid import (
    EMPTY,
    LEGEND,
    OVER_LONG,
    REPEATED_HEADER,
    SECOND_TABLE,
    SUBTOTAL,
    TITLE,
    Layout,
)
from preplab.reading.options import Note
from preplab.reading.rows import filled
from preplab.runtime.words import count, join, listing, quote

UNDO = "If that is data, keep all rows (`keep_all_rows`)."


def layout_notes(layout: Layout) -> list[Note]:
    return [*layout.format.notes, *layout.header.notes, *_row_notes(layout), *_column_notes(layout)]


def _row_notes(layout: Layout) -> Iterator[Note]:
    is_new = layout.like.header is not None  # Its user expects every row to come back.
    skipped, found = layout.skipped, layout.survey.found or NOTHING
    rows = {kind: count(number, "row") for kind, number in skipped.items()}
    if plain := [count(skipped[k], k) for k in (EMPTY, REPEATED_HEADER, OVER_LONG) if skipped[k]]:
        yield Note(f"Skipped {join(plain)}.", is_new and OVER_LONG in skipped)
    if skipped[LEGEND]:
        cells = listing(filled(layout.header.legends[0]), 3)
        yield Note(f"Skipped {rows[LEGEND]} of units or descriptions below the names: {cells}.")
    if skipped[SUBTOTAL]:
        labels = listing(chain(*found.totals.values()), 3)
        yield Note(f"Set aside {rows[SUBTOTAL]} of totals, as the sums add up: {labels}.", is_new)
    if skipped[TITLE]:
        titles = listing(found.titles, 3)
        yield Note(f"Set aside {rows[TITLE]} with only a title or note: {titles}.", is_new)
    if skipped[SECOND_TABLE]:
        start = quote(" ".join(filled(found.second_table)))
        yield Note(f"Set aside a second table of {rows[SECOND_TABLE]}, from {start}. {UNDO}", True)
    if kept := [each for each in found.doubtful if not any(each in line for line in layout.footer)]:
        advice = "If such a row is a total or a title, filter it out or set the footer rows."
        yield Note(f"Kept {listing(kept, 3)} as data. {advice}", True)
    if layout.footer:
        lines = count(len(layout.footer), "line")
        yield Note(f"Skipped {lines} below the table: {listing(layout.footer, 3)}.", is_new)


def _column_notes(layout: Layout) -> Iterator[Note]:
    header = layout.header
    if empty := len(layout.unused) - len(layout.beside):
        yield Note(f"Skipped {count(empty, 'empty column')} with no name.")
    if layout.beside:
        names = listing(layout.beside, 3)
        yield Note(f"Set aside a second table on the right: {names}. {UNDO}", True)
    renamed = [
        f"{quote(cell) if cell.strip() else 'a blank name'} (column {place}) to {quote(name)}"
        for place, (cell, name) in enumerate(zip(header.cells, header.names(), strict=True), 1)
        if header.present and name != cell.strip() and name not in layout.unused
    ]
    if renamed:
        yield Note(f"Renamed {join(renamed)}.")
