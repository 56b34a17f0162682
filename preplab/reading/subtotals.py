"""Which rows that are labelled as totals really add up."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from preplab.reading.header import Header
from preplab.reading.rows import is_value
from preplab.reading.suspects import Blocks, Suspect, Suspects, label_columns
from preplab.reading.totals import (
    MOST_SUMMED_COLUMNS,
    TOTAL,
    adds_up,
    equal_sums,
    numbers_at,
)

MOST_GROUPS_IN_A_TOTAL = 100


def total_label(suspect: Suspect, header: Header) -> tuple[int, str]:
    labels = ((place, suspect.cells[place]) for place in label_columns(header))
    return next(((place, label) for place, label in labels if TOTAL.search(label)), (0, ""))


def proven_totals(
    suspects: Suspects, header: Header, blocks: Blocks, end: float, ends_known: bool
) -> tuple[list[Suspect], list[str]]:
    """The rows of each label that mostly adds up, and the labels of last rows that do not.

    The table stops before the row `end`. With `ends_known`, its last rows are data.
    """
    typed = header.body.typed
    claims = [
        each
        for each in suspects.found
        if total_label(each, header)[1] and any(is_value(each.cells[place]) for place in typed)
    ]
    if not claims:
        return [], []
    labels = [total_label(claim, header) for claim in claims]
    counts, proofs = Counter(labels), Counter[tuple[int, str]]()
    for label, holds in zip(labels, _sums_hold(claims, header, blocks, end), strict=True):
        proofs[label] += holds
    proven, unproven = [], []
    for claim, label in zip(claims, labels, strict=True):
        is_last = claim.place > suspects.last_data_place and counts[label] == 1
        if is_last and ends_known:
            continue
        if proofs[label] > counts[label] / 2:
            proven.append(claim)
        elif counts[label] == 1 and (proofs.total() or is_last):
            unproven.append(label[1])
    return proven, unproven


def _sums_hold(claims: Sequence[Suspect], header: Header, blocks: Blocks, end: float) -> list[bool]:
    """Whether each claim is the sum of the groups above it, or of the rows below it."""
    stated = Counter(at for each in claims for at in header.body.typed if each.cells[at])
    places = sorted(place for place, _ in stated.most_common(MOST_SUMMED_COLUMNS))
    decimal = header.body.decimal
    claimed = numbers_at(pd.DataFrame([each.cells for each in claims]), places, decimal)
    sums, terms = _running_sums(blocks, [each.row for each in claims], places, decimal, end)
    holds, hints = [], []
    for at, claim in enumerate(claimed):
        starts = [0, *range(max(1, at - MOST_GROUPS_IN_A_TOTAL), at + 1), at + 1, at + 1]
        stops = [*[at + 1] * (len(starts) - 2), at + 2, -1]
        own = sums[stops] - sums[starts], terms[stops] - terms[starts]
        holds.append(bool(adds_up(claim, *own).any()))
        is_equal = equal_sums(claim, sums[at + 1] - sums[at])
        hints.append((terms[at + 1] - terms[at])[is_equal].max(initial=0))
    # One column of a small group proves little, unless most other groups add up as well.
    telling = sum(whole or terms > 1 for whole, terms in zip(holds, hints, strict=True))
    is_usual = telling >= max(2, len(holds) / 2)
    return [whole or (is_usual and terms > 0) for whole, terms in zip(holds, hints, strict=True)]


def _running_sums(
    blocks: Blocks, rows: Sequence[int], places: Sequence[int], decimal: str, end: float
) -> tuple[np.ndarray, np.ndarray]:
    """Sums and counts of terms from the top: none, down to each of the rows, and to the end."""
    sums, terms = np.zeros((2, len(rows) + 2, len(places)))
    for block in blocks():
        data = block[~block.index.isin(rows) & (block.index < end)]
        numbers = np.nan_to_num(numbers_at(data, places, decimal))
        groups = np.searchsorted(rows, data.index) + 1
        np.add.at(sums, groups, numbers)
        np.add.at(terms, groups, numbers != 0)
    return sums.cumsum(axis=0), terms.cumsum(axis=0)
