"""Rows within a file that are no data: subtotals, section titles and a second table.

A quick look picks out the few rows that could be. Only if there are any is the whole file
surveyed for evidence, so the outcome does not depend on the size of its blocks.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from preplab.reading.footer import REMARK
from preplab.reading.header import Header
from preplab.reading.rows import BLANKS, NO_ANSWER, filled, is_value
from preplab.reading.subtotals import proven_totals, total_label
from preplab.reading.suspects import Blocks, Suspect, Suspects, has_suspects
from preplab.reading.titles import section_titles

MOST_TITLE_LINES = 3


@dataclass(frozen=True)
class Asides:
    """`totals` has labels by column. `doubtful` are those of rows that stay for want of proof."""

    totals: dict[int, list[str]] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)
    second_table: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)


NOTHING = Asides()


@dataclass
class Survey:
    """One file's asides, once they have been looked for. All passes over the file share it."""

    found: Asides | None = None

    def asides(
        self,
        block: pd.DataFrame,
        blocks: Blocks,
        header: Header,
        spanned: Collection[int],
        ends_known: bool,
    ) -> Asides:
        """`spanned` rows have a cell merged across. With `ends_known`, the last rows are data."""
        if self.found is None and has_suspects(block, header):
            self.found = _judge(blocks, header, spanned, ends_known)
        return self.found or NOTHING


def _judge(blocks: Blocks, header: Header, spanned: Collection[int], ends_known: bool) -> Asides:
    if (suspects := Suspects.of(blocks, header)) is None:
        return NOTHING
    second = None if ends_known else _second_table(suspects, header)
    if second:
        suspects = suspects.above(second)
    end = second.row if second else np.inf
    totals, unproven = proven_totals(suspects, header, blocks, end, ends_known)
    titles, unsure = section_titles(suspects, header, spanned, {each.place for each in totals})
    by_column = defaultdict(list)
    for column, label in dict.fromkeys(total_label(each, header) for each in totals):
        by_column[column].append(label)
    return Asides(dict(by_column), titles, second.cells if second else [], [*unproven, *unsure])


def _second_table(suspects: Suspects, header: Header) -> Suspect | None:
    """Its first row: new names below an empty row, or the titles right above those."""
    if not suspects.breaks_tell:
        return None
    by_place = {each.place: each for each in suspects.found}
    for names in suspects.found:
        if names.place + 1 < suspects.rows and _has_new_names(names, header, suspects.labels):
            first = names
            for _ in range(MOST_TITLE_LINES):
                above = by_place.get(first.place - 1)
                first = above if above and above.is_lone and not first.after_empty_row else first
            above = by_place.get(first.place - 1)
            first = above if above and above.is_lone and above.after_empty_row else first
            if first.after_empty_row and first.place > len(header.legends) + 1:
                return first
    return None


def _has_new_names(suspect: Suspect, header: Header, labels: Sequence[str]) -> bool:
    cells, typed = suspect.cells, header.body.typed
    words = filled(cells)
    if len(words) < 2 or len(set(words)) < len(words) or REMARK.match(words[0]):
        return False
    is_own = any(cells[: len(row)] == row for row in (*header.rows, *header.legends))
    if is_own or any(is_value(w) or w in BLANKS or NO_ANSWER.fullmatch(w) for w in words):
        return False
    # A row that leaves the values blank is a row with gaps, unless it is narrower as well.
    labels_blank = any(not cells[place] for place in header.body.labels)
    is_new = cells[header.body.used[0]] not in labels
    return is_new and (any(cells[place] for place in typed) or labels_blank)


def table_beside(cells: pd.DataFrame, empty: Collection[str]) -> list[str]:
    """The columns beyond an empty one, if they are a block that ends far above the table."""
    names = list(cells)
    for place in (at for at, name in enumerate(names) if name in empty):
        right = [name for name in names[place:] if name not in empty]
        if len(right) < 2 or len(names) - len(empty) - len(right) < 2:
            continue
        rows = np.flatnonzero(cells[right].notna().any(axis=1))
        if len(rows) and 0.8 * (rows[-1] - rows[0]) <= len(rows) and rows[-1] < len(cells) / 2:
            return right
    return []
