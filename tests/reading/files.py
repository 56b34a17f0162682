"""Small files of each kind, and a check that every way of reading one agrees."""

import io

import pandas as pd
import xlsxwriter

from preplab.reading.grid import open_layout
from tests.helpers import import_script, lists, run


def as_csv(rows):
    width = max(map(len, rows))
    padded = [[*row, *[""] * (width - len(row))] for row in rows]
    return pd.DataFrame(padded, dtype=object).to_csv(index=False, header=False)


def as_workbook(rows=(), fill=None, **sheets):
    """`fill` gets the workbook and its last sheet. Sheets named `hidden...` are hidden."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, own in (sheets or {"Sheet1": rows}).items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(own):
                sheet.write_row(place, 0, row)
            if name.startswith("hidden"):
                sheet.hide()
            else:
                sheet.activate()
        if fill:
            fill(book, sheet)
    return file.getvalue()


def read(data, **recipe):
    """The table, once the script and reading in blocks have given the same rows."""
    found = run(data, **recipe)
    table = found.table
    theirs = import_script(found).load(found.source.path)
    pd.testing.assert_frame_equal(
        pd.DataFrame(lists(theirs[list(table.frame)])),
        pd.DataFrame(lists(table.frame)),
        check_dtype=False,
    )
    assert theirs.index.equals(table.frame.index)
    for rows in (3, 17) if table.layout.summary["Format"] == "delimited text" else (3,):
        layout = open_layout(found.source, found.recipe.read)
        blocks = layout.blocks(rows * layout.header.width)
        assert sum(len(block) for block, _ in blocks) == len(table.frame)
        assert layout.skipped == table.layout.skipped
    return table


def notes(table, doubt=None):
    return " ".join(note.text for note in table.notes if doubt in (None, note.doubt))
