"""The script's `load` function, which handles what this file holds and nothing else."""

import re
from collections import defaultdict
from collections.abc import Collection

import pandas as pd

from preplab.codegen.formatting import function
from preplab.codegen.printer import Printer
from preplab.export.conversions import conversion
from preplab.export.row_loading import RowLoading
from preplab.export.sheet_loading import SheetMending
from preplab.export.spellings import AS_FLOAT, CELLS, DECIMAL_COMMA, Spellings
from preplab.export.stored_loading import plain_cells, stored_reading
from preplab.export.unit_check import unit_check
from preplab.portable.sheets import duration_text
from preplab.reading.delimited import Delimited
from preplab.reading.formats import SelfDescribing
from preplab.reading.table import Table

FLOATS, COMMA_FLOATS = CELLS + AS_FLOAT, CELLS + DECIMAL_COMMA + AS_FLOAT
LABELS = {"number": "FORMATTED_NUMBERS", "date": "WRITTEN_DATES"}
# What `pd.read_csv` takes for a gap by default. pandas documents these, but has no public list.
# fmt: off
PANDAS_GAPS = {
    "", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN",
    "<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null",
}
# fmt: on


def load_function(
    table: Table,
    used: Collection[str],
    floats: Collection[str],
    needed: Collection[str],
    printer: Printer,
    finish: str,
) -> str:
    """`used` names the columns to type. Numbers other than `floats` may stay whole.

    New data must have the `needed` columns. `finish` has a place for the table, and gives what is
    returned.
    """
    lines = _Loader(table, used, floats, needed, printer).lines()
    last = lines.pop()
    if last.startswith("table = ") and finish == "{}":
        lines.append(last.replace("table =", "return", 1))
    else:
        lines += [last, f"return {finish.format('table')}"]
    return function("load(path)", "", lines)


