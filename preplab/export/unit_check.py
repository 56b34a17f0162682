"""The script's refusal of a bare number, where the training file had a unit on each.

The conversions only take a unit off, so they would read 0.31 beside 31% as a hundredth of it.
"""

from collections.abc import Mapping

import pandas as pd

from preplab.codegen.printer import Printer
from preplab.export.spellings import Spellings
from preplab.reading.columns import Column

REFUSAL = "has numbers without the unit or % that training had."


def unit_check(
    spellings: Mapping[str, Spellings], columns: Mapping[str, Column], printer: Printer
) -> list[str]:
    """Lines for `table` while it is text. Zero passes, as it is the same in any unit."""
    names: list[str] = []
    markers: set[str] = set()  # Bare numbers that stand for a gap, such as -999.
    for name, each in spellings.items():
        if columns[name].unit and each.is_text:
            numbers = pd.to_numeric(each.cells.str.replace(",", ""), errors="coerce")
            is_bare = numbers.fillna(0) != 0
            if each.values[is_bare].isna().all():
                names.append(name)
                markers.update(each.cells[is_bare])
    if not names:
        return []
    cells = f"cells[~cells.isin({sorted(markers)!r})]" if markers else "cells"
    listed = printer.any_order(names, "WITH_UNITS")
    return [
        f"for name, cells in table.filter({listed}).astype(str).items():",
        f"    if pd.to_numeric({cells}.str.replace(',', ''), errors='coerce').any():",
        f"        raise ValueError(f'{{name!r}} {REFUSAL}')",
    ]
