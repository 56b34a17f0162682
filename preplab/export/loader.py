"""The script's `load` function: the reading decisions, written out."""

from collections import defaultdict
from functools import partial

from preplab.export.printing import Printer
from preplab.portable.loading import drop_empty_rows, header_names, under_header
from preplab.reading.delimited import Delimited
from preplab.reading.formats import Parquet, Workbook
from preplab.reading.table import Table

IMPORTS = {
    "defaultdict": ("collections", "defaultdict"),
    "zipfile": ("", "zipfile"),
    "pq": ("", "pyarrow.parquet as pq"),
}


def load_lines(table: Table, printer: Printer) -> list[str]:
    printer.topic = "read"
    printer.imports |= IMPORTS
    layout = table.layout
    match layout.format:
        case Parquet():
            lines = ["table = from_arrow(pq.ParquetFile(path).read())"]
        case Workbook(sheet=sheet):
            options = "header=None, dtype='str', na_filter=False, engine='calamine'"
            header = {"skip": layout.header.skip, "header": layout.header.present}
            lines = [
                f"sheet = pd.read_excel(path, sheet_name={sheet!r}, {options})",
                f"table = {printer.call(under_header, 'sheet', **header)}",
            ]
        case Delimited() as text:
            lines = _read_csv(table, text, printer)
    if not isinstance(layout.format, Parquet):
        cleanups = {"empty row": partial(drop_empty_rows)} | layout.cleanups
        lines += [f"table = {printer.apply(cleanup, 'table')}" for cleanup in cleanups.values()]
    fields = layout.format.fields if isinstance(layout.format, Delimited) else 0
    spare = layout.header.names(fields)[layout.header.width :]
    if unnamed := [*layout.unused, *spare]:
        lines.append(
            f"table = table.drop(columns={printer.columns(unnamed)})  # Empty, with no name."
        )
    return [*lines, f"return convert(table, {_converters(table, printer)})"]


def _read_csv(table: Table, text: Delimited, printer: Printer) -> list[str]:
    header, packing = text.header, text.packing
    file, dialect = "path", text.dialect
    if packing.entries > 1:
        file = f"zipfile.ZipFile(path).open({packing.member!r})"
    elif packing.compression or text.path.suffix.lower() in (".gz", ".zip", ".bz2", ".xz", ".tar"):
        dialect["compression"] = packing.compression
    layout = [f"{key}={printer.code(value)}" for key, value in dialect.items()]
    skip = [f"skiprows={header.skip}"] if header.skip else []
    lines, width = [], text.fields
    if header.present and width == header.width and list(header.cells) == header.names():
        naming = skip
    else:
        names = f"tidy_names([], {width})"
        if header.present:
            names = printer.call(header_names, file, str(width), *layout, *skip)
        lines.append(f"names = {names}")
        naming = [f"skiprows={header.first_data_row}", "header=None", "names=names"]
    types = ["dtype=TEXT"]
    if table.bare:
        numbers = printer.joined(table.bare)
        if len(numbers) > 20:
            lines, numbers = [*lines, f"numbers = {numbers}"], "numbers"
        types = [
            f"dtype=defaultdict(lambda: TEXT, dict.fromkeys({numbers}, 'float64'))",
            f"na_values=dict.fromkeys({numbers}, NUMBER_GAPS)",
        ]
    arguments = [file, *layout, *naming, "index_col=False", *types, "keep_default_na=False"]
    lines.append(f"table = pd.read_csv({', '.join(arguments)},)")
    return lines


def _converters(table: Table, printer: Printer) -> str:
    groups = defaultdict(list)
    for name, column in table.columns.items():
        if name not in table.bare:
            groups[printer.code(column.convert)].append(name)
    if len(groups) == 1:
        ((converter, names),) = groups.items()
        return f"dict.fromkeys({printer.joined(names)}, {converter})"
    entries = []
    for converter, names in groups.items():
        if len(names) <= 2:
            entries += [f"{name!r}: {converter}" for name in names]
        else:
            entries.append(f"**dict.fromkeys({printer.joined(names)}, {converter})")
    return "{" + ", ".join(entries) + "}"
