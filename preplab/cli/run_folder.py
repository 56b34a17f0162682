"""The folder that `run` writes, in which only an earlier run's own files are ever replaced."""

import json
import os
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from preplab.runtime.errors import PrepError
from preplab.runtime.files import staged, swap_files
from preplab.runtime.parallel import in_threads
from preplab.runtime.words import listing, quote

# It sorts first and leaves last, so a killed run leaves no file that the record does not name.
RECORD = ".preplab-run.json"
PIECE, BLOCK = 2**25, 2**18


class RunFolder:
    """`names` are the files to come. `edited` are the earlier run's that the user has changed."""

    def __init__(self, path: Path, names: Collection[str]) -> None:
        if path.exists() and not path.is_dir():
            raise PrepError(f"{quote(path, 200)} is a file. Name a folder with `--out`.")
        self.path, self.names = path, names
        self._checksums: dict[tuple[Path, int, int], str] = {}
        self._look()

    def _look(self) -> None:
        """Sort the files that are there, and refuse if one of the user's is in the way."""
        record = self._record()
        recorded = [file for file in sorted(self.path.glob("*")) if file.name in record]
        found = self._fingerprints(recorded)
        self.earlier = [name for name in found if found[name] == record[name]]
        self.edited = [name for name in found if name not in self.earlier]
        taken = [name for name in self.names if os.path.lexists(self.path / name)]
        if theirs := [name for name in taken if name not in self.earlier]:
            raise self._refusal(theirs, unrecorded_run=not record and taken == list(self.names))

    def _refusal(self, theirs: list[str], unrecorded_run: bool) -> PrepError:
        if set(theirs) <= set(self.edited):
            why = "changed since the earlier run"
        else:
            why = "which no earlier run is known to have written"
        remedy = "Move or delete what is in the way, or choose another `--out`."
        if unrecorded_run:
            remedy += " PrepLab 1.0 kept no record of its files, so delete those once."
        return PrepError(
            f"That would overwrite {listing(theirs, 10)} in {quote(self.path, 200)}, {why}. "
            + remedy
        )

    def _record(self) -> dict[str, str]:
        try:
            return dict(json.loads((self.path / RECORD).read_bytes())["files"])
        except OSError, ValueError, LookupError, TypeError:
            return {}

    def _fingerprints(self, files: list[Path]) -> dict[str, str]:
        return {file.name: self._fingerprint(file) for file in files}

    def _fingerprint(self, file: Path) -> str:
        if file.is_symlink() or not file.is_file():
            return "no plain file"
        status = file.stat()
        state = (file, status.st_size, status.st_mtime_ns)
        if state not in self._checksums:
            self._checksums[state] = _checksum(file, status.st_size)
        return f"{status.st_size} bytes, CRC-32 {self._checksums[state]}"

    @contextmanager
    def replaced(self) -> Iterator[Path]:
        """Yield a path to write the new run at. It then replaces the earlier one whole."""
        with staged(self.path, self._swap) as draft:
            yield draft
            record = {"files": self._fingerprints(sorted(draft.iterdir()))}
            (draft / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")

    def _swap(self, draft: Path, target: Path) -> None:
        self._look()  # The user may have saved a file while the run was at work.
        record = [RECORD] if (target / RECORD).is_file() else []
        swap_files(draft, target, [*self.earlier, *record])


def _checksum(path: Path, size: int) -> str:
    """A CRC tells an edit as well as a hash does. This is that of its pieces' CRCs."""

    def of_piece(start: int) -> bytes:
        checksum = 0
        with path.open("rb") as file:
            file.seek(start)
            for _ in range(PIECE // BLOCK):
                checksum = zlib.crc32(file.read(BLOCK), checksum)
        return checksum.to_bytes(4)

    try:
        pieces = in_threads(of_piece, range(0, size, PIECE), "Checking the files")
    except OSError as error:
        raise PrepError(
            f"Could not read {quote(path.name)}: {quote(error.strerror or error, 200)}. "
            "If another program has the file open, close it."
        ) from None
    return f"{zlib.crc32(b''.join(pieces)):08x}"
