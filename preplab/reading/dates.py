"""Whether a column holds dates, and in which formats."""

import calendar
import re
from functools import partial
from typing import Any

import pandas as pd

from preplab.reading.cells import OFFSET, ORDINAL, date_text, to_date, to_text
from preplab.reading.centuries import latest_year, within
from preplab.reading.judgement import FileConventions, Reading, outweighs
from preplab.reading.months import MAY_NAME_A_MONTH, in_english
from preplab.reading.options import ColumnOptions, DateOrder, Note
from preplab.runtime.words import quote

ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?:[ T]\d\d:\d\d[\d:.]* ?(?:Z|[-+][\d:]+)?)?)?")
TIME = re.compile(r"(?i)([ T,]+)\d\d?:\d\d(:\d\d)?(\.\d+)?( ?[AP]M)?( ?(?:Z|UTC|[-+]\d\d:?\d\d))?$")
WORDS = {
    name.lower(): code
    for code, names in (
        ("%B", calendar.month_name),
        ("%b", calendar.month_abbr),
        ("%A", calendar.day_name),
        ("%a", calendar.day_abbr),
    )
    for name in names
}
ORDERS: dict[DateOrder, tuple[str, str]] = {"day_first": ("%d", "%m"), "month_first": ("%m", "%d")}


def date_format(text: str, order: DateOrder = "day_first") -> str | None:
    """The format that a date is written in, or None if it is no date."""
    if ISO.fullmatch(text):
        return "ISO8601"
    if re.fullmatch(r"(?:19|20)\d{6}", text):
        return "%Y%m%d"
    time = TIME.search(text)
    day = re.sub(ORDINAL, r"\1", text[: time.start()] if time else text)
    if not re.fullmatch(r"[A-Za-z\d ,./-]{6,40}", day):
        return None
    words = [WORDS.get(word.lower()) for word in re.findall("[A-Za-z]+", day)]
    sizes = "".join({1: "n", 2: "n", 4: "Y"}.get(len(n), "?") for n in re.findall(r"\d+", day))
    if {"%b", "%B"} & set(words):
        codes = {"nY": ["%d", "%Y"], "nn": ["%d", "%y"], "Yn": ["%Y", "%d"], "Y": ["%Y"]}
    else:
        codes = {"nnY": [*ORDERS[order], "%Y"], "nnn": [*ORDERS[order], "%y"]}
        codes |= {"Ynn": ["%Y", "%m", "%d"]}
        codes |= {"nY": ["%m", "%Y"], "Yn": ["%Y", "%m"]} if "/" in day else {}
        if "," in day and not words:
            return None
    if None in words or sizes not in codes:
        return None
    if "%y" in codes[sizes] and not re.search(r"\d\d\D*$", day):  # `1.10.2` is a version.
        return None
    numbers = iter(codes[sizes])
    form = re.sub(r"\d+|[A-Za-z]+", lambda part: WORDS.get(part[0].lower()) or next(numbers), day)
    return form + _time_format(time) if time else form


def is_date(cell: str) -> bool:
    return date_format(cell) is not None or _needs_translating(cell)


def _needs_translating(cell: str) -> bool:
    if len(cell) > 60 or not MAY_NAME_A_MONTH.match(cell) or date_format(cell):
        return False
    return date_format(in_english(re.sub(OFFSET, r"\1", cell))) is not None


def _time_format(time: re.Match) -> str:
    before, seconds, fraction, half, zone = time.groups("")
    form = before + ("%I:%M" if half else "%H:%M") + (seconds and ":%S") + (fraction and ".%f")
    zone_code = "%Z" if "UTC" in zone else "%z"
    return form + re.sub(r"\S+", "%p", half) + re.sub(r"\S+", zone_code, zone)


