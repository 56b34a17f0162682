"""What a workbook's formats say about its cells, which pandas leaves out."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path


def per_cent_text(cell: str) -> str:
    """A workbook shows 31% and stores 0.31. Text, such as a typed `31%`, stays as it is."""
    is_number = re.fullmatch(r"-?\d+(\.\d+)?(e[-+]\d+)?", cell)
    return f"{float(cell) * 100:.15g}%" if is_number else cell


def duration_text(duration: timedelta) -> str:
    """`36:00:00` for a day and a half."""
    hours, rest = divmod(abs(duration), timedelta(hours=1))
    sign = "-" if duration < timedelta() else ""
    return f"{sign}{hours}{str(timedelta(0, rest.seconds, rest.microseconds))[1:]}"


def column_number(letters: bytes) -> int:
    """0 for A, and 26 for AA."""
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def styled_rows(path: Path, part: str, styles: Sequence[int]) -> dict[int, list[int]]:
    """For each column of an xlsx sheet, the rows of the numbers that have one of these styles."""
    has_style = rf'(?=[^>]*?\bs="(?:{"|".join(map(str, styles))})")'
    cell = rf'c {has_style}(?![^>]*?\bt="[^n])[^>]*?\br="([A-Z]+)(\d+)"[^>/]*>'
    with zipfile.ZipFile(path) as archive:
        cells = re.findall(cell.encode(), archive.read(part))
    rows = defaultdict(list)
    for letters, row in cells:
        rows[column_number(letters)].append(int(row) - 1)
    return rows
