"""Work that runs in the background, and outlives the click that started it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from preplab.runtime import limits, progress
from preplab.runtime.errors import PrepError
from preplab.runtime.interrupting import in_crew, interrupt

MOST_FOR_A_USER = 4
GRACE_SECONDS = 0.3
WAITING = "Waiting for other work to finish"


@dataclass(frozen=True)
class Slot:
    """Whose work it is, and what for. A slot has one job at a time."""

    user: str
    project: str
    purpose: str


class Job:
    """`key` says what is being computed. `label` and `done` are its latest report.

    `page` and `recipe` say where it was last asked for, and under which settings.
    """

    def __init__(self, slot: Slot, key: str, work: Callable[[], Any]) -> None:
        self.slot, self.key, self.page, self.recipe = slot, key, "", ""
        self.label, self.done, self.cancelled = WAITING, 0.0, False
        self.future: Future = Future()
        self.asked_at = time.monotonic()
        self._work: Callable[[], Any] | None = work
        self._crew: set[int] = set()

    @property
    def is_at_work(self) -> bool:
        return not (self.cancelled or self.future.done())

    def cancel(self) -> None:
        """Stop before starting, or at the next report, or else by interruption."""
        with _guard:
            if self in _running and not self.cancelled:
                threading.Thread(target=self._insist, daemon=True).start()
            self.cancelled = True
            if self in _waiting:
                _waiting.remove(self)
                self._work = None
                self.future.set_exception(progress.Cancelled())

    def _insist(self) -> None:
        pause = GRACE_SECONDS
        while not wait([self.future], pause).done:
            interrupt(self._crew)
            pause = 0.05

    def _run(self) -> None:
        work, self._work, self.label = self._work, None, "Working"
        assert work
        try:
            with progress.listening(self._hear), in_crew(self._crew):
                result = work()
        except BaseException as error:
            # A traceback holds the tables that were being worked on. Only a bug's is of use.
            is_expected = isinstance(error, progress.Cancelled | PrepError)
            _finish(self, has_failed=True)
            self.future.set_exception(type(error)(*error.args) if is_expected else error)
        else:
            _finish(self, has_failed=False)
            self.future.set_result(result)

    def _hear(self, label: str, done: float) -> None:
        if self.cancelled:
            raise progress.Cancelled
        if label:
            self.label, self.done = label, done


_jobs: dict[Slot, Job] = {}
_waiting: list[Job] = []
_running: list[Job] = []  # A cancelled job counts until it has stopped.
_guard = threading.RLock()


def start(slot: Slot, key: str, work: Callable[[], Any], page: str = "", recipe: str = "") -> Job:
    """The job for this key. Any other in its slot is outdated, and is cancelled."""
    with _guard:
        if not (job := find(slot, key)):
            forget(slot)
            job = _jobs[slot] = Job(slot, key, work)
            _waiting.append(job)
            _admit()
        job.page, job.recipe = page or job.page, recipe
        return job


def _admit() -> None:
    """Start waiting jobs in order, while the server and their user have room."""
    for job in list(_waiting):
        own = sum(other.slot.user == job.slot.user for other in _running)
        if len(_running) < limits.max_jobs() and own < MOST_FOR_A_USER:
            _waiting.remove(job)
            _running.append(job)
            threading.Thread(target=job._run, name="preplab-job").start()


def _finish(job: Job, has_failed: bool) -> None:
    """Results live in the cache. A job that gave none stays, so that it is not started again."""
    with _guard:
        _running.remove(job)
        if not (has_failed or job.cancelled) and _jobs.get(job.slot) is job:
            del _jobs[job.slot]
        _admit()


def result_of(job: Job) -> Any:
    """Wait for a job. Once its error has been told, the work may be tried again."""
    try:
        return job.future.result()
    finally:
        with _guard:
            if not job.cancelled and _jobs.get(job.slot) is job:
                del _jobs[job.slot]


def find(slot: Slot, key: str) -> Job | None:
    job = _jobs.get(slot)
    return job if job and job.key == key else None


def cancel(slot: Slot, key: str) -> None:
    if job := find(slot, key):
        job.cancel()


def at_work(user: str) -> list[Job]:
    with _guard:
        return [job for job in _jobs.values() if job.slot.user == user and job.is_at_work]


def forget(slot: Slot) -> None:
    with _guard:
        if job := _jobs.pop(slot, None):
            job.cancel()


def forget_outdated(project: str, recipe: str) -> None:
    """Stop a project's work that nobody has asked for since its recipe became this one."""
    _forget_where(lambda job: job.slot.project == project and job.recipe != recipe)


def cancel_all(project: str | None = None) -> None:
    """Stop one project's work, or everyone's so that the process can end."""
    _forget_where(lambda job: project in (None, job.slot.project))


def _forget_where(is_unwanted: Callable[[Job], bool]) -> None:
    with _guard:
        for job in list(filter(is_unwanted, _jobs.values())):
            forget(job.slot)
