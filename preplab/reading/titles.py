"""Which lone cells within a table are section titles or notes."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from preplab.reading.footer import REMARK
from preplab.reading.header import Header
from preplab.reading.rows import BLANKS, NO_ANSWER, is_value
from preplab.reading.suspects import Suspect, Suspects


def section_titles(
    suspects: Suspects, header: Header, spanned: Collection[int], totals: Collection[int]
) -> tuple[list[str], list[str]]:
    """The labels of lone cells that are titles or notes, and of those that only may be.

    `spanned` rows have a cell merged across, and `totals` are the places of the subtotals.
    """
    lead, labels = header.body.used[0], suspects.labels
    lone = [
        each
        for each in suspects.found
        if each.is_lone
        and each.place < suspects.last_data_place
        and each.cells[lead] not in BLANKS
        and not (lead in header.body.typed and is_value(each.cells[lead]))
    ]
    opens = _open_sections(lone, header, totals, suspects.breaks_tell)
    shapes, repeats = set(map(_shape, labels)), len({*labels}) * 2 <= len(labels)
    titles, unsure = {}, {}
    for each in lone:
        label = each.cells[lead]
        is_level = label in labels
        is_misplaced = lead in header.body.typed
        stands_out = not is_level and (repeats or _shape(label) not in shapes)
        if (
            each.row in spanned
            or (is_misplaced and not NO_ANSWER.fullmatch(label))
            or (REMARK.match(label) and stands_out)
            or opens == "after breaks"
            or (opens and stands_out)
        ):
            titles[label] = True
        elif opens:
            unsure[label] = True
    if len(titles) > len(unsure) and opens:
        return [*titles, *unsure], []
    return list(titles), list(unsure)


def _open_sections(
    lone: Sequence[Suspect], header: Header, totals: Collection[int], breaks_tell: bool
) -> str:
    """How these rows divide the table into sections, if they do."""
    if not lone:
        return ""
    after_break = [
        (each.after_empty_row and breaks_tell) or each.place - 1 in totals for each in lone
    ]
    is_first = lone[0].place <= len(header.legends)
    if any(after_break) and sum(after_break[is_first:]) >= 0.8 * len(lone[is_first:]):
        return "after breaks"
    lengths = [second.place - first.place for first, second in pairwise(lone)]
    return "from the top" if is_first and lengths and np.median(lengths) > 2 else ""


def _shape(label: str) -> str:
    """`Ann 12` is `Aa 0`."""
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in label
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))