class _Loader:
    def __init__(
        self,
        table: Table,
        used: Collection[str],
        floats: Collection[str],
        needed: Collection[str],
        printer: Printer,
    ) -> None:
        self.needed = needed
        self.table, self.layout, self.floats, self.printer = table, table.layout, floats, printer
        self.names = [name for name in table.columns if name in used]
        self.spellings = self._spellings(table.written)
        cells = {name: each.cells for name, each in self.spellings.items()}
        self.sheet = SheetMending.of(self.layout, cells)

    def _spellings(self, written: dict[str, pd.Series]) -> dict[str, Spellings]:
        return {
            name: Spellings.of(written[name], self.table.frame[name])
            for name in self.names
            if name in written
        }

    def lines(self) -> list[str]:
        if isinstance(self.layout.format, SelfDescribing):
            return self._stored_lines(self.layout.format)
        gaps = self._gaps()
        conversions = self._conversions(gaps)
        shown = self._converting(self.sheet.edits, "FORMATTED")
        rows = RowLoading(self.layout, self.sheet, self.printer)
        if shown or rows.needs_text(self.table.frame):
            lines = [*rows.as_text(), *shown]
            lines += [f"table = table.replace({gaps[1:]!r}, np.nan)"] if gaps[1:] else []
            return [*lines, *self._checking_and_converting(conversions)]
        types, options = self._types(conversions)
        words = [each.cells[each.values.notna()] for each in self.spellings.values()]
        if not set(gaps) <= PANDAS_GAPS or any(w.isin(PANDAS_GAPS).any() for w in words):
            options += ["keep_default_na=False", f"na_values={gaps!r}"]
        return [*types, *rows.typed(options), *self._checking_and_converting(conversions)]

    def _gaps(self) -> list[str]:
        """The words that are gaps in every column that has them, the empty cell first."""
        gaps = {mark for name in self.names for mark in self.table.columns[name].markers}
        real: set[str] = set()
        for each in self.spellings.values():
            lost = each.cells[each.values.isna()]
            gaps |= set(lost[lost.str.strip().isin([*gaps, ""])])
        for each in self.spellings.values():
            real |= set(each.cells[each.cells.isin(gaps) & each.values.notna()])
        # pandas would take a number as a gap however it is written, and in every column.
        return ["", *sorted(gap for gap in gaps - real - {""} if not re.search(r"\d", gap))]

    def _conversions(self, gaps: list[str]) -> dict[str, str]:
        conversions = {}
        for name in self.names:
            column = self.table.columns[name]
            if name in self.spellings:
                conversions[name] = conversion(
                    self.spellings[name].without(gaps), column, self.printer
                )
            else:
                # A format that types its own columns has no `gaps`: its numbers are not text.
                own = [mark for mark in column.markers if mark not in gaps] if gaps else []
                conversions[name] = f"{CELLS}.replace({own!r}, np.nan){AS_FLOAT}" if own else FLOATS
        return conversions

    def _types(self, conversions: dict[str, str]) -> tuple[list[str], list[str]]:
        """What the reader itself can convert is taken out of `conversions`."""
        has_commas = COMMA_FLOATS in conversions.values() and isinstance(
            self.layout.format, Delimited
        )
        direct = []
        for name, code in conversions.items():
            start = COMMA_FLOATS if has_commas and code.startswith(COMMA_FLOATS) else FLOATS
            if code.startswith(start) and not (has_commas and self._has_points(name)):
                direct.append(name)
                conversions[name] = CELLS + code.removeprefix(start)
        groups = {
            "float": [name for name in direct if name in self.floats],
            "str": [name for name in conversions if name not in direct],
        }
        terms = [self._typing(names, kind) for kind, names in groups.items() if names]
        options = ["decimal=','"] if has_commas else []
        if len(joined := " | ".join(terms)) < 45:
            return [], [*options, *([f"dtype={joined}"] if terms else [])]
        lines = (
            [f"types = {joined}"]
            if len(joined) < 88
            else [f"types = {terms[0]}", *(f"types |= {term}" for term in terms[1:])]
        )
        return lines, [*options, "dtype=types"]

    def _has_points(self, name: str) -> bool:
        spellings = self.spellings.get(name)
        return spellings is not None and bool(spellings.cells.str.contains(".", regex=False).any())

    def _typing(self, names: list[str], kind: str) -> str:
        label = "PLAIN_NUMBERS" if kind == "float" else "OTHER_TEXT"
        return (
            f"dict.fromkeys({self.printer.any_order(names, label, self.printer.derived)}, {kind})"
        )

    def _stored_lines(self, stored: SelfDescribing) -> list[str]:
        reading, plain, written = stored_reading(stored, self.printer), {}, {}
        for name in self.names:
            column = reading.frame[name]
            plain[name] = plain_cells(column, self.table.columns[name].type == "number")
            cells = eval(plain[name], {CELLS: column, "duration_text": duration_text})
            if cells.dtype.kind not in "fiu" or not cells.astype(float).equals(
                self.table.frame[name]
            ):
                written[name] = cells
        self.spellings = self._spellings(written)
        conversions = {
            name: _with_column(code, plain[name]).replace(AS_FLOAT * 2, AS_FLOAT)
            for name, code in self._conversions([]).items()
        }
        return [f"table = {reading.code}", *self._checking_and_converting(conversions)]

    def _checking_and_converting(self, conversions: dict[str, str]) -> list[str]:
        converting = self._converting(conversions)  # First, as it has better names for the lists.
        # A sheet's cells in per cent get their sign from `load` itself.
        written = {n: s for n, s in self.spellings.items() if n not in self.sheet.per_cent}
        return [*unit_check(written, self.table.columns, self.printer), *converting]

    def _converting(self, conversions: dict[str, str], label: str = "") -> list[str]:
        groups = defaultdict(list)
        for name, code in conversions.items():
            if code != CELLS:
                groups[code].append(name)
        lines = []
        for code, names in groups.items():
            listed = self.printer.any_order(
                names, label or _label(code, self.table.columns[names[0]].type)
            )
            is_single = len(names) == 1 and not listed.isidentifier()
            column = f"table[{self.printer.column(names[0]) if is_single else 'name'}]"
            line = f"{column} = {_with_column(code, column)}"
            if all(name in self.needed for name in names):
                lines.append(line if is_single else f"for name in {listed}:\n    {line}")
            elif is_single:
                lines.append(f"if {self.printer.column(names[0])} in table:\n    {line}")
            else:
                lines.append(f"for name in table.filter({listed}):\n    {line}")
        return lines


def _label(code: str, kind: str) -> str:
    """A name for the columns that share a conversion."""
    return "PERCENTAGES" if "%" in code and kind == "number" else LABELS.get(kind, "UNTIDY_TEXT")


def _with_column(code: str, column: str) -> str:
    """Put the column in for CELLS, but not where that is part of the user's text."""
    quoted_or_name = rf"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\b{CELLS}\b"""
    return re.sub(quoted_or_name, lambda found: column if found[0] == CELLS else found[0], code)
