"""The few rows of a file that could be totals, titles or the names of a second table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.header import Header
from preplab.reading.rows import text_rows
from preplab.reading.totals import (
    labelled_total,
)

Blocks = Callable[[], Iterable[pd.DataFrame]]

LABEL_COLUMNS = 3
MOST_SUSPECT_CELLS = 500_000  # Beyond this, such rows are simply what the data looks like.
SAMPLE_LABELS = 1000


@dataclass(frozen=True)
class Suspect:
    """`row` counts the empty rows too, and `place` does not. A lone row has one cell."""

    row: int
    place: int
    after_empty_row: bool
    cells: list[str]
    is_lone: bool


@dataclass
class Suspects:
    """Those among a file's `rows`. `labels` are from the first column of the ordinary ones."""

    found: list[Suspect] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    rows: int = 0
    breaks: int = 0  # Runs of empty rows.

    @classmethod
    def of(cls, blocks: Blocks, header: Header) -> Self | None:
        """None if there are too many to be the exception."""
        suspects, last = cls(), header.first_data_row - 1
        for block in filter(len, blocks()):
            after_empty, lone = np.diff(block.index, prepend=last) > 1, _lone(block, header)
            odd = _without_values(block, header, np.ones(len(block), dtype=bool))
            odd = odd | lone | _totals(block, header)
            places = np.flatnonzero(odd)
            if (len(suspects.found) + len(places)) * header.width > MOST_SUSPECT_CELLS:
                return None
            rows = text_rows(block.iloc[places, : header.width])
            suspects.found += [
                Suspect(block.index[at], suspects.rows + int(at), after_empty[at], cells, lone[at])
                for at, cells in zip(places, rows, strict=True)
            ]
            ordinary = block.iloc[:, header.body.used[0]][~odd]
            sample = ordinary.head(SAMPLE_LABELS - len(suspects.labels))
            suspects.labels += sample.dropna().str.strip().tolist()
            last = block.index[-1]
            suspects.rows += len(block)
            suspects.breaks += int(after_empty.sum())
        return suspects

    def above(self, end: Suspect) -> Self:
        return replace(
            self, found=[each for each in self.found if each.row < end.row], rows=end.place
        )

    @property
    def breaks_tell(self) -> bool:
        """Not so in a double-spaced file."""
        return self.breaks <= max(2, self.rows / 2)

    @cached_property
    def last_data_place(self) -> int:
        places = {each.place for each in self.found}
        return next((at for at in reversed(range(self.rows)) if at not in places), -1)


def label_columns(header: Header) -> list[int]:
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
    for place in label_columns(header):
        found |= labelled_total(block.iloc[:, place])
    return found


def has_suspects(block: pd.DataFrame, header: Header) -> bool:
    after_empty = np.diff(block.index, prepend=header.first_data_row - 1) > 1
    return bool(
        _lone(block, header).any()
        or _without_values(block, header, after_empty).any()
        or _totals(block, header).any()
    )
