"""Running a library's reader in a process of its own.

Such readers unpack a whole file before it can be measured, and some end the process when they
run out of memory or meet damage. This way they end only their own.
"""

import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

import psutil

from preplab.runtime.progress import Cancelled, check

PACKAGE_FOLDER = Path(__file__).resolve().parents[2]
IDLE_BYTES = 300 * 2**20  # Python and its libraries, before any work.
WATCH_SECONDS = 0.02


def stream[Item](
    function: Callable[..., Iterable[Item]], *arguments: Any, memory: int
) -> Generator[Item]:
    """What the function yields. Beyond `memory` bytes, MemoryError; for damage, RuntimeError."""
    command = [sys.executable, "-m", "preplab.reading.child"]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            cwd=PACKAGE_FOLDER,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
        ) as child,
    ):
        assert child.stdin and child.stdout
        finished, too_big = threading.Event(), threading.Event()
        watch = (psutil.Process(child.pid), IDLE_BYTES + memory, finished, too_big)
        threading.Thread(target=copy_context().run, args=(_watch, *watch), daemon=True).start()
        try:
            with child.stdin:
                pickle.dump((function, arguments), child.stdin)
            while (message := pickle.load(child.stdout))[0] == "item":
                check()
                yield message[1]
        except EOFError, pickle.UnpicklingError:
            child.wait()
            check()
            complaints.seek(0)
            if too_big.is_set() or b"memory allocation" in complaints.read():
                raise MemoryError from None
            raise RuntimeError("its reader crashed") from None
        finally:
            finished.set()
            child.kill()
    if message[0] != "end":
        raise MemoryError if message[0] == "memory" else message[1]


def _watch(
    child: psutil.Process, limit: int, finished: threading.Event, too_big: threading.Event
) -> None:
    with suppress(psutil.Error):
        while not finished.wait(WATCH_SECONDS):
            # On Windows, a virtual environment's Python only launches the real one.
            family = [child, *(child.children() if psutil.WINDOWS else [])]
            if sum(each.memory_info().rss for each in family) > limit:
                too_big.set()
            if too_big.is_set() or _is_cancelled():
                for each in reversed(family):
                    each.kill()
                return


def _is_cancelled() -> bool:
    try:
        check()
    except Cancelled:
        return True
    return False
