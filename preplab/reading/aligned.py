"""Text whose columns are set apart by spaces, as instruments and older programs write it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise

import numpy as np

from preplab.reading.rows import BLANKS, is_value, value_columns

FIELD = re.compile(r'"[^"]*"|\S+')
NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?")
LONGEST_LINE = 2**16


def is_spaced(lines: Sequence[str]) -> bool:
    """Whether spaces divide the lines alike, and not as the words of one column of text."""
    body = lines[len(lines) // 2 :]
    if len(lines) < 3 or _has_separator(body):
        return False
    rows = [FIELD.findall(line) for line in lines]
    width, alike = Counter(map(len, rows[len(lines) // 2 :])).most_common(1)[0]
    if width < 2 or alike < len(body):
        return False
    first = 1 + max((place for place, row in enumerate(rows) if len(row) != width), default=-1)
    columns = zip(*rows[min(len(rows) - 2, len(rows) // 2) :], strict=False)
    numbers = sum(_all_numbers([c for c in column if c not in BLANKS]) for column in columns)
    is_padded = any(re.search(r"\S  +\S", line) for line in body)
    if first:  # The line above is a title, or the name of a single column.
        has_names = not any(map(is_value, rows[first]))
        is_plain = first > 1 and numbers == width and is_padded
        return is_plain or (has_names and bool(value_columns(rows[first + 1 :])))
    return numbers > 1 or (is_padded and (numbers > 0 or len(column_starts(lines)) == width))


def with_titles_whole(records: list[list[str]]) -> list[list[str]]:
    """Spaces divide a title into words too, and it could then pass for a header."""
    rows = [record for record in records if record]
    width = len(rows[-1]) if rows else 0
    start = len(records)
    while start and len(records[start - 1]) in (0, width):
        start -= 1
    if start > len(records) / 2:
        return records
    return [[" ".join(record)] for record in records[:start]] + records[start:]


def _has_separator(lines: Sequence[str]) -> bool:
    """Commas within numbers, and a tab among runs of spaces, do not count."""
    bare = [re.sub(r'"[^"]*"', "", line) for line in lines]
    if all("  " in line and re.search(r"\d +[-\d].* +[-\d]", line) for line in bare):
        bare = [re.sub(r"\t|(?<=\d),(?=\d)", "", line) for line in bare]
    return sum(bool(re.search(r"[,;|\t]", line)) for line in bare) > len(bare) / 2


def column_starts(lines: Iterable[str]) -> list[int]:
    """Where a column starts: after blanks in every line, and with a name in the first line."""
    rest = (line[:LONGEST_LINE].rstrip() for line in lines if line.strip())
    lines = list(islice(rest, 100))
    inked, width = np.zeros(LONGEST_LINE + 2, dtype=bool), 0
    for line in chain(lines, rest):
        codes = np.frombuffer(line.encode("utf-32-le"), "uint32")
        inked[2 : len(codes) + 2] |= codes != ord(" ")
        width = max(width, len(codes))
    edges = np.flatnonzero(inked[2:] & ~inked[1:-1]).tolist()
    starts = edges[:1]
    for start, end in pairwise([*edges[1:], width]):
        is_named = bool(lines[0][start:end].strip())
        cells = [line[start:end].strip() for line in lines[1:]]
        before = [line[starts[-1] : start].strip() for line in lines[1:]]
        # One space also stands between words, so it divides only beside numbers.
        divides = not inked[start] or _all_numbers(cells) or _all_numbers(before)
        if is_named and any(cells) and divides:
            starts.append(start)
    return starts


def _all_numbers(cells: Sequence[str]) -> bool:
    return any(cells) and all(NUMBER.fullmatch(cell) for cell in cells if cell)


def is_fixed_width(lines: Sequence[str]) -> bool:
    """Whether a row of names stands over columns that only their places tell apart."""
    if len(lines) < 3 or _has_separator(lines) or any(map(is_value, lines[0].split())):
        return False
    padded = sum("  " in line.strip() for line in lines) > len(lines) / 2
    return padded and len(column_starts(lines)) > 1