def read_dates(cells: pd.Series, stated: ColumnOptions, conventions: FileConventions) -> Reading:
    text = to_text(pd.Series(cells.unique())).dropna()
    shapes = text.str.replace(r"\d", "9", regex=True)
    written = text.groupby(shapes).first()[shapes.value_counts().index[:500]]
    spelling = {"translate": any(map(_needs_translating, written)), "utc": stated.utc}
    arguments: dict[str, Any] = {key: True for key, is_on in spelling.items() if is_on}
    examples = date_text(written, **arguments).dropna().tolist()
    options: dict[DateOrder, partial] = {}
    for order in ORDERS:
        formats = list(dict.fromkeys(filter(None, (date_format(e, order) for e in examples))))
        if not formats and any(re.fullmatch(r"\d{5}(\.\d+)?", example) for example in examples):
            formats = ["serial"]
        options[order] = partial(to_date, formats=formats or ["ISO8601"], **arguments)
    order, notes = _choose_order(text, options, conventions)
    convert: partial = options[order]
    if stated.missing:
        convert = partial(convert, missing=stated.missing)
    if spelling["translate"]:
        notes.append(Note("read the months by their names"))
    if written.str.contains(r":\d\d(?:\.\d+)? ?[-+]\d\d").any():
        kept = "kept the clock as written, and left out its offset from UTC"
        notes.append(Note("converted times with an offset to UTC" if stated.utc else kept))
    if any("%y" in form for form in convert.keywords["formats"]):
        convert, note = _with_century(str(cells.name), text, convert, stated)
        notes.append(note)
    reading = Reading(convert(cells), convert, notes)
    reading.latest_year = convert.keywords.get("latest_year") or stated.latest_year
    if not reading.latest_year:  # A new file may have two digits where this one has four.
        reading.latest_year = latest_year(str(cells.name), [], _years(reading.values))
    reading.account_for_gaps(cells, stated)
    return reading


def _years(dates: pd.Series) -> list[int]:
    return dates.dropna().dt.year.unique().tolist()


def century_note(latest: int) -> Note:
    return Note(f"read two-digit years as {latest - 99} to {latest}")


def _with_century(
    name: str, text: pd.Series, convert: partial, stated: ColumnOptions
) -> tuple[partial, Note]:
    if latest := stated.latest_year:
        return partial(convert, latest_year=latest), century_note(latest)
    formats = convert.keywords["formats"]
    short = _years(convert(text, formats=[form for form in formats if "%y" in form]))
    full = _years(convert(text, formats=[form for form in formats if "%y" not in form]))
    latest = latest_year(name, short, full)
    years = sorted(within(year, latest) for year in short) or [latest - 99, latest]
    span = " to ".join(map(str, dict.fromkeys([years[0], years[-1]])))
    advice = "If the century is wrong, set its latest year in the Columns tab"
    note = Note(f"read two-digit years as {span}. {advice}", doubt=True)
    return partial(convert, latest_year=latest), note


def may_be_names(reading: Reading) -> bool:
    """`Pro 2019` and `Pro 2021` are products, though `pro` is December in Czech."""
    arguments = reading.convert.keywords
    has_days = any("%d" in form for form in arguments["formats"])
    return "translate" in arguments and not has_days and reading.values.dt.month.nunique() < 3


def _choose_order(
    text: pd.Series, options: dict[DateOrder, partial], conventions: FileConventions
) -> tuple[DateOrder, list[Note]]:
    if options["day_first"].keywords == options["month_first"].keywords:
        return "day_first", []
    dates = {order: convert(text) for order, convert in options.items()}
    day, month = dates["day_first"], dates["month_first"]
    order: DateOrder = "day_first" if day.count() >= month.count() else "month_first"
    twofold = (day != month) & day.notna() & month.notna()
    if trained := conventions.likely_date_order:
        telling = (day.notna() != month.notna()) & dates[trained].notna()
        rivals = (day.notna() != month.notna()) & dates[trained].isna()
        if telling.any() and not outweighs(rivals.sum(), telling.sum()):
            mixed = ", though some have it the other way round" if rivals.any() else ""
            how = f"read dates with the {trained.replace('_', ' ')}{mixed}"
            return trained, [Note(how, doubt=bool(mixed))]
    if day.count() == month.count() and twofold.any():
        example = text[twofold].iloc[0]
        european = (
            "/" not in example or conventions.likely_decimal == "," or conventions.decimal == ","
        )
        guess: DateOrder = "day_first" if european else "month_first"
        order = conventions.date_order or conventions.likely_date_order or guess
        if not conventions.date_order:
            taken = f"{dates[order][twofold].iloc[0]:%d %B}"
            advice = "but day and month could be the other way round. Set the date order if so"
            return order, [Note(f"read {quote(example)} as {taken}, {advice}", doubt=True)]
    return order, [Note(f"read dates with the {order.replace('_', ' ')}")]


def order_of(convert: partial) -> DateOrder | None:
    """The order that a column's converter reads in, if it has to choose one."""
    starts = {form[:2] + form[3:5] for form in convert.keywords.get("formats", [])}
    return next((order for order, codes in ORDERS.items() if "".join(codes) in starts), None)
