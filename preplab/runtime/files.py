"""Output that appears whole or not at all."""

import os
import platform
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from preplab.runtime.errors import DiskError
from preplab.runtime.words import quote

SCRATCH_PREFIX = ".partial-"
SCRATCH = re.compile(r"\.partial-(?:(?P<machine>\d+)-(?P<process>\d{1,9})-)?[a-z0-9_]{8}")
MACHINE = str(zlib.crc32(platform.node().encode()))
ABANDONED_SECONDS = 86_400

MoveIn = Callable[[Path, Path], None]


def write_durably(path: Path, data: bytes | memoryview) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def join_files(draft: Path, target: Path) -> None:
    """Each file replaces its namesake in one move, so a reader never finds it absent."""
    for file in draft.iterdir():
        file.replace(target / file.name)


def swap_files(draft: Path, target: Path, old: Sequence[str] = ()) -> None:
    """Take the `old` files out in order, then put the draft's in by name. A failure undoes all.

    So even a killed process leaves no old file beside a new one.
    """
    aside = Path(tempfile.mkdtemp(dir=draft.parent))
    moves = [(name, target, aside) for name in old]
    moves += [(file.name, draft, target) for file in sorted(draft.iterdir())]
    for place, (name, origin, destination) in enumerate(moves):
        try:
            (origin / name).replace(destination / name)
        except BaseException as error:
            for moved, home, away in reversed(moves[:place]):
                shutil.move(away / moved, home / moved)
            if isinstance(error, OSError):
                raise DiskError(
                    f"Could not replace {quote(name)}: {quote(error.strerror or error, 200)}. "
                    "Nothing was changed. If another program has the file open, close it."
                ) from error
            raise


@contextmanager
def staged(target: Path, move_in: MoveIn = join_files) -> Iterator[Path]:
    """Yield a path to write a file or folder at, and move it to `target` if all went well.

    If `target` is a folder already, `move_in` brings the files into it.
    """
    try:
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(target.parent)
        _clear_abandoned(target)
        beside = target if target.is_dir() else target.parent
        prefix = f"{SCRATCH_PREFIX}{MACHINE}-{os.getpid()}-"
        scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=beside))
        try:
            draft = scratch / (target.name or "draft")
            yield draft
            if draft.is_dir() and target.is_dir():
                move_in(draft, target)
            else:
                draft.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise DiskError(
            f"Could not write {quote(target.name)}: {quote(error.strerror or error, 200)}. "
            "Check that the disk has room, that the place can be written to, and that no other "
            "program has the file open."
        ) from error


def is_vacant(path: Path) -> bool:
    """Whether nothing is there, or only a folder with no finished file."""
    if not path.is_dir():
        return not path.exists()
    return all(entry.name.startswith(SCRATCH_PREFIX) for entry in path.iterdir())


def _clear_abandoned(folder: Path) -> None:
    for scratch in folder.glob(f"{SCRATCH_PREFIX}*"):
        with suppress(OSError):  # Its owner may be removing it too.
            if _is_abandoned(scratch):
                shutil.rmtree(scratch)


def _is_abandoned(scratch: Path) -> bool:
    if not (owner := SCRATCH.fullmatch(scratch.name)):
        return False
    if owner["machine"] == MACHINE:
        return not psutil.pid_exists(int(owner["process"]))
    # Whether another machine's process lives shows only in what it writes.
    written = max(path.lstat().st_mtime for path in [scratch, *scratch.rglob("*")])
    return time.time() - written > ABANDONED_SECONDS
