"""Headers of several rows, in which a label such as `Sales` stands over `Spring` and `Autumn`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

Spans = Mapping[tuple[int, int], int]  # For each cell that is merged across, its last column.

# What survey tools write below a question when they have nothing to add.
FILLER = re.compile(r'(?:Open-Ended )?Response|\{"ImportId":.*')
MOST_TIERS = 3


@dataclass(frozen=True)
class Tiers:
    """The first rows of a file, trimmed."""

    rows: Sequence[Sequence[str]]
    spans: Spans

    def names(self, place: range) -> list[str]:
        """Each column's labels, from the top down."""
        width = max(len(self.rows[at]) for at in place)
        rows = [[*self.rows[at], *[""] * (width - len(self.rows[at]))] for at in place]
        parts: list[list[str]] = [[] for _ in range(width)]
        starts_group = [False] * width
        for depth, (at, row) in enumerate(zip(place, rows, strict=True)):
            is_merged = any(top == at for top, _ in self.spans)
            label, end = "", 0
            for column, cell in enumerate(row):
                if cell or starts_group[column]:
                    label, end = cell, self.spans.get((at, column), column if is_merged else width)
                    starts_group[column] = True
                has_part = cell or any(lower[column] for lower in rows[depth + 1 :])
                is_new = label and label not in parts[column][-1:] and not FILLER.fullmatch(label)
                if is_new and has_part and column <= end:
                    parts[column].append(label)
        return [" ".join(labels) for labels in parts]

    def around(self, row: int, has_names: Callable[[int], bool], may_rise: bool) -> range:
        """The fewest rows that tell the most columns apart, or that merged cells tie together."""
        options = [
            range(start, stop)
            for start in range(max(0, row - MOST_TIERS + 1) if may_rise else row, row + 1)
            for stop in range(row + 1, min(len(self.rows) - 1, start + MOST_TIERS) + 1)
        ]
        best = range(row, row + 1)
        if not self.spans and len({*self.rows[row]} - {""}) == max(self._used, default=-1) + 1:
            return best
        for place in sorted(options, key=len)[1:]:
            if (
                self._merit(place) > self._merit(best)
                and all(map(self._has_groups, range(place.start, row)))
                and all(map(has_names, range(row + 1, place.stop)))
                and (len(place) > 2 or sum(map(bool, self.rows[place[-1]])) > 1)
            ):
                best = place
        return best

    def continues(self, row: int) -> bool:
        """Whether a row of words is part of the header, by its fit with the row above."""
        cells, later = self.rows[row], self.rows[row + 1 :]
        if any(top == row - 1 for top, _ in self.spans) or any(map(FILLER.fullmatch, cells)):
            return True
        if any(set(cells) & set(other) - {""} for other in later):
            return False
        if not any(cells[1:]):  # The name of pandas' index, unless it is the first of many titles.
            return not any(any(other[:1]) and not any(other[1:]) for other in later)
        pairs = list(zip(self.rows[row - 1], cells, strict=False))
        fills_blank = any(lower and not upper for upper, lower in pairs[1:])
        return fills_blank and any(upper and not lower for upper, lower in pairs)

    @cached_property
    def _used(self) -> list[int]:
        later = self.rows[len(self.rows) // 2 :][:20]
        return sorted({column for row in later for column, cell in enumerate(row) if cell})

    def _merit(self, place: range) -> tuple[int, int]:
        names = self.names(place)
        distinct = {names[column] for column in self._used if column < len(names)} - {""}
        return len(distinct), sum(top in place[:-1] for top, _ in self.spans)

    def _has_groups(self, row: int) -> bool:
        """Not so a title, which stands alone at the left, or a detail such as `Date:`."""
        labels = {column: cell for column, cell in enumerate(self.rows[row]) if cell}
        is_title = not self._used or max(labels, default=0) <= self._used[0]
        return not is_title and not any(
            cell.endswith(":") or cell.startswith("#") for cell in labels.values()
        )
