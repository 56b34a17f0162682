"""Long work reports its progress here, and learns here that it was cancelled."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

STINT_SECONDS = 0.6
Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class Cancelled(BaseException):
    """Stops work. Like KeyboardInterrupt it is no Exception, so that no library swallows it."""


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


def check() -> None:
    """Stop here if the work was cancelled."""
    report("")


def in_stints(total: int, label: str, first: int = 1) -> Iterator[int]:
    """Rising counts up to `total`, with a report each time, and so spaced that one comes often."""
    done, stint = 0, first
    while done < total:
        report(label, done / total)
        start, done = time.monotonic(), min(total, done + stint)
        yield done
        pace = STINT_SECONDS / max(time.monotonic() - start, 1e-3)
        stint = max(first, int(stint * min(pace, 16)))
