"""Long work reports its progress here, and learns here that it was cancelled."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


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


def check() -> None:
    """Stop here if the work was cancelled."""
    report("")
