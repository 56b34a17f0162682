"""The script's `load` function, which handles what this file holds and nothing else."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import pandas as pd
from pandas._libs.parsers import STR_NA_VALUES

from preplab.codegen.formatting import function
from preplab.codegen.printer import Printer
from preplab.export.conversions import AS_FLOAT, CELLS, DECIMAL_COMMA, Spellings, conversion
from preplab.export.sheet_loading import SheetMending
from preplab.export.stored_loading import plain_cells, stored_reading
from preplab.export.unit_check import unit_check
from preplab.portable.sheets import duration_text
from preplab.reading.delimited import Delimited
from preplab.reading.formats import SelfDescribing, Workbook
from preplab.reading.grid import Layout
from preplab.reading.table import Table

FLOATS, COMMA_FLOATS = CELLS + AS_FLOAT, CELLS + DECIMAL_COMMA + AS_FLOAT
LABELS = {"number": "FORMATTED_NUMBERS", "date": "WRITTEN_DATES"}
AS_TEXT = ["dtype=str", "keep_default_na=False", "na_values=['']"]
PACKED = (".gz", ".zip", ".bz2", ".xz", ".tar", ".zst")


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
        self._spell(table.written)
        cells = {name: each.cells for name, each in self.spellings.items()}
        self.sheet = SheetMending.of(self.layout, cells)

    def _spell(self, written: dict[str, pd.Series]) -> None:
        self.spellings = {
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
        if shown or self._needs_text():
            lines = (
                self._read_sheet() if self.sheet.needs_places else self._read(AS_TEXT, typed=False)
            )
            lines += [*self._dropping_rows(), *shown]
            lines += [f"table = table.replace({gaps[1:]!r}, np.nan)"] if gaps[1:] else []
            return [*lines, *self._checking_and_converting(conversions)]
        types, options = self._types(conversions)
        words = [each.cells[each.values.notna()] for each in self.spellings.values()]
        if not set(gaps) <= STR_NA_VALUES or any(w.isin(STR_NA_VALUES).any() for w in words):
            options += ["keep_default_na=False", f"na_values={gaps!r}"]
        lines = self._read(options, typed=True)
        return [*types, *lines, *self._dropping_rows(), *self._checking_and_converting(conversions)]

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
                own = [mark for mark in column.markers if mark not in gaps and gaps]
                conversions[name] = f"{CELLS}.replace({own!r}, np.nan){AS_FLOAT}" if own else FLOATS
        return conversions

    def _needs_text(self) -> bool:
        """Whether rows must go, or names change, before the cells can be typed."""
        layout, empty = self.layout, "empty row" in self.layout.cleanups
        if self.sheet.needs_places:
            return True
        if set(layout.cleanups) - {"empty row"} or layout.has_rows_of_spaces:
            return True
        if isinstance(layout.format, Workbook) and self._renaming():
            return True
        return empty and bool(self.table.frame.isna().all(axis=1).any())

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

    @cached_property
    def _pandas_names(self) -> dict[str, str]:
        """For each column, the name that pandas gives it."""
        header, row = self.layout.header, io.StringIO()
        if header.depth != 1 or self.sheet.needs_places:
            return {name: name for name in header.names()}
        csv.writer(row, quoting=csv.QUOTE_ALL).writerow([*header.cells, "\x01"])
        theirs = pd.read_csv(io.StringIO(row.getvalue()), nrows=0).columns[:-1]
        return dict(zip(header.names(), theirs, strict=True))

    def _renaming(self) -> str:
        """What makes our names of those that pandas gives."""
        header = self.layout.header
        if header.depth != 1:
            return ""
        pairs = {
            theirs: ours
            for ours, theirs in self._pandas_names.items()
            if ours != theirs and ours not in self.layout.unused
        }
        # A workbook's header may hold numbers and dates.
        is_typed = isinstance(self.layout.format, Workbook) and any(
            re.match(r"-?\d|True$|False$", cell) for cell in header.cells
        )
        as_text = ".rename(columns=str)" if is_typed else ""
        if pairs and all(old.strip() == new for old, new in pairs.items()):
            return f"{as_text}.rename(columns=str.strip)"
        code = (
            repr(pairs) if len(repr(pairs)) < 40 else self.printer.constant("RENAMED", repr(pairs))
        )
        return f"{as_text}.rename(columns={code})" if pairs else as_text

    def _read(self, options: list[str], typed: bool) -> list[str]:
        layout, header = self.layout, self.layout.header
        reader, place = _reader(layout, self.printer)
        skip = header.first_data_row if header.depth > 1 else header.skip
        place += [f"skiprows={skip}"] if skip else []
        fields = layout.format.fields if isinstance(layout.format, Delimited) else header.width
        keeps_spare = "over-long row" in layout.cleanups
        width, renaming, lines = fields if keeps_spare else header.width, self._renaming(), []
        if not header.present:
            lines = [f"names = [f'column_{{number + 1}}' for number in range({width})]"]
            options = ["header=None", "names=names", *options]
        elif header.depth > 1:
            names = self.printer.constant("NAMES", repr(header.names(width)))
            options = ["header=None", f"names={names}", *options]
        elif keeps_spare or (typed and renaming):
            names = (
                f"{reader}({', '.join([*place, 'nrows=0', 'index_col=False'])}){renaming}.columns"
            )
            spare = [f"spare_{number}" for number in range(fields - header.width)]
            lines = [f"names = [*{names}, *{spare!r}]" if keeps_spare else f"names = {names}"]
            below = [part for part in place if not part.startswith("skiprows")]
            place, renaming = [*below, f"skiprows={header.first_data_row}"], ""
            options = ["header=None", "names=names", *options]
        if fields > width:
            options = [f"usecols=range({width})", "index_col=False", *options]
        return [*lines, f"table = {reader}({', '.join([*place, *options])}){renaming}"]

    def _dropping_rows(self) -> list[str]:
        layout, lines = self.layout, []
        for what, cleanup in layout.cleanups.items():
            if what != "empty row":
                call = self.printer.call(cleanup.func, "table", **cleanup.keywords)
                lines.append(f"table = {call}")
        if "empty row" in layout.cleanups and (
            layout.has_rows_of_spaces or not self.sheet.needs_places
        ):
            blanks = (
                r""".replace(r"^\s+$", np.nan, regex=True)""" if layout.has_rows_of_spaces else ""
            )
            lines.insert(0, f"table = table{blanks}.dropna(how='all')")
        if lines or self.sheet.needs_places:
            lines[-1:] = [f"{lines[-1] if lines else 'table = table'}.reset_index(drop=True)"]
        if layout.unused or "over-long row" in layout.cleanups:
            has_spare = "over-long row" in layout.cleanups
            named = f".iloc[:, :{layout.header.width}]" if has_spare else ""
            unused = self.printer.columns(
                [self._pandas_names[name] for name in layout.unused], "UNNAMED"
            )
            lines.append(
                f"table = table{named}" + (f".drop(columns={unused})" if layout.unused else "")
            )
        return lines

    def _read_sheet(self) -> list[str]:
        reader, place = _reader(self.layout, self.printer)
        whole = f"{reader}({', '.join([*place, 'header=None', *AS_TEXT])}).dropna(how='all')"
        return [f"table = {whole}", *self.sheet.lines(self.printer)]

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
        self._spell(written)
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


def _reader(layout: Layout, printer: Printer) -> tuple[str, list[str]]:
    """The pandas function, and the arguments that say where and how the cells are stored."""
    text = layout.format
    if not isinstance(text, Delimited):
        assert isinstance(text, Workbook)
        sheet = [f"sheet_name={text.sheet!r}"] if len(text.choices) > 1 else []
        return "pd.read_excel", ["path", *sheet, "engine='calamine'"]
    usual = {"sep": ",", "encoding": "utf-8"}
    dialect = {key: value for key, value in text.dialect.items() if usual.get(key) != value}
    file, packing = "path", text.packing
    if packing.entries > 1:
        file = f"zipfile.ZipFile(path).open({packing.member!r})"
    elif packing.compression or text.path.suffix.lower() in PACKED:
        dialect["compression"] = packing.compression
    return "pd.read_csv", [
        file,
        *(f"{key}={printer.code(value)}" for key, value in dialect.items()),
    ]
