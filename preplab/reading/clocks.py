"""Whether cells such as `3:45` are times, and what their parts count."""

import re

import pandas as pd

from preplab.reading.options import Clock, Note
from preplab.runtime.words import quote

TIME_NAME = re.compile(r"(?i)time|durat|dauer|durée|zeit|heure|hora|hour|start|end|length|pace")


def are_times(name: str, clocks: pd.DataFrame) -> bool:
    """A score, a ratio or a verse is never written `3:05`, `09:30` or with a third part."""
    padded = clocks["first"].str.match(r"0\d") | clocks["second"].str.startswith("0")
    longer = clocks[["third", "fraction", "half"]] != ""
    if padded.any() or longer.any(axis=None):
        return True
    # So few times may lack a zero by chance.
    are_round = clocks["second"].isin(["15", "30", "45"]).all() and clocks["first"].nunique() > 1
    return len(clocks) < 25 and bool(are_round or TIME_NAME.search(name))


def likeliest_clock(clocks: pd.DataFrame, notes: list[Note]) -> Clock | None:
    short = _short(clocks)
    if short.empty:
        return None
    most = short["first"].astype(float).max()
    hours = clocks["first"][clocks["third"] != ""].astype(float)
    is_time_of_day = 12 < most <= 24 and not (len(hours) and hours.max() < 6)
    # A race's times go from `59:30` to `1:02:10`.
    is_cut_short = (
        hours.max() < most < 60 or (clocks["fraction"][clocks["third"] == ""] != "").any()
    )
    clock: Clock = "m:ss" if is_cut_short and not is_time_of_day else "h:mm"
    if not is_time_of_day:
        notes.append(_guess_note(short, clock))
    return clock


def _short(clocks: pd.DataFrame) -> pd.DataFrame:
    """Those such as `3:45`, which may count hours or minutes."""
    return clocks[(clocks[["third", "fraction", "half"]] == "").all(axis=1)]


def _guess_note(short: pd.DataFrame, clock: Clock) -> Note:
    readings = ["hours and minutes", "minutes and seconds"]
    taken, other = readings if clock == "h:mm" else reversed(readings)
    example = quote(f"{short['first'].iloc[0]}:{short['second'].iloc[0]}")
    advice = "If that is wrong, set its clock in the Columns tab"
    return Note(f"read {example} as {taken}, not {other}. {advice}", doubt=True)
