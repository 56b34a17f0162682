"""Finished results, remembered within one memory budget."""

import hashlib
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from cachetools import LRUCache

from preplab.runtime import limits
from preplab.runtime.errors import DiskError, PrepError
from preplab.runtime.progress import check

# Charged to every entry, so that charts and fitted estimators cannot pile up unweighed.
ENTRY_BYTES = 200_000


def key_of(*parts: object) -> str:
    """A key from settings and other keys. Never pass a frame: its text shows only a sample."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def weigh(value: object) -> int:
    """Bytes in the tables and arrays of a result. A shared column counts each time it is held."""
    if isinstance(value, pd.DataFrame):
        return sum(
            len(value) * kind.itemsize if isinstance(kind, np.dtype) else value.iloc[:, at].nbytes
            for at, kind in enumerate(value.dtypes)
        )
    if isinstance(value, pd.Series | pd.Index | np.ndarray | pa.Table):
        return value.nbytes
    if isinstance(value, tuple):
        return sum(map(weigh, value))
    return sum(map(weigh, vars(value).values())) if is_dataclass(value) else 0


@contextmanager
def _holding(lock: Any) -> Iterator[None]:
    """Work that waits for another thread's can still be cancelled."""
    while not lock.acquire(timeout=0.2):
        check()
    try:
        yield
    finally:
        lock.release()


class Cache:
    """Least recently used results go first. A refusal is remembered like a result."""

    def __init__(self, budget: int) -> None:
        def size(value: object) -> int:
            return budget if budget <= ENTRY_BYTES else min(budget, ENTRY_BYTES + weigh(value))

        self._entries: Any = LRUCache(budget, size)
        self._guard = threading.Lock()
        self._locks: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()

    @property
    def used(self) -> int:
        return self._entries.currsize

    def peek(self, key: str) -> Any:
        """The remembered result or refusal, or None."""
        with self._guard:
            return self._entries.get(key)

    def get[Result](self, key: str, compute: Callable[[], Result]) -> Result:
        """The result for a key, computed once however many threads ask."""
        with self._guard:
            lock = self._locks.setdefault(key, threading.RLock())
        with _holding(lock):
            value = self.peek(key)
            if value is None:
                try:
                    value = compute()
                except DiskError:
                    raise
                except PrepError as error:
                    value = type(error)(*error.args)  # Without the traceback, which holds frames.
                with self._guard:
                    self._entries[key] = value
        if isinstance(value, PrepError):
            raise type(value)(*value.args)
        return value

    def forget(self, key: str) -> None:
        with self._guard:
            self._entries.pop(key, None)


SHARED = Cache(limits.memory_budget())
