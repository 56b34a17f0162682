"""Long work reports its progress here, and learns here that it was cancelled."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from joblib import cpu_count

Listener = Callable[[str, float], None]
Item = TypeVar("Item")
Result = TypeVar("Result")

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
cores = cache(cpu_count)


class Cancelled(Exception):
    """Raised by a listener to stop the work at its next report."""


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def checking_only() -> AbstractContextManager[None]:
    """Inner work can still be cancelled, but its reports have no label and are not shown."""
    outer = _listener.get()
    return listening(outer and (lambda label, done: outer("", done)))


def report(label: str, done: float = 0.0) -> None:
    """Say what is being done, and which share of it is finished."""
    if listener := _listener.get():
        listener(label, done)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], label: str) -> list[Result]:
    """Map over items on every core, in order, with a report after each."""
    report(label)
    if len(items) < 2:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(cores())
    try:
        results = []
        for result in pool.map(work, items):
            results.append(result)
            report(label, len(results) / len(items))
        return results
    finally:
        pool.shutdown(cancel_futures=True)
