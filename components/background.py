"""Waiting for background work. A click ends the wait, but not the work."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait as wait_for
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from components import state, tray
from preplab.engine.run import START, Run, StepRun, stages_up_to
from preplab.engine.tables import column_types, file_key, read_file
from preplab.recipe.loading import on_its_sheet
from preplab.recipe.matching import fit_to_columns
from preplab.runtime import jobs
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.jobs import Job, Slot

Work = tuple[str, str, Callable[[], object]]  # What it is for, its key, and the work itself.


class Stop(Exception):
    """Ends a page early. Unlike `st.stop`, it lets the shell finish the sidebar."""


@dataclass
class _Page:
    """The page that is being drawn. `left` has the jobs that it did not wait for."""

    name: str
    tray: tray.Tray
    left: list[Job] = field(default_factory=list)


@contextmanager
def page(name: str) -> Iterator[None]:
    """Round every page: its running work is shown, and what it has outdated is stopped."""
    drawn = st.session_state["drawing"] = _Page(name, tray.Tray("waiting"))
    yield
    _stop_outdated()
    drawn.tray.watch([*drawn.left, *jobs.at_work(state.user())])


def _stop_outdated() -> None:
    """Called once the page has asked again for the work that a change leaves standing."""
    if project := state.project():
        jobs.forget_outdated(project.id, project.revision)


def _slot(name: str) -> Slot:
    return Slot(state.user(), state.current().id, name)


def _start(name: str, key: str, work: Callable[[], object]) -> Job:
    page = st.session_state["drawing"].name
    return jobs.start(_slot(name), key, work, page, state.current().revision)


def forget(name: str) -> None:
    """Let cancelled work be started again."""
    jobs.forget(_slot(name))


def _ends_within(job: Job, seconds: float) -> bool:
    return not job.is_at_work or bool(wait_for([job.future], max(0, seconds)).done)


def _is_quick(job: Job, seconds: float = tray.QUIET_SECONDS) -> bool:
    return _ends_within(job, job.asked_at + seconds - time.monotonic())


def _sit_out(job: Job) -> None:
    _stop_outdated()
    while not _ends_within(job, 0.1):
        st.session_state["drawing"].tray.draw()
    st.session_state["drawing"].tray.draw()


def wait[Result](name: str, key: str, work: Callable[[], Result]) -> Result:
    """The result of some work. If it takes a while, the tray shows it."""
    job = _start(name, key, work)
    if not _is_quick(job):
        _sit_out(job)
    place = st.empty()  # Held either way, so that what follows keeps its place.
    if not job.cancelled:
        return jobs.result_of(job)
    with place.container(horizontal=True, vertical_alignment="center"):
        st.info("Cancelled. Change a setting, undo, or run it again.")
        st.button("Run again", key=f"again {name}", on_click=forget, args=(name,))
    raise Stop


def _ask(name: str, key: str) -> None:
    forget(name)
    st.session_state[f"asked {name}"] = key


def on_request[Result](
    label: str,
    name: str,
    key: str,
    work: Callable[[], Result],
    unasked: bool = False,
    waits: bool = True,
    **button: Any,
) -> Result | None:
    """Work that starts with a button. `unasked`, it needs none: its result is known or cheap.

    Unless it `waits`, the page goes on without the result, and is drawn again when that is there.
    """
    asked, place, job = f"asked {name}", st.empty(), jobs.find(_slot(name), key)
    offer = partial(place.button, label, on_click=_ask, args=(name, key))
    is_wanted = not job.cancelled if job else unasked or st.session_state.get(asked) == key
    if not is_wanted:
        offer(key=f"ask {name}", **button)
        return None
    st.session_state[asked] = key
    job = _start(name, key, work)
    if not _is_quick(job):
        button.update(icon="spinner", disabled=True)
        offer(key=f"busy {name}", **button)
        if not waits:
            st.session_state["drawing"].left.append(job)
            return None
        _sit_out(job)
        place.empty()
    if job.cancelled:  # In another tab, or by a change there.
        st.rerun()
    try:
        return jobs.result_of(job)
    except PrepError:
        del st.session_state[asked]  # Or every later click would try it again.
        raise


def open_run() -> Run:
    """The project's recipe on its table. Settings for columns that it lacks are left aside."""
    project = state.current()
    source, recipe = project.source, project.recipe
    key = file_key(source, recipe)
    table = wait("read", key, lambda: read_file(source, recipe, SHARED))
    fitting, misfits = fit_to_columns(recipe, column_types(table))
    if misfits:
        found = wait("sheet", key_of(key, misfits), partial(on_its_sheet, recipe, source, SHARED))
        table = wait("read", file_key(source, found), partial(read_file, source, found, SHARED))
        fitting, misfits = fit_to_columns(found, column_types(table))
    if misfits:
        with st.container(horizontal=True, vertical_alignment="center"):
            more = f" And {len(misfits) - 3} more." if len(misfits) > 3 else ""
            st.warning(" ".join(misfits[:3]) + more, title="Some settings are not in use")
            st.button("Remove them", on_click=state.replace_recipe, args=(fitting,))
    return Run(source, table, fitting, SHARED)


def _work_up_to(run: Run, name: str) -> Iterator[Work]:
    """Each stage has a job of its own, so a later change wastes no earlier work."""
    active = [stage for stage in stages_up_to(name) if stage == START or run.recipe.step(stage)]
    done = [
        place for place, stage in enumerate(active) if run.cache.peek(run.keys[stage]) is not None
    ]
    for stage in active[max(done, default=0) :]:
        step = None if stage == START else run.recipe.step(stage)
        if groundwork := step and step.groundwork(StepRun(run, stage).input):
            yield f"{stage} groundwork", *groundwork
        yield stage, run.keys[stage], partial(run.stage, stage)


def finish(run: Run, name: str) -> None:
    """Wait for a stage."""
    with st.empty():  # One place however many stages are left, or what follows would be redrawn.
        for work in _work_up_to(run, name):
            wait(*work)


def try_quickly(run: Run, name: str, seconds: float) -> None:
    """Give each stage up to this one a moment to finish, and leave it running if it needs more."""
    for work in _work_up_to(run, name) if run.cache.peek(run.keys[name]) is None else ():
        job = _start(*work)
        if not _is_quick(job, seconds) or job.cancelled or job.future.exception():
            return
