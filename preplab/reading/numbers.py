"""Whether a column holds numbers, and with which decimal mark."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.cells import CURRENCY, NUMBER_GAPS, parse_numbers, to_number, to_text
from preplab.reading.judgement import FileConventions, Reading
from preplab.reading.options import ColumnOptions, Decimal, Note
from preplab.runtime.words import listing, quote

CLEAR: dict[Decimal, re.Pattern] = {
    ".": re.compile(r"-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))"),
    ",": re.compile(r"-?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))"),
}
PLAIN = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?")
PER_CENT_SIGNS = Note("read numbers with per cent signs (42% is 42)")
CODES_AS_NUMBERS = Note("read codes as numbers, without their leading zeros or last digits")
CODE = r"^\s*(?:0\d+|\+\d{9,}|-?\d{16,})\s*$"


def read_plain(cells: pd.Series, look: Sequence[str]) -> Reading | None:
    """The numbers, if every cell is blank or a number that leaves nothing to judge or to note.

    Most columns of a wide file are such, so this keeps clear of pandas and its cost for each call.
    """
    if not look or not all(map(PLAIN.fullmatch, look)):
        return None
    text = pa.array(cells)
    has_fractions = any(CLEAR["."].fullmatch(cell) and float(cell) % 1 for cell in look)
    numbers = _cast(text, pa.float64()) if has_fractions else _cast_whole(text)
    if numbers is None:
        return None
    return Reading(pd.Series(numbers, cells.index, copy=False), partial(to_number), bare=True)


def _cast(text: pa.Array, kind: pa.DataType) -> np.ndarray | None:
    try:
        text.slice(0, 200).cast(kind)  # A cast that fails is slow, so fail early.
        numbers = text.cast(kind).to_numpy(zero_copy_only=False).astype(float, copy=False)
    except pa.ArrowInvalid:
        return None
    return (
        numbers if np.count_nonzero(np.isfinite(numbers)) == len(text) - text.null_count else None
    )


def _cast_whole(text: pa.Array) -> np.ndarray | None:
    """The numbers, if all are whole, too short for codes and without a leading zero."""
    zeros = text.filter(pc.starts_with(text, "0"))
    return None if (pc.max(pc.binary_length(zeros)).as_py() or 0) > 1 else _cast(text, pa.int32())


def read_numbers(
    cells: pd.Series, look: Sequence[str], stated: ColumnOptions, conventions: FileConventions
) -> Reading:
    notes: list[Note] = []
    decimal: Decimal = "."
    counts = _cast_whole(pa.array(cells)) if look and all(map(str.isdigit, look)) else None
    if cells.dtype == "float64":
        values, bare = to_number(cells), False
    elif counts is not None:
        values, bare = pd.Series(counts, cells.index, copy=False), True
    else:
        decimal = stated.decimal or decimal_mark(cells, look, conventions, notes)
        cast = cast_bare(cells) if decimal == "." else None
        values, bare = to_number(cells, decimal) if cast is None else cast, cast is not None
        if not bare:
            notes += dress_notes(look, decimal)
    arguments = {"decimal": decimal} if decimal == "," else {}
    reading = Reading(values, partial(to_number, **arguments), notes, bare=bare)
    if not bare:
        reading.currencies = currencies_in(look)
    if counts is None:
        reading.account_for_gaps(cells, stated)
        reading.is_code = cells.dtype != "float64" and _is_code(cells, look, values)
        if reading.is_code and stated.type:
            notes.append(CODES_AS_NUMBERS)
    if stated.missing:
        reading.convert = partial(reading.convert, missing=stated.missing)
        reading.values, reading.bare = reading.convert(values), False
    return reading


def cast_bare(cells: pd.Series) -> pd.Series | None:
    """The numbers, if `pd.read_csv` with the gap markers would read every cell."""
    text = pa.array(cells)
    numbers = _cast(text, pa.float64())
    if numbers is None:
        gaps = pc.is_in(text, pa.array(NUMBER_GAPS, text.type))
        numbers = _cast(pc.if_else(gaps, None, text), pa.float64())
    return None if numbers is None else pd.Series(numbers, cells.index, copy=False)


def decimal_evidence(text: pd.Series) -> tuple[Decimal | None, pd.Series]:
    """The mark that more cells need, if any does, and the cells that fit both with two meanings."""
    point, comma = parse_numbers(text, "."), parse_numbers(text, ",")
    lead = point.count() - comma.count()
    twofold = text[point.notna() & comma.notna() & (point != comma)]
    return "." if lead > 0 else "," if lead < 0 else None, twofold


def decimal_mark(
    cells: pd.Series, look: Sequence[str], conventions: FileConventions, notes: list[Note]
) -> Decimal:
    clear = [mark for mark, form in CLEAR.items() if any(map(form.fullmatch, look))]
    if len(clear) == 1:
        return clear[0]
    marked = cells.str.contains(".", regex=False) | cells.str.contains(",", regex=False)
    text = to_text(pd.Series(cells[marked.fillna(False)].unique())).dropna()
    if text.empty:
        return "."
    mark, twofold = decimal_evidence(text)
    if mark or conventions.decimal or twofold.empty:
        return mark or conventions.decimal or "."
    mark = guess_decimal(twofold.iloc[0], conventions)
    notes.append(guess_note(twofold.iloc[0], mark))
    return mark


def guess_decimal(cell: str, conventions: FileConventions) -> Decimal:
    """A lone point is a decimal point in any file; a lone comma depends on where it came from."""
    return conventions.likely_decimal if "," in cell else "."


def guess_note(cell: str, mark: Decimal) -> Note:
    taken, other = (parse_numbers(pd.Series([cell]), m)[0] for m in (mark, ".,".replace(mark, "")))
    advice = "Set the number format if that is wrong"
    return Note(f"read {quote(cell)} as {taken:g}, not {other:g}. {advice}", doubt=True)


def currencies_in(look: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(CURRENCY, "\n".join(look)))))


def dress_notes(look: Sequence[str], decimal: Decimal) -> list[Note]:
    text = "\n".join(look)
    group = "," if decimal == "." else "."
    found = {
        "decimal commas": decimal == "," and "," in text,
        "thousands marks": re.search(rf"\d[{group} '’\xa0\u202f]\d\d\d", text),
        "currency signs": (signs := currencies_in(look)),
        "brackets as minus": "(" in text,
    }
    notes = [Note(f"read numbers with {what}") for what, seen in found.items() if seen]
    if "%" in text:
        notes.append(PER_CENT_SIGNS)
    if len(signs) > 1:
        notes.append(Note(f"mixes {listing(signs)}, and the amounts were not converted", True))
    return notes


def _is_code(cells: pd.Series, look: Sequence[str], values: pd.Series) -> bool:
    """Whether the digits matter as written: leading zeros, or more than a float can hold."""
    if not is_whole(values):
        return any(re.fullmatch(r"0\d\d+", cell) for cell in look)
    return bool(pc.any(pc.match_substring_regex(pa.array(cells), CODE)).as_py())


def is_whole(values: pd.Series) -> bool:
    numbers = values.to_numpy()
    return not any((np.floor(part) < part).any() for part in (numbers[:100], numbers))
