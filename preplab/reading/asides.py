"""Rows within a file that are no data: subtotals, section titles and a second table.

A quick look picks out the few rows that could be. Only if there are any is the whole file
surveyed for evidence, so the outcome does not depend on the size of its blocks.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.footer import REMARK, text_rows
from preplab.reading.header import BLANKS, Header, filled, is_value
from preplab.reading.legends import NO_ANSWER
from preplab.reading.totals import (
    MOST_SUMMED_COLUMNS,
    TOTAL,
    adds_up,
    equal_sums,
    labelled_total,
    numbers_of,
)

Blocks = Callable[[], Iterable[pd.DataFrame]]

LABEL_COLUMNS = 3
MOST_SUSPECT_CELLS = 500_000  # Beyond this, such rows are simply what the data looks like.
MOST_GROUPS_IN_A_TOTAL = 100
MOST_TITLE_LINES = 3
SAMPLE_LABELS = 1000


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
        if self.found is None and _is_suspicious(block, header):
            self.found = _Evidence(blocks, header, spanned, ends_known).judge()
        return self.found or NOTHING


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


@dataclass(frozen=True)
class _Suspect:
    """`row` counts the empty rows too, and `place` does not."""

    row: int
    place: int
    after_gap: bool
    cells: list[str]
    is_lone: bool


def _label_columns(header: Header) -> list[int]:
    body = header.body
    return sorted({*body.used[:1], *body.labels[:LABEL_COLUMNS]}) if body.typed else []


def _lone(block: pd.DataFrame, header: Header) -> np.ndarray:
    """The rows with a cell in the table's first column, and none in any other."""
    used = header.body.used
    if len(used) < 2:
        return np.zeros(len(block), dtype=bool)
    lone = block.iloc[:, used[0]].notna().to_numpy(copy=True)
    for place in range(block.shape[1]):
        if place != used[0] and lone.any():
            lone &= block.iloc[:, place].isna().to_numpy()
    return lone


def _without_values(block: pd.DataFrame, header: Header, among: np.ndarray) -> np.ndarray:
    rows = among & bool(header.body.typed)
    for place in header.body.typed:
        if rows.any():
            cells = pa.array(block.iloc[:, place]).filter(rows)
            values = pc.match_substring_regex(cells, r"^\PL*\d").fill_null(False)
            rows[rows] = ~np.asarray(values)
    return rows


def _totals(block: pd.DataFrame, header: Header) -> np.ndarray:
    found = np.zeros(len(block), dtype=bool)
    for place in _label_columns(header):
        found |= labelled_total(block.iloc[:, place])
    return found


def _is_suspicious(block: pd.DataFrame, header: Header) -> bool:
    after_gap = np.diff(block.index, prepend=header.first_data_row - 1) > 1
    return bool(
        _lone(block, header).any()
        or _without_values(block, header, after_gap).any()
        or _totals(block, header).any()
    )


def _shape(label: str) -> str:
    """`Ann 12` is `Aa 0`."""
    kinds = (
        "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in label
    )
    return re.sub(r"(.)\1+", r"\1", "".join(kinds))


