"""What calamine does not tell of xls and ods files: cells in per cent, and the merges of ods."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from preplab.reading.xlsx import Range, RowsByColumn, shows_per_cent

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def xls_per_cent(path: Path, name: str) -> RowsByColumn:
    import xlrd  # Few files are this old.

    with xlrd.open_workbook(path, formatting_info=True, on_demand=True) as book:
        codes = {key: form.format_str or "" for key, form in book.format_map.items()}
        styles = {
            xf.xf_index for xf in book.xf_list if shows_per_cent(codes.get(xf.format_key, ""))
        }
        if not styles:
            return {}
        sheet, found = book.sheet_by_name(name), defaultdict(list)
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.xf_index in styles and cell.ctype == xlrd.XL_CELL_NUMBER:
                    found[column].append(row)
        return found


def ods_formats(path: Path, name: str) -> tuple[RowsByColumn, list[Range]]:
    """A sheet's cells in per cent, and its merged ranges."""
    per_cent: RowsByColumn = defaultdict(list)
    merged, row = [], 0
    for cells in _ods_rows(path, name):
        rows, column = _count(cells, "rows-repeated"), 0
        for cell in cells:
            columns = _count(cell, "columns-repeated")
            if cell.get(VALUE_TYPE) == "percentage":
                for place in range(column, column + columns):
                    per_cent[place] += range(row, row + rows)
            last = (
                row + _count(cell, "rows-spanned") - 1,
                column + _count(cell, "columns-spanned") - 1,
            )
            if last != (row, column):
                merged.append(((row, column), last))
            column += columns
        row += rows
    return per_cent, merged


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{TABLE}number-{what}", 1))


def _ods_rows(path: Path, name: str) -> Iterator[ElementTree.Element]:
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
        if b'"percentage"' not in content and b"-spanned" not in content:
            return
        del content
        sheet = None
        for event, element in ElementTree.iterparse(archive.open("content.xml"), ("start", "end")):
            if event == "start" and element.tag == f"{TABLE}table":
                sheet = element.get(f"{TABLE}name")
            elif event == "end" and element.tag == f"{TABLE}table-row":
                if sheet == name:
                    yield element
                element.clear()
