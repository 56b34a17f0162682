"""The least pandas that turns a column's cells into the values that PrepLab read.

PrepLab's own converters take any spelling. The script gets only the edits that this file needs.
They are tried on its distinct cells, and any cell that they get wrong is spelled out.
"""

from preplab.codegen.printer import Printer
from preplab.export.date_conversions import date_conversion
from preplab.export.number_conversions import number_conversion
from preplab.export.spellings import (
    CELLS,
    STRIP,
    Spellings,
    helpful,
    regex_edit,
    replacing,
)
from preplab.export.unit_conversions import unit_conversion
from preplab.reading.columns import Column


def conversion(spellings: Spellings, column: Column, printer: Printer) -> str:
    """An expression in CELLS."""
    given = column.convert.keywords
    if "unit" in given:
        return unit_conversion(spellings, given, printer)
    if column.type == "number":
        return number_conversion(spellings, given.get("decimal", "."), printer)
    if column.type == "date":
        return date_conversion(spellings, given, printer)
    return _words(spellings, printer)


def _words(spellings: Spellings, printer: Printer) -> str:
    start = CELLS if spellings.is_text else f"{CELLS}.astype(str)"
    code = helpful(
        spellings, start, [STRIP, ".str.normalize('NFC')", regex_edit(r"^(-?\d+)[.,]00?$", r"\1")]
    )
    found = spellings.result(code)
    wrong = spellings.wrong(found)
    return code + replacing(dict(zip(found[wrong], spellings.values[wrong], strict=True)), printer)
