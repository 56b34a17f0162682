"""The script's lines that read delimited text or a sheet, and keep the rows of its table."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from preplab.codegen.printer import Printer
from preplab.export.sheet_loading import SheetMending
from preplab.reading.delimited import Delimited
from preplab.reading.formats import Workbook
from preplab.reading.grid import EMPTY, OVER_LONG, Layout

AS_TEXT = ["dtype=str", "keep_default_na=False", "na_values=['']"]
PACKED = (".gz", ".zip", ".bz2", ".xz", ".tar", ".zst")


@dataclass
class RowLoading:
    """Lines that make `table`, with PrepLab's column names and its rows numbered from 0."""

    layout: Layout
    sheet: SheetMending
    printer: Printer

    def needs_text(self, frame: pd.DataFrame) -> bool:
        """Whether rows must go, or names change, before the cells can be typed as in `frame`."""
        layout = self.layout
        if self.sheet.needs_places or set(layout.cleanups) - {EMPTY} or layout.has_rows_of_spaces:
            return True
        if isinstance(layout.format, Workbook) and self._renaming():
            return True
        # Once typed, a row of gap markers would look like an empty one.
        return EMPTY in layout.cleanups and bool(frame.isna().all(axis=1).any())

    def as_text(self) -> list[str]:
        lines = self._read_sheet() if self.sheet.needs_places else self._read(AS_TEXT, typed=False)
        return [*lines, *self._dropping_rows(), *self._dropping_columns()]

    def typed(self, options: list[str]) -> list[str]:
        """`options` are the reader's arguments for types and gaps."""
        lines = self._read(options, typed=True)
        return [*lines, *self._dropping_rows(), *self._dropping_columns()]

    @cached_property
    def _pandas_names(self) -> dict[str, str]:
        """For each column, the name that pandas gives it."""
        header, row = self.layout.header, io.StringIO()
        if header.depth != 1 or self.sheet.needs_places:
            return {name: name for name in header.names()}
        csv.writer(row, quoting=csv.QUOTE_ALL).writerow(header.cells)
        theirs = pd.read_csv(io.StringIO(row.getvalue()), nrows=0).columns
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
        keeps_spare = OVER_LONG in layout.cleanups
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

    def _read_sheet(self) -> list[str]:
        reader, place = _reader(self.layout, self.printer)
        whole = f"{reader}({', '.join([*place, 'header=None', *AS_TEXT])}).dropna(how='all')"
        return [f"table = {whole}", *self.sheet.lines(self.printer)]

    def _dropping_rows(self) -> list[str]:
        layout, tables = self.layout, []
        if layout.has_rows_of_spaces:
            tables.append(r"""table.replace(r"^\s+$", np.nan, regex=True).dropna(how='all')""")
        elif EMPTY in layout.cleanups and not self.sheet.needs_places:
            tables.append("table.dropna(how='all')")
        for kind, cleanup in layout.cleanups.items():
            if kind != EMPTY:
                tables.append(self.printer.call(cleanup.func, "table", **cleanup.keywords))
        if not tables and not self.sheet.needs_places:
            return []
        *earlier, last = tables or ["table"]
        return [f"table = {each}" for each in [*earlier, f"{last}.reset_index(drop=True)"]]

    def _dropping_columns(self) -> list[str]:
        layout = self.layout
        calls = f".iloc[:, :{layout.header.width}]" if OVER_LONG in layout.cleanups else ""
        if layout.unused:
            unused = [self._pandas_names[name] for name in layout.unused]
            calls += f".drop(columns={self.printer.columns(unused, 'UNNAMED')})"
        return [f"table = table{calls}"] if calls else []


def _reader(layout: Layout, printer: Printer) -> tuple[str, list[str]]:
    """The pandas function, and the arguments that say where and how the cells are stored."""
    if isinstance(book := layout.format, Workbook):
        sheet = [f"sheet_name={book.sheet!r}"] if len(book.choices) > 1 else []
        return "pd.read_excel", ["path", *sheet, "engine='calamine'"]
    text = layout.format
    assert isinstance(text, Delimited)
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
