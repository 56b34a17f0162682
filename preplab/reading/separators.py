"""What divides a text file's lines into values."""

import csv
import re
from collections.abc import Iterable
from typing import Any

from preplab.reading.aligned import is_spaced

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe"}
SPACES = "spaces"
SEPARATOR_TITLES = {**SEPARATORS, " ": "space", SPACES: "runs of spaces"}


csv.field_size_limit(2**31 - 1)


def record_reader(lines: Iterable[str], separator: str, padded: bool, quoted: bool = True) -> Any:
    if separator == SPACES:
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        separator, padded = " ", True
    quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, skipinitialspace=padded, quoting=quoting)


def detect_separator(start: str) -> str:
    if stated := re.match(r'(?i)"?sep=([\t,;|])', start):
        return stated[1]
    lines = [
        line[:2000] for line in re.split(r"\r\n?|\n", start, maxsplit=100)[:100] if line.strip()
    ]
    rows = [line for line in lines if not line.startswith("#")] or lines
    if rows[1:] and not set(rows[0]) & set(SEPARATORS):
        commas = [line for line in rows[1:] if re.fullmatch(r"-?[\d.]+(,\d+)?", line.strip())]
        if len(commas) == len(rows) - 1:
            return ";"  # One named column of numbers with decimal commas.
    if is_spaced(rows):
        return SPACES
    present = [mark for mark in SEPARATORS if any(mark in line for line in rows)]
    if len(present) < 2:
        scarce = present and sum(present[0] in line for line in rows) <= len(rows) / 4
        return "," if not present or (scarce and present[0] not in rows[-1]) else present[0]
    import clevercsv  # Slow to import, and most files have only one of the separators.

    dialect = clevercsv.Sniffer().sniff("\n".join(rows[:40]) + "\n", delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else ","
