"""The gap markers that a user has typed for a column."""

import pandas as pd

from preplab.reading.cells import to_number
from preplab.reading.options import Note
from preplab.runtime.words import quote


def separate_markers(typed: list[str], cells: pd.Series) -> tuple[list[str], list[Note]]:
    """`-200, 999` is two markers, but `-99,9` and a level such as `Other, none` are one."""
    if not any("," in marker for marker in typed):
        return typed, []
    held = pd.Series(cells.dropna().unique()).astype("str").str.strip()
    markers, notes = [], []
    for marker in typed:
        pieces = pd.Series(marker.split(", " if ", " in marker else ","), dtype="str").str.strip()
        pieces = pieces[pieces != ""]
        number = to_number(pd.Series([marker], dtype="str")).iloc[0]
        if "," not in marker or (held == marker).any() or (to_number(held) == number).any():
            markers.append(marker)
        elif pd.isna(number) and (pieces.isin(held) | to_number(pieces).notna()).all():
            markers += pieces.tolist()
        else:
            markers.append(marker)
            advice = "If it is several markers, put semicolons between them"
            notes.append(Note(f"no cell is the gap marker {quote(marker)}. {advice}", doubt=True))
    return markers, notes
