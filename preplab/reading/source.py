"""A user's file, and what its first bytes say it is."""

import gzip
import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from preplab.runtime import limits
from preplab.runtime.errors import PrepError
from preplab.runtime.words import listing, quote, size

WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
# What the first bytes of each format that names its own columns look like.
SIGNATURES = {
    "Stata": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00"),
    "SPSS": re.compile(rb"\$FL[23]@"),
    "JSON": re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"'),
    "ARFF": re.compile(rb"(?i)(?:\xef\xbb\xbf)?(?:\s|%.*\n)*@relation\s"),
}
CELL_BYTES = 8
MOST_PACKING = 500  # Real tables shrink far less than this.
DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, RuntimeError)


class Source:
    """A file to read. `key` changes whenever its bytes do.

    If it `is_read_again` as new data, a reader may leave in `unpacked` what was slow to get at.
    """

    is_read_again = False
    unpacked: Any = None

    def __init__(self, path: Path, name: str = "", digest: str = "") -> None:
        if path.is_dir():
            raise PrepError(f"{quote(path, 200)} is a folder. Name one file in it.")
        if not path.is_file():
            raise PrepError(f"There is no file at {quote(path, 200)}.")
        self.path = path.absolute()
        self.name = name or path.name
        if digest:
            self.digest = digest
        status = path.stat()
        self.size = status.st_size
        self.key = digest or f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"

    @cached_property
    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Packing:
    """How the table is stored, whatever the file's name says."""

    kind: str  # "text", "workbook", "parquet" or one of SIGNATURES.
    compression: Literal["gzip", "zip"] | None = None
    member: str | None = None
    members: tuple[str, ...] = ()
    entries: int = 1  # In a zip, with its folders and hidden files.

    @contextmanager
    def open(self, path: Path) -> Iterator[Any]:
        """The unpacked bytes of a text table."""
        if self.member:
            with zipfile.ZipFile(path) as archive, archive.open(self.member) as member:
                yield member
        else:
            with gzip.open(path) if self.compression else path.open("rb") as file:
                yield file


@contextmanager
def refusing_damage(*errors: type[BaseException]) -> Iterator[None]:
    damage = DAMAGE + errors
    try:
        yield
    except damage as error:
        raise PrepError(
            f"The file is damaged, cut short or locked ({quote(error, 160)}). "
            "Save or download it again, without a password."
        ) from None
    except MemoryError:
        raise PrepError(
            "The table unpacks to more memory than the limit allows, or than this machine has. "
            "Split the file, or raise PREPLAB_MAX_UNPACKED_MB."
        ) from None


def check_unpacked_size(text: int, cells: int = 0, file_size: int | None = None) -> None:
    """Refuse a table of so many bytes of text, or so many cells, before it is built."""
    amount, limit = max(text, cells * CELL_BYTES), limits.max_unpacked_bytes()
    if amount > limit:
        raise PrepError(
            f"The table unpacks to more than {size(limit)}, the limit "
            "for loading it whole. Use `preplab apply --fit-rows`, which reads in blocks, or "
            "raise PREPLAB_MAX_UNPACKED_MB."
        )
    if file_size is not None:
        check_packing(amount, file_size)


def check_packing(amount: int, file_size: int) -> None:
    if amount > (own := max(limits.max_unpacked_bytes() // 16, file_size * MOST_PACKING)):
        raise PrepError(
            f"This file of {size(file_size)} unpacks to more than {size(own)}, the limit for a "
            "file so small. Look for empty or repeated cells in great numbers, or raise "
            f"PREPLAB_MAX_UNPACKED_MB to {16 * amount // limits.MEGABYTE + 1} or more."
        )


def reader_memory(stored: int) -> int:
    """The most that a library may take to read this many bytes, which it holds several times."""
    return limits.max_unpacked_bytes() // 2 + min(4 * stored, 2 * limits.max_unpacked_bytes())


def check_width(columns: int) -> None:
    if columns > limits.max_columns():
        raise PrepError(
            f"The table has {columns:,} columns, and the limit is {limits.max_columns():,}. "
            "If its rows and columns are the right way round, raise PREPLAB_MAX_COLUMNS."
        )


def find_packing(path: Path, member: str | None) -> Packing:
    with path.open("rb") as file:
        start = file.read(2**16)
    if start.startswith(b"PAR1"):
        return Packing("parquet")
    if start.startswith(OLD_WORKBOOK):
        return Packing("workbook")
    if start.startswith(b"\x1f\x8b"):
        return Packing("text", "gzip")
    if start.startswith(b"PK\x03\x04"):
        return _zip_packing(path, member)
    return Packing(next((kind for kind, form in SIGNATURES.items() if form.match(start)), "text"))


def _zip_packing(path: Path, member: str | None) -> Packing:
    with zipfile.ZipFile(path) as archive:
        sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
    if WORKBOOK_PARTS & sizes.keys():
        check_unpacked_size(sum(sizes.values()), file_size=path.stat().st_size)
        return Packing("workbook")
    files = tuple(name for name in sizes if sizes[name] and not name.startswith("__MACOSX/"))
    if not files:
        raise PrepError("The zip holds no file with anything in it.")
    if member is not None and member not in files:
        raise PrepError(f"The zip has no file {quote(member)}. It holds {listing(files)}.")
    return Packing("text", "zip", member or max(files, key=sizes.__getitem__), files, len(sizes))