class _Evidence:
    def __init__(
        self, blocks: Blocks, header: Header, spanned: Collection[int], ends_known: bool
    ) -> None:
        self.blocks, self.header, self.spanned = blocks, header, spanned
        self.ends_known, self.lead = ends_known, header.body.used[0]
        self.suspects: list[_Suspect] = []
        self.labels: list[str] = []  # From the first column of ordinary rows.
        self.rows = self.gaps = 0

    def judge(self) -> Asides:
        if not self._collect():
            return NOTHING
        second = None if self.ends_known else self._second_table()
        if second:
            self.suspects = [each for each in self.suspects if each.row < second.row]
            self.rows = second.place
        totals, unproven = self._proven_totals(second.row if second else np.inf)
        titles, unsure = self._titles({each.place for each in totals})
        by_column = defaultdict(list)
        for column, label in dict.fromkeys(map(self._total_label, totals)):
            by_column[column].append(label)
        starts = second.cells if second else []
        return Asides(dict(by_column), titles, starts, [*unproven, *unsure])

    def _collect(self) -> bool:
        last = self.header.first_data_row - 1
        for block in filter(len, self.blocks()):
            after_gap, lone = np.diff(block.index, prepend=last) > 1, _lone(block, self.header)
            odd = _without_values(block, self.header, np.ones(len(block), dtype=bool))
            places = np.flatnonzero(odd := odd | lone | _totals(block, self.header))
            if (len(self.suspects) + len(places)) * self.header.width > MOST_SUSPECT_CELLS:
                return False
            rows = text_rows(block.iloc[places, : self.header.width])
            self.suspects += [
                _Suspect(block.index[at], self.rows + int(at), after_gap[at], cells, lone[at])
                for at, cells in zip(places, rows, strict=True)
            ]
            ordinary = block.iloc[:, self.lead][~odd].head(SAMPLE_LABELS - len(self.labels))
            self.labels += ordinary.dropna().str.strip().tolist()
            last, self.rows = block.index[-1], self.rows + len(block)
            self.gaps += int(after_gap.sum())
        return True

    @property
    def _gaps_tell(self) -> bool:
        """Not so in a double-spaced file."""
        return self.gaps <= max(2, self.rows / 2)

    @cached_property
    def _last_data_place(self) -> int:
        places = {each.place for each in self.suspects}
        return next((at for at in reversed(range(self.rows)) if at not in places), -1)

    def _second_table(self) -> _Suspect | None:
        """Its first row: new names below an empty row, or the titles right above those."""
        by_place = {each.place: each for each in self.suspects}
        for names in self.suspects if self._gaps_tell else ():
            if names.place + 1 < self.rows and self._has_new_names(names):
                first = names
                for _ in range(MOST_TITLE_LINES):
                    above = by_place.get(first.place - 1)
                    first = above if above and above.is_lone and not first.after_gap else first
                above = by_place.get(first.place - 1)
                first = above if above and above.is_lone and above.after_gap else first
                if first.after_gap and first.place > len(self.header.legends) + 1:
                    return first
        return None

    def _has_new_names(self, suspect: _Suspect) -> bool:
        cells, typed = suspect.cells, self.header.body.typed
        words = filled(cells)
        if len(words) < 2 or len(set(words)) < len(words) or REMARK.match(words[0]):
            return False
        is_own = any(cells[: len(row)] == row for row in (*self.header.rows, *self.header.legends))
        if is_own or any(is_value(w) or w in BLANKS or NO_ANSWER.fullmatch(w) for w in words):
            return False
        # A row that leaves the values blank is a row with gaps, unless it is narrower as well.
        labels_blank = any(not cells[place] for place in self.header.body.labels)
        is_new = cells[self.lead] not in self.labels
        return is_new and (any(cells[place] for place in typed) or labels_blank)

    def _total_label(self, suspect: _Suspect) -> tuple[int, str]:
        labels = ((place, suspect.cells[place]) for place in _label_columns(self.header))
        return next(((place, label) for place, label in labels if TOTAL.search(label)), (0, ""))

    def _proven_totals(self, end: float) -> tuple[list[_Suspect], list[str]]:
        """The rows of each label that mostly adds up, and the labels of last rows that do not."""
        typed = self.header.body.typed
        claims = [
            each
            for each in self.suspects
            if self._total_label(each)[1] and any(is_value(each.cells[place]) for place in typed)
        ]
        if not claims:
            return [], []
        labels = list(map(self._total_label, claims))
        counts, proofs = Counter(labels), Counter[tuple[int, str]]()
        for label, holds in zip(labels, self._sums_hold(claims, end), strict=True):
            proofs[label] += holds
        proven, unproven = [], []
        for claim, label in zip(claims, labels, strict=True):
            is_last = claim.place > self._last_data_place and counts[label] == 1
            if is_last and self.ends_known:
                continue
            if proofs[label] > counts[label] / 2:
                proven.append(claim)
            elif counts[label] == 1 and (proofs.total() or is_last):
                unproven.append(label[1])
        return proven, unproven

    def _sums_hold(self, claims: Sequence[_Suspect], end: float) -> list[bool]:
        """Whether each claim is the sum of the groups above it, or of the rows below it."""
        stated = Counter(at for each in claims for at in self.header.body.typed if each.cells[at])
        places = sorted(place for place, _ in stated.most_common(MOST_SUMMED_COLUMNS))
        decimal = self.header.body.decimal
        claimed = numbers_of(pd.DataFrame([each.cells for each in claims]), places, decimal)
        sums, terms = self._running_sums([each.row for each in claims], places, end)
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
        return [
            whole or (is_usual and terms > 0) for whole, terms in zip(holds, hints, strict=True)
        ]

    def _running_sums(
        self, rows: Sequence[int], places: Sequence[int], end: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sums and counts of terms from the top: none, down to each of the rows, and to the end."""
        sums, terms = np.zeros((2, len(rows) + 2, len(places)))
        for block in self.blocks():
            data = block[~block.index.isin(rows) & (block.index < end)]
            numbers = np.nan_to_num(numbers_of(data, places, self.header.body.decimal))
            groups = np.searchsorted(rows, data.index) + 1
            np.add.at(sums, groups, numbers)
            np.add.at(terms, groups, numbers != 0)
        return sums.cumsum(axis=0), terms.cumsum(axis=0)

    def _titles(self, totals: Collection[int]) -> tuple[list[str], list[str]]:
        """The labels of lone cells that are titles or notes, and of those that only may be."""
        lone = [
            each
            for each in self.suspects
            if each.is_lone
            and each.place < self._last_data_place
            and each.cells[self.lead] not in BLANKS
            and not (self.lead in self.header.body.typed and is_value(each.cells[self.lead]))
        ]
        opens = self._open_sections(lone, totals)
        shapes, repeats = set(map(_shape, self.labels)), len({*self.labels}) * 2 <= len(self.labels)
        titles, unsure = {}, {}
        for each in lone:
            label = each.cells[self.lead]
            is_level = label in self.labels
            is_misplaced = self.lead in self.header.body.typed
            stands_out = not is_level and (repeats or _shape(label) not in shapes)
            if (
                each.row in self.spanned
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

    def _open_sections(self, lone: Sequence[_Suspect], totals: Collection[int]) -> str:
        """How these rows divide the table into sections, if they do."""
        if not lone:
            return ""
        after_break = [
            (each.after_gap and self._gaps_tell) or each.place - 1 in totals for each in lone
        ]
        is_first = lone[0].place <= len(self.header.legends)
        if any(after_break) and sum(after_break[is_first:]) >= 0.8 * len(lone[is_first:]):
            return "after breaks"
        lengths = [second.place - first.place for first, second in pairwise(lone)]
        return "from the top" if is_first and lengths and np.median(lengths) > 2 else ""
