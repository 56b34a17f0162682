"""A widget for each reading option, which the Data and New data pages share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from components import widgets
from preplab.reading.encodings import ENCODINGS
from preplab.reading.options import ReadOptions
from preplab.reading.separators import SEPARATOR_TITLES

DETECT = "(detect)"
MORE_ENCODINGS = "cp1250 cp1253 cp1254 cp1256 iso8859-2 iso8859-15 mac-roman big5 cp850"
CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "encoding": ("Encoding", {name: name for name in (*ENCODINGS, *MORE_ENCODINGS.split())}),
    "separator": (
        "Separator",
        {mark: name.capitalize() for mark, name in SEPARATOR_TITLES.items()},
    ),
    "quotes": ("Quotation marks", {True: "Enclose values", False: "Plain text"}),
    "decimal": ("Number format", {".": "1,234.5", ",": "1.234,5"}),
    "date_order": ("Date order", {"day_first": "Day first", "month_first": "Month first"}),
}
ROW_COUNTS: dict[str, tuple[str, dict[str, Any]]] = {
    "header_row": ("Header row", {"min_value": 0, "max_value": 10_000}),
    "header_rows": ("Rows of names", {"min_value": 1, "max_value": 10}),
    "footer_rows": ("Footer rows", {"min_value": 0}),
}
SWITCHES = {
    "keep_all_rows": "Keep all rows",
    "fill_merged": "Fill merged cells",
    "skip_long_rows": "Skip over-long rows",
}


def offered(is_text: bool, is_delimited: bool, has_header: bool, has_merged: bool) -> list[str]:
    """The options that mean something for a file."""
    applies = {
        "encoding": is_text,
        "separator": is_text,
        "quotes": is_delimited,
        "decimal": True,
        "date_order": True,
        **dict.fromkeys([*ROW_COUNTS, "keep_all_rows"], has_header),
        "fill_merged": has_merged,
        "skip_long_rows": is_delimited,
    }
    return [name for name in applies if applies[name]]


def draw(
    name: str,
    value: Any,
    file: str,
    save: Callable[[str, Any], None],
    more: Mapping[Any, str] | None = None,
    width: Any = "stretch",
) -> None:
    """`file` tells one file's widgets from another's, and `more` has further choices."""
    about = ReadOptions.model_fields[name].description
    show = partial(widgets.synced, owner=(file, name), help=about)
    if name in SWITCHES:
        show(st.checkbox, SWITCHES[name], value, partial(save, name))
    elif name in ROW_COUNTS:
        label, bounds = ROW_COUNTS[name]
        look = {"placeholder": DETECT, "width": width, **bounds}
        show(widgets.optional_number, label, value, partial(save, name), **look)
    else:
        label, usual = CHOICES[name]
        titles = {None: DETECT, **(more or {}), **usual}
        titles.setdefault(value, str(value))
        values = {title: each for each, title in titles.items()}
        look = {"options": list(values), "width": width}
        show(st.selectbox, label, titles[value], lambda title: save(name, values[title]), **look)
