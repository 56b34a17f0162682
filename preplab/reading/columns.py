"""Each column's type and role, judged on all its rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from preplab.reading.cells import GAPS, to_level, to_text
from preplab.reading.dates import date_format, read_dates
from preplab.reading.header import is_value
from preplab.reading.judgement import FileConventions, Reading, spaced
from preplab.reading.numbers import is_whole, read_numbers
from preplab.reading.options import ColumnOptions, ColumnType, Note, Role
from preplab.runtime.errors import ColumnTypeError
from preplab.runtime.words import listing, quote

ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key)$|^id[\W_])|[a-z](?:Id|ID|Key)$"
    r"|(?i:^(?:index|idx|row|row.?(?:id|num|number|names?)|no\.?|nr\.?|#|column_1|unnamed: 0"
    r"|__index_level_\d+__)$)"
)
DATE_NAME = re.compile(r"(?i)date|datum|fecha|day|joined|created|born|start|_(?:dt|at|on)$")


@dataclass(frozen=True)
class Column:
    """The decisions about one column."""

    name: str
    type: ColumnType
    identifier: bool
    convert: partial
    bare: bool
    notes: tuple[Note, ...]
    strays: int
    markers: tuple[str, ...] = ()

    def role(self, stated: ColumnOptions) -> Role:
        if stated.role:
            return stated.role
        return "keep" if self.type == "text" or (self.identifier and not stated.type) else "feature"


def judge(
    cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> tuple[Column, pd.Series]:
    """Decide what a column holds, and convert it."""
    name = str(cells.name)
    kind, reading = _choose(name, cells, stated, conventions)
    strays = int(reading.strays.sum())
    if strays >= 5 and not reading.values.count():
        evidence = listing(reading.strays.index, 3)
        raise ColumnTypeError(
            f"{quote(name)} should hold {kind}s, but it holds {evidence}. "
            "Correct the file, or give the column another type.",
            name,
            evidence,
        )
    notes = [*reading.notes, *(Note(f"read {quote(mark)} as a gap") for mark in reading.markers)]
    identifier = kind == "number" and _is_numbered_id(name, reading.values)
    if identifier and not stated.type:
        notes.append(Note("identifiers, carried along and not prepared"))
    if kind == "number" and not stated.type and _may_be_day_counts(name, reading.values):
        advice = "could be a spreadsheet's date serial numbers. If so, set the type to date"
        notes.append(Note(advice, doubt=True))
    marks = tuple(reading.markers)
    column = Column(
        name, kind, identifier, reading.convert, reading.bare, tuple(notes), strays, marks
    )
    return column, reading.values


def _choose(
    name: str, cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> tuple[ColumnType, Reading]:
    floats = cells.dtype == "float64"
    look = [] if floats else spaced(cells)
    if stated.type == "number" or (floats and not stated.type):
        return "number", read_numbers(cells, look, stated, conventions)
    if stated.type == "date":
        return "date", read_dates(cells, stated, conventions)
    notes = []
    if not stated.type:
        dated = sum(date_format(cell) is not None for cell in look[:12]) > len(look[:12]) / 2
        if dated and (not look[0].isdigit() or DATE_NAME.search(name)):
            reading = read_dates(cells, stated, conventions)
            if reading.convincing:
                return "date", reading
            notes.append(_kept_as_written("dates", reading))
        if not look or sum(is_value(c) and not c.isalpha() for c in look) > len(look) / 2:
            reading = read_numbers(cells, look, stated, conventions)
            if reading.is_code:
                notes.append(Note("leading zeros or very long numbers, kept as written"))
            elif reading.convincing and (reading.values.count() or set(reading.markers) <= {*GAPS}):
                return "number", reading
            elif reading.values.count() > reading.strays.sum():
                notes.append(_kept_as_written("numbers", reading))
    return _read_words(name, cells, stated, notes)


def _kept_as_written(what: str, reading: Reading) -> Note:
    others = listing(reading.strays.index, 3)
    return Note(f"{what} mixed with {others}, kept as written", doubt=True)


def _read_words(
    name: str, cells: pd.Series, stated: ColumnOptions, notes: list[Note]
) -> tuple[ColumnType, Reading]:
    distinct = pd.Series(cells.unique()).astype("str").str.strip().dropna()
    markers = distinct[distinct.isin(GAPS) & (distinct != "")].unique().tolist()
    levels = distinct[~distinct.isin(GAPS)]
    real = _real_markers(levels) if stated.not_missing is None else stated.not_missing
    kind = stated.type or ("text" if is_free_text(name, levels, cells.count()) else "category")
    if kind == "text" and not stated.type:
        notes.append(Note("identifiers or free text, carried along and not prepared"))
    notes += [Note(f"kept {quote(mark)} as a level of its own") for mark in markers if mark in real]
    arguments: dict[str, Any] = {"missing": stated.missing, "not_missing": real}
    arguments |= {"merge": stated.merge} if kind == "category" else {}
    converter: Callable = to_text if kind == "text" else to_level
    convert = partial(converter, **{key: value for key, value in arguments.items() if value})
    gaps = [mark for mark in markers if mark not in real]
    return kind, Reading(convert(cells), convert, notes, gaps)


def _real_markers(levels: pd.Series) -> list[str]:
    """`NA` among two-letter codes is Namibia or North America; `-` beside `+` is a sign."""
    is_coded = len(levels) and levels.head(1000).str.fullmatch("[A-Z]{2}").all()
    return ["NA"] if is_coded else ["-"] if (levels == "+").any() else []


def is_free_text(name: str, levels: pd.Series, rows: int) -> bool:
    share = len(levels) / max(1, rows)
    if ID_NAME.search(name) and share >= 0.9:
        return rows > 1
    if rows < 20:
        return False
    return share >= 0.9 or (share > 0.5 and levels.head(1000).str.count(" ").mean() >= 4)


def _may_be_day_counts(name: str, values: pd.Series) -> bool:
    return bool(DATE_NAME.search(name)) and 25_000 < values.min() <= values.max() < 55_000


def _is_numbered_id(name: str, values: pd.Series) -> bool:
    if not ID_NAME.search(name) or not is_whole(values):
        return False
    return values.count() > 1 and values.nunique() >= 0.9 * values.count()
