"""Waiting for background work. A click ends the wait, but not the work."""

from collections.abc import Callable
from concurrent.futures import wait as wait_for
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from components import state
from preplab.engine.run import START, Run, StepRun, stages_up_to
from preplab.engine.tables import column_types, file_key, read_file
from preplab.recipe.loading import on_its_sheet
from preplab.recipe.matching import fit_to_columns
from preplab.runtime import jobs
from preplab.runtime.cache import SHARED, key_of
from preplab.runtime.progress import Cancelled

Result = TypeVar("Result")
QUIET_SECONDS = 0.5


class Stop(Exception):
    """Ends a page early. Unlike `st.stop`, it lets the shell finish the sidebar."""


def _slot(name: str) -> tuple[str, str]:
    return state.current().id, name


def wait(name: str, key: str, work: Callable[[], Result], inline: bool = False) -> Result:
    """The result of some work, with progress and a way to cancel if it takes a while.

    Progress floats above the page, so that nothing moves under the pointer.
    """
    slot, place = _slot(name), st.empty()
    job = jobs.start(slot, key, work)
    if not job.cancelled and not wait_for([job.future], QUIET_SECONDS).done:
        look = None if inline else f"floating {name}"
        with place.container(horizontal=True, vertical_alignment="center", key=look):
            bar = st.progress(0.0)
            st.button("Cancel", key=f"cancel {name}", on_click=job.cancel)
        while not job.cancelled and not wait_for([job.future], 0.1).done:
            bar.progress(min(1.0, job.done), f"{job.label}…")
        place.empty()
    try:
        if not job.cancelled:
            return job.future.result()
    except Cancelled:
        pass
    with place.container(horizontal=True, vertical_alignment="center"):
        st.info("Cancelled. Change a setting, undo, or run it again.")
        st.button("Run again", key=f"again {name}", on_click=jobs.forget, args=(slot,))
    raise Stop


def on_request(
    label: str, name: str, key: str, work: Callable[[], Result], known: Any = None, **button: Any
) -> Result | None:
    """Like `wait`, for work that starts with a button. `known` is its result, if remembered."""
    if (
        known is None
        and not jobs.find(_slot(name), key)
        and st.session_state.get(f"asked {name}") != key
    ):
        st.button(
            label,
            key=f"ask {name}",
            on_click=st.session_state.update,
            args=({f"asked {name}": key},),
            **button,
        )
        return None
    return wait(name, key, work, inline=True)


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


def finish(run: Run, name: str) -> None:
    """Wait for a stage. Each has a job of its own, so a later change wastes no earlier work."""
    active = [stage for stage in stages_up_to(name) if stage == START or run.recipe.step(stage)]
    done = [
        place for place, stage in enumerate(active) if run.cache.peek(run.keys[stage]) is not None
    ]
    with st.empty():  # One place however many stages are left, or what follows would be redrawn.
        for stage in active[max(done, default=0) :]:
            step = None if stage == START else run.recipe.step(stage)
            if groundwork := step and step.groundwork(StepRun(run, stage).input):
                wait(f"{stage} groundwork", *groundwork)
            wait(stage, run.keys[stage], partial(run.stage, stage))


def try_quickly(run: Run, name: str, seconds: float) -> None:
    """Give a stage a moment to finish, and leave it running if it needs more."""
    if run.cache.peek(run.keys[name]) is None:
        wait_for(
            [jobs.start(_slot(name), run.keys[name], partial(run.stage, name)).future], seconds
        )
