"""Each column's type and role, judged on all its rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import pandas as pd

from preplab.reading.amounts import may_hold_amounts
from preplab.reading.cells import GAPS, to_level, to_text
from preplab.reading.choices import lists_choices
from preplab.reading.dates import is_date, may_be_names, read_dates
from preplab.reading.judgement import FileConventions, Reading, spaced
from preplab.reading.markers import separate_markers
from preplab.reading.numbers import is_whole, read_plain
from preplab.reading.options import ColumnOptions, ColumnType, Note, Role
from preplab.reading.quantities import read_quantities
from preplab.runtime.errors import ColumnTypeError
from preplab.runtime.words import listing, quote

KEY_NAME = re.compile(r"(?i:(?:^|[\W_])(?:id|uuid|guid|key)$|^id[\W_])|[a-z](?:Id|ID|Key)$")
# A key's name, or one that a numbering of the rows often has.
ID_NAME = re.compile(
    KEY_NAME.pattern + r"|(?i:^(?:index|idx|row|row.?(?:id|num|number|names?)|no\.?|nr\.?|#"
    r"|column_1|unnamed: 0|__index_level_\d+__)$)"
)
DATE_NAME = re.compile(r"(?i)date|datum|fecha|day|joined|created|born|start|_(?:dt|at|on)$")


@dataclass(frozen=True)
class Column:
    """The decisions about one column.

    The fields from `unit` on hold new files to this one's unit, per cent scale and century.
    """

    name: str
    type: ColumnType
    identifier: bool
    convert: partial
    bare: bool
    notes: tuple[Note, ...]
    strays: int
    markers: tuple[str, ...] = ()
    unit: str | None = None
    currencies: tuple[str, ...] = ()
    largest_percentage: float = 0
    latest_year: int | None = None

    @classmethod
    def undetected(cls, name: str, kind: ColumnType, notes: tuple[Note, ...] = ()) -> Self:
        """For a column whose type was not judged from a file's cells."""
        return cls(
            name,
            kind,
            identifier=False,
            convert=partial(to_text),
            bare=False,
            notes=notes,
            strays=0,
        )

    def role(self, stated: ColumnOptions) -> Role:
        if stated.role:
            return stated.role
        return "keep" if self.type == "text" or (self.identifier and not stated.type) else "feature"


def judge(
    cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> tuple[Column, pd.Series]:
    """Decide what a column holds, and convert it."""
    name = str(cells.name)
    missing, notes = separate_markers(stated.missing, cells)
    if missing != stated.missing:
        stated = stated.model_copy(update={"missing": missing})
    kind, reading = _choose(name, cells, stated, conventions)
    strays = int(reading.strays.to_numpy().sum())
    if strays >= 5 and not reading.values.count():
        evidence = listing(reading.strays.index, 3)
        has_unit = kind == "number" and stated.unit
        wanted = f"numbers in {quote(stated.unit)}" if has_unit else f"{kind}s"
        raise ColumnTypeError(
            f"{quote(name)} should hold {wanted}, but it holds {evidence}. "
            f"Correct the file, or give the column another {'unit' if has_unit else 'type'}.",
            name,
            evidence,
        )
    notes += [*reading.notes, *(Note(f"read {quote(mark)} as a gap") for mark in reading.markers)]
    identifier = kind == "number" and reading.unit is None and _is_numbered_id(name, reading.values)
    if identifier and not stated.type:
        notes.append(Note("identifiers, so carried along by default"))
    if kind == "number" and not stated.type and _may_be_day_counts(name, reading.values):
        advice = "could be a spreadsheet's date serial numbers. If so, set the type to date"
        notes.append(Note(advice, doubt=True))
    column = Column(
        name,
        kind,
        identifier,
        reading.convert,
        reading.bare,
        tuple(notes),
        strays,
        tuple(reading.markers),
        reading.unit,
        reading.currencies,
        reading.largest_percentage,
        reading.latest_year,
    )
    return column, reading.values


def _choose(
    name: str, cells: pd.Series, stated: ColumnOptions, conventions: FileConventions
) -> tuple[ColumnType, Reading]:
    floats = cells.dtype == "float64"
    look = [] if floats else spaced(cells)
    is_open = stated.type in (None, "number") and not (stated.missing or stated.unit)
    may_be_plain = is_open and stated.decimal != "," and not DATE_NAME.search(name)
    if may_be_plain and (plain := read_plain(cells, look)):
        return "number", plain
    if stated.type == "number" or (not stated.type and (floats or stated.unit)):
        return "number", read_quantities(cells, look, stated, conventions)
    if stated.type == "date":
        return "date", read_dates(cells, stated, conventions)
    notes: list[Note] = []
    if not stated.type:
        if reading := _as_dates(name, cells, look, stated, conventions, notes):
            return "date", reading
        if reading := _as_numbers(cells, look, stated, conventions, notes):
            return "number", reading
    return _read_words(name, cells, stated, notes)


def _as_dates(
    name: str,
    cells: pd.Series,
    look: list[str],
    stated: ColumnOptions,
    conventions: FileConventions,
    notes: list[Note],
) -> Reading | None:
    """The dates, if that is what the cells are. If they nearly are, `notes` is told why not."""
    is_dated = sum(map(is_date, look[:12])) > len(look[:12]) / 2
    if not is_dated or (look[0].isdigit() and not DATE_NAME.search(name)):
        return None
    reading = read_dates(cells, stated, conventions)
    if may_be_names(reading):
        return None
    if reading.convincing:
        return reading
    notes.append(_kept_as_written("dates", reading))
    return None


def _as_numbers(
    cells: pd.Series,
    look: list[str],
    stated: ColumnOptions,
    conventions: FileConventions,
    notes: list[Note],
) -> Reading | None:
    """As `_as_dates`, for numbers with or without a unit."""
    if look and not may_hold_amounts(look):
        return None
    reading = read_quantities(cells, look, stated, conventions)
    if not reading.bare and not stated.decimal and lists_choices(cells, look, conventions):
        advice = "If they are decimals, set the type to number"
        notes.append(Note(f"read values such as `1,4` as several choices. {advice}", doubt=True))
    elif reading.is_code:
        if reading.values.count() > reading.strays.sum():
            notes.append(Note("leading zeros or very long numbers, kept as written"))
    elif reading.convincing and (reading.values.count() or set(reading.markers) <= {*GAPS}):
        return reading
    elif reading.unit and reading.values.nunique() > 10:
        notes.append(_kept_as_written(f"numbers in {quote(reading.unit)}", reading))
    elif reading.unit is None and reading.values.count() > reading.strays.sum():
        notes.append(_kept_as_written("numbers", reading))
    return None


def _kept_as_written(what: str, reading: Reading) -> Note:
    others = listing(reading.strays.index, 3)
    return Note(f"{what} mixed with {others}, kept as written", doubt=True)


def _read_words(
    name: str, cells: pd.Series, stated: ColumnOptions, notes: list[Note]
) -> tuple[ColumnType, Reading]:
    distinct = pd.Series(cells.unique()).astype("str").str.strip().dropna()
    is_gap = distinct.isin(GAPS)
    markers = [mark for mark in distinct[is_gap].unique().tolist() if mark]
    levels = distinct[~is_gap]
    real = _real_markers(levels) if stated.not_missing is None else stated.not_missing
    kind = stated.type or ("text" if is_free_text(name, levels, cells.count()) else "category")
    if kind == "text" and not stated.type:
        notes.append(Note("identifiers or free text, so carried along by default"))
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
