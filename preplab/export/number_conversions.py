"""The pandas that reads a column of numbers."""

import re

import numpy as np
import pandas as pd

from preplab.codegen.printer import Printer
from preplab.export.spellings import (
    AS_FLOAT,
    CELLS,
    DECIMAL_COMMA,
    LENIENT,
    MOST_NAMED_STRAYS,
    Spellings,
    helpful,
    regex_edit,
    replacing,
)
from preplab.reading.cells import CURRENCY


def number_conversion(spellings: Spellings, decimal: str, printer: Printer) -> str:
    if spellings.is_text:
        return numbers_in_text(spellings, decimal, printer)
    code = CELLS + AS_FLOAT
    return code + _as_gaps(spellings.result(code)[spellings.values.isna()], spellings)


def _as_gaps(lost: pd.Series, spellings: Spellings) -> str:
    """For numbers that stand for a gap."""
    codes = sorted(set(lost[~lost.isin(spellings.values)].dropna()))
    listed = ", ".join(repr(code).replace("inf", "np.inf").removesuffix(".0") for code in codes)
    return f".replace([{listed}], np.nan)" if codes else ""


def numbers_in_text(
    spellings: Spellings, decimal: str, printer: Printer, start: str = CELLS
) -> str:
    """`start` gives the text to read, such as the cells without their unit."""
    every = spellings.edited(start)
    # A column can have a million spellings, but an edit treats those of one shape alike.
    shapes, is_gap = every.shapes(), every.values.isna()
    is_example = ~is_gap & ~shapes.mask(is_gap, -2).duplicated()
    known = every.where(is_example)
    text = "\n".join(known.cells.str.replace(r"\d+", "", regex=True).unique())
    words = sorted({sign for sign in re.findall(CURRENCY, text) if len(sign) > 1}, reverse=True)
    rest = re.sub("|".join(map(re.escape, words)), "", text)
    marks = sorted(set(rest) - set("\n.,eE+-−–("))
    group = "," if decimal == "." else "."
    # Only before whole groups, so that another file's `1,5` is refused and never becomes 15.
    digits = r"\d\d,|\d{3}" if known.cells.str.contains(r",\d\d,").any() else r"\d{3}"
    junk = [*map(re.escape, words), *([f"[{''.join(map(_in_class, marks))}]"] if marks else [])]
    edits = [
        *([f".str.replace({(words + marks)[0]!r}, '')"] if len(words + marks) == 1 else []),
        *([regex_edit("|".join(junk), "")] if len(words + marks) > 1 else []),
        *([regex_edit(f"{re.escape(group)}(?={digits})", "")] if group in rest else []),
        *(f".str.replace({sign!r}, '-')" for sign in "(−–" if sign in text),
        regex_edit(r"(.*\d)-$", r"-\1"),
        *([DECIMAL_COMMA] if decimal == "," else []),
    ]
    chain = helpful(known, CELLS, edits, _lenient).removeprefix(CELLS)
    misread = shapes[is_example][known.wrong(known.result(_lenient(CELLS + chain)))]
    spellings = every.where(is_gap | shapes.isin(misread))
    found = spellings.result(_lenient(CELLS + chain))
    gaps = _as_gaps(found[spellings.values.isna()], every)
    coded = spellings.values.isna() & found.notna() & ~found.isin(every.values)
    strays = spellings.values.isna() & found.isna()
    is_lenient = strays.sum() > MOST_NAMED_STRAYS
    close = np.isclose(found, spellings.values, rtol=1e-14, atol=0)
    wrong = ~(close | coded | (strays & is_lenient))
    fixes = {
        cell: np.nan if np.isnan(value) else np.format_float_positional(value).replace(".", decimal)
        for cell, value in zip(spellings.cells[wrong], spellings.values[wrong], strict=True)
    }
    code = start + replacing(fixes, printer) + chain
    return (_lenient(code) if is_lenient else code + AS_FLOAT) + gaps


def _lenient(text: str) -> str:
    return f"pd.to_numeric({text}{LENIENT}){AS_FLOAT}"


def _in_class(mark: str) -> str:
    return f"\\{mark}" if mark in "\\]^[" else mark
