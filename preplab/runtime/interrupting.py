"""Ending a long call into a library, which makes no reports of its own."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from preplab.runtime.progress import Cancelled

# They are written to survive Ctrl-C, and what they are changing belongs to the one job.
INTERRUPTIBLE = {"sklearn", "scipy", "numpy", "xlsxwriter", "zipfile"}

_crew: ContextVar[set[int] | None] = ContextVar("crew", default=None)


@contextmanager
def in_crew(crew: set[int] | None = None) -> Iterator[None]:
    """Count this thread among those of a job: by default, the job that it is working for."""
    if crew is not None:
        _crew.set(crew)
    threads = _crew.get()
    if threads is not None:
        threads.add(threading.get_ident())
    try:
        yield
    finally:
        if threads is not None:
            threads.discard(threading.get_ident())


def interrupt(crew: set[int]) -> None:
    """Raise Cancelled in each thread that is now in such a library, as Ctrl-C would."""
    for thread in list(crew):
        frame = sys._current_frames().get(thread)
        stack = [each.f_globals.get("__name__", "") for each, _ in traceback.walk_stack(frame)]
        is_importing = any(name.startswith("importlib") for name in stack)
        if frame and stack[0].partition(".")[0] in INTERRUPTIBLE and not is_importing:
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(thread), ctypes.py_object(Cancelled)
            )
