"""Work that runs in the background, and outlives the click that started it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from preplab.runtime import progress

Slot = tuple[str, str]  # A project, and what the work is for.

_executor = ThreadPoolExecutor(32, "preplab-job")
_jobs: dict[Slot, "Job"] = {}
_guard = threading.Lock()


class Job:
    """`key` says what is being computed. `label` and `done` are its latest report."""

    def __init__(self, key: str, work: Callable[[], Any]) -> None:
        self.key, self.label, self.done, self.cancelled = key, "Working", 0.0, False
        self.future: Future = _executor.submit(self._run, work)

    def _run(self, work: Callable[[], Any]) -> Any:
        with progress.listening(self._hear):
            return work()

    def _hear(self, label: str, done: float) -> None:
        if self.cancelled:
            raise progress.Cancelled
        if label:
            self.label, self.done = label, done

    def cancel(self) -> None:
        """Stop at the end of the current block."""
        self.cancelled = True


def start(slot: Slot, key: str, work: Callable[[], Any]) -> Job:
    """The job for this key. A slot has one job, so an outdated one is cancelled."""
    with _guard:
        if (job := _jobs.get(slot)) and job.key == key:
            return job
        if job:
            job.cancel()
        job = _jobs[slot] = Job(key, work)
    job.future.add_done_callback(lambda _: _retire(slot, job))
    return job


def _retire(slot: Slot, job: Job) -> None:
    """Results live in the cache. Only a cancelled job stays, so that it is not started again."""
    with _guard:
        if job.cancelled and (error := job.future.exception()):
            error.__traceback__ = None  # It holds the tables that were being worked on.
        elif _jobs.get(slot) is job:
            del _jobs[slot]


def find(slot: Slot, key: str) -> Job | None:
    job = _jobs.get(slot)
    return job if job and job.key == key else None


def forget(slot: Slot) -> None:
    with _guard:
        if job := _jobs.pop(slot, None):
            job.cancel()


def cancel_all(owner: str | None = None) -> None:
    """Stop one project's work, or everyone's so that the process can end."""
    for slot in list(_jobs):
        if owner in (None, slot[0]):
            forget(slot)
