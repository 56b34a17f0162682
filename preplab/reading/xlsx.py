"""The little about an xlsx file that calamine does not tell, or tells slowly."""

import re
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from xml.etree import ElementTree

from preplab.portable.sheets import column_number, styled_rows

Range = tuple[tuple[int, int], tuple[int, int]]  # The first and last cell, as (row, column).
RowsByColumn = dict[int, list[int]]

BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')  # A `%` in these does not scale the number.
BOOK, LINKS, STYLES = "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"
MERGE = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):([A-Z]+)(\d+)"')
BLOCK = 2**20


@dataclass(frozen=True)
class Xlsx:
    """`parts` has each sheet's file within the zip. `per_cent` are the styles that show `%`."""

    path: Path
    parts: dict[str, str]
    per_cent: list[int]

    @classmethod
    def open(cls, path: Path) -> Self | None:
        if not is_zip(path):
            return None
        with zipfile.ZipFile(path) as archive:
            names = set(archive.namelist())
            if not names >= {BOOK, LINKS} or not names >= set((parts := _parts(archive)).values()):
                return None
            return cls(path, parts, _per_cent_styles(archive) if STYLES in names else [])

    def merged(self, sheet: str) -> list[Range]:
        """calamine would parse the whole sheet a second time for these."""
        with zipfile.ZipFile(self.path) as archive, archive.open(self.parts[sheet]) as part:
            text = b""
            while b"mergeCell" not in text and (block := part.read(BLOCK)):
                text = text[-10:] + block
            ranges = MERGE.findall(text + part.read())
        return [(_place(*found[:2]), _place(*found[2:])) for found in ranges]

    def per_cent_rows(self, sheet: str) -> RowsByColumn:
        return styled_rows(self.path, self.parts[sheet], self.per_cent) if self.per_cent else {}


def _place(letters: bytes, row: bytes) -> tuple[int, int]:
    return int(row) - 1, column_number(letters)


def is_zip(path: Path) -> bool:
    """By its start, since an xls file can hold a zip near its end, where `zipfile` looks."""
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def shows_per_cent(number_format: str) -> bool:
    return "%" in LITERALS.sub("", number_format)


def _per_cent_styles(archive: zipfile.ZipFile) -> list[int]:
    styles = ElementTree.fromstring(archive.read(STYLES))
    formats: dict[str, str] = {**BUILT_IN_FORMATS}
    for each in styles.iterfind("{*}numFmts/*"):
        formats[each.get("numFmtId", "")] = each.get("formatCode", "")
    return [
        place
        for place, style in enumerate(styles.iterfind("{*}cellXfs/*"))
        if shows_per_cent(formats.get(style.get("numFmtId", "0"), ""))
    ]


def _parts(archive: zipfile.ZipFile) -> dict[str, str]:
    links = ElementTree.fromstring(archive.read(LINKS))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read(BOOK)).iterfind("{*}sheets/*"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if target := targets.get(link):
            parts[sheet.get("name", "")] = target[1:] if target[0] == "/" else f"xl/{target}"
    return parts
