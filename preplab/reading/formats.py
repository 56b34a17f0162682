"""The formats, behind one interface: a header, and cells as a whole or in blocks."""

import zipfile

from preplab.reading.delimited import Delimited
from preplab.reading.options import Note, ReadOptions
from preplab.reading.parquet import Parquet
from preplab.reading.precedent import Precedent
from preplab.reading.source import SIGNATURES, Source, find_packing, refusing_damage
from preplab.reading.stored import Stored, aligned_text
from preplab.reading.workbook import Workbook, sheet_names
from preplab.runtime.words import listing, quote

Format = Delimited | Workbook | Parquet | Stored
# These name their columns and hold nothing but their table.
SelfDescribing = Parquet | Stored


def open_format(source: Source, options: ReadOptions, like: Precedent, whole: bool) -> Format:
    """Find out how a file is laid out, reading little of it."""
    found: Format
    with refusing_damage(zipfile.LargeZipFile, UnicodeDecodeError):
        packing = find_packing(source.path, options.sheet)
        if options.sheet is None and like.options.sheet in packing.members:
            packing = find_packing(source.path, like.options.sheet)
        if packing.kind == "parquet":
            return Parquet(source, whole, like.names)
        if packing.kind in SIGNATURES:
            return Stored.read(source, packing.kind)
        if packing.kind == "workbook":
            found = Workbook(source, options, like)
        else:
            found = Delimited(source, packing, options, like, whole)
            if options.separator is None and (aligned := aligned_text(source, found)):
                return aligned
    if len(found.choices) > 1 and options.sheet is None:
        others = [name for name in found.choices if name != found.sheet]
        if like.header:  # The rows of a new file must all come back, or be missed aloud.
            left = f"and left out {listing(others)}. State the sheet to read another"
            found.notes.append(Note(f"Read only {quote(found.sheet)}, {left}.", doubt=True))
        else:
            also = f"The file also has {listing(others)}"
            found.notes.append(Note(f"Read {quote(found.sheet)}. {also}."))
    return found


def contents(source: Source) -> tuple[str, tuple[str, ...]]:
    """The kind of file, and its sheets or packed files, without reading a table."""
    with refusing_damage(zipfile.LargeZipFile, UnicodeDecodeError):
        packing = find_packing(source.path, None)
        return packing.kind, sheet_names(source) if packing.kind == "workbook" else packing.members
