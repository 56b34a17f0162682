"""Using every core."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from typing import Any

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

from preplab.runtime.interrupting import in_crew
from preplab.runtime.progress import check, checking_only, report

MOST_BATCHES = 100  # Handing over thousands of small items one by one costs as much as the work.

cores = cache(cpu_count)
_libraries = cache(ThreadpoolController)
_local = threading.local()
_guard = threading.Lock()
_blas_limits: list[Any] = []


@contextmanager
def blas_on_one_thread() -> Iterator[None]:
    """The setting is the process's, so the first to enter sets it and the last restores it."""
    with _guard:
        _blas_limits.append(
            None if _blas_limits else _libraries().select(user_api="blas").limit(limits=1)
        )
    try:
        yield
    finally:
        with _guard:
            if limit := _blas_limits.pop():
                limit.restore_original_limits()


def _become_worker() -> None:
    # Threads within threads spin against each other, and can be fifty times slower.
    _local.is_worker = True
    _libraries().select(user_api="openmp").limit(limits=1)


def in_threads[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    """Map over items on every core, in order, with reports on the way."""

    def work_on(batch: Sequence[Item]) -> list[Result]:
        results = []
        for item in batch:
            check()
            results.append(work(item))
        return results

    report(label)
    if len(items) < 2 or getattr(_local, "is_worker", False):
        return work_on(items)
    size = 1 + len(items) // MOST_BATCHES
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    with checking_only():
        context = copy_context()
    with blas_on_one_thread(), ThreadPoolExecutor(cores(), initializer=_become_worker) as pool:
        results = []
        try:
            for done in pool.map(
                lambda batch: context.copy().run(in_crew()(work_on), batch), batches
            ):
                results += done
                report(label, len(results) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
        return results


@contextmanager
def meanwhile(tasks: Sequence[Callable[[], object]]) -> Iterator[None]:
    """Do tasks in another thread, and wait for them at the end. A failure here drops the rest."""
    with checking_only():
        context = copy_context()
    pool = ThreadPoolExecutor(1)
    try:
        futures = [pool.submit(context.run, in_crew()(task)) for task in tasks]
        yield
        for future in futures:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)
