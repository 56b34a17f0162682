"""How the training file was read. A new file is read alike wherever that fits it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from preplab.reading.header import Header, Row, filled, find_header, row_with_names
from preplab.reading.options import ReadOptions


@dataclass(frozen=True)
class Precedent:
    """`options` are those that the recipe states, and `names` the columns that it needs."""

    options: ReadOptions = field(default_factory=ReadOptions)
    header: Header | None = None
    names: Collection[str] = ()
    footer: Sequence[str] = ()

    def header_row(self, records: Sequence[Row]) -> int | None:
        """The row with the training file's names, or 0 if these rows lack them as it did."""
        if not self.header or not records:
            return None
        place, cells = self.header.skip, self.header.cells
        if self.header.present and place < len(records) and tuple(records[place]) == cells:
            return place + 1
        rows = [[cell.strip() for cell in record] for record in records]
        if named := row_with_names(rows, self.names):
            return named
        alike = not self.header.present and any(len(row) == len(cells) for row in rows)
        return 0 if alike else None

    def find_header(self, records: Sequence[Row], stated: int | None) -> Header:
        row = self.header_row(records) if stated is None else stated
        # That the training file has no header may have been a guess, which is then made anew.
        guessed = row == 0 and stated is None and self.options.header_row is None
        return find_header(records, None if guessed else row)

    def footer_rows(self, tail: Sequence[Row]) -> int | None:
        """The recipe's count of footer rows, unless it would cut into this file's data."""
        rows = self.options.footer_rows
        if not rows:
            return rows
        lines = [" ".join(filled(row)) for row in tail]
        if lines[-rows:] == list(self.footer):
            return rows
        labels = list(map(_label, lines))
        own = list(map(_label, self.footer))
        above = labels[:-rows]
        return rows if labels[-rows:] == own and above and own[0] not in above else None


def _label(line: str) -> str:
    """A line's first word, whatever its digits."""
    return re.sub(r"\d+", "0", line.partition(" ")[0])


NO_PRECEDENT = Precedent()
