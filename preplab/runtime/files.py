"""Output that appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from preplab.runtime.errors import DiskError
from preplab.runtime.words import quote


def write_durably(path: Path, data: bytes | memoryview) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, and move it to `target` if all went well.

    A folder's files join those already in `target`.
    """
    try:
        target = target.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        beside = target if target.is_dir() else target.parent
        scratch = Path(tempfile.mkdtemp(prefix=".partial-", dir=beside))
        try:
            draft = scratch / (target.name or "draft")
            yield draft
            if draft.is_dir() and target.is_dir():
                for file in draft.iterdir():
                    file.replace(target / file.name)
            else:
                draft.replace(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise DiskError(
            f"Could not write {quote(target.name)}: {quote(error.strerror or error, 200)}. "
            "Check that the disk has room and that the place can be written to."
        ) from error
