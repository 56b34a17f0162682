"""How the training file was read. A new file is read alike wherever that fits it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from preplab.reading.header import Header, find_header
from preplab.reading.options import INHERITED_OPTIONS, ReadOptions
from preplab.reading.rows import Row, filled
from preplab.reading.tiers import Spans, Tiers


@dataclass(frozen=True)
class Precedent:
    """`options` are those that the recipe states, and `names` the columns that it needs."""

    options: ReadOptions = field(default_factory=ReadOptions)
    header: Header | None = None
    names: Collection[str] = ()
    footer: Sequence[str] = ()

    def complete(self, stated: ReadOptions) -> ReadOptions:
        unset = [name for name in INHERITED_OPTIONS if name not in stated.model_fields_set]
        return stated.model_copy(update={name: getattr(self.options, name) for name in unset})

    def header_rows(self, records: Sequence[Row], spans: Spans | None = None) -> range | None:
        """The rows with the training file's names, or none if these rows lack them as it did."""
        if not self.header or not records:
            return None
        place, cells = self.header.skip, self.header.cells
        if self.header.present and place < len(records) and tuple(records[place]) == cells:
            return range(place, place + 1)
        rows = [[cell.strip() for cell in record] for record in records]
        tiers = Tiers(rows, spans or {})
        places = [
            range(start, start + depth)
            for depth in sorted({1, self.header.depth} - {0})
            for start in range(len(rows) - depth + 1)
        ]
        names = [tiers.names(place) if len(place) > 1 else rows[place.start] for place in places]
        if named := _row_with_names(names, self.names):
            return places[named - 1]
        alike = not self.header.present and any(len(row) == len(cells) for row in rows)
        return range(0) if alike else None

    def find_header(
        self, records: Sequence[Row], stated: ReadOptions, spans: Spans | None = None
    ) -> Header:
        row, depth = stated.header_row, stated.header_rows
        if row is None and (known := self.header_rows(records, spans)) is not None:
            if known:
                row, depth = known.start + 1, depth or len(known)
            # That the training file has no header may have been a guess, which is then made anew.
            elif self.options.header_row is not None:
                row = 0
        header = find_header(records, row, depth, spans)
        if stated.header_rows or self.options.header_rows:
            return replace(header, legends=())
        trained = self.header.legends if self.header else ()
        return replace(header, legends=header.legends or trained)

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


def _row_with_names(rows: Sequence[Row], known: Collection[str]) -> int | None:
    wanted = {name.casefold() for name in known}
    matches = [len(wanted & {cell.casefold() for cell in row}) for row in rows]
    return matches.index(max(matches)) + 1 if max(matches) > len(wanted) / 2 else None
