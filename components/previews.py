"""An off step's page shows what the step would do, without ever waiting long for it."""

from concurrent.futures import Future, wait
from functools import partial

import streamlit as st

from components import state
from preplab.charts.previews import Preview
from preplab.engine.run import Settings, StepRun
from preplab.runtime import jobs
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import Cancelled
from preplab.steps.registry import STEPS

MOST_CELLS_UNASKED = 5_000_000  # With more, the work would slow whichever page is opened next.
PATIENCE_SECONDS = 0.5


def shown(step: StepRun[Settings]) -> StepRun[Settings]:
    """The step to chart: its preview if it is off and that is ready. It says which, in place."""
    if step.settings:
        return step
    try:
        preview = Preview.of(step, state.recall((step.name,), STEPS[step.name].starter))
        if not _is_ready(preview):
            return step
        preview.run.stage(step.name)
    except PrepError as error:
        st.info(str(error), title="This step is off, and could not run yet")
        return step
    assert preview.settings
    st.caption(
        "This step is off, so your data is unchanged. The preview uses "
        f"**{preview.settings.describe() or 'no method'}**. Turn the step on to apply or change it."
    )
    return preview


def _is_ready(preview: Preview) -> bool:
    run, key = preview.run, preview.run.keys[preview.name]
    if run.cache.peek(key) is not None or st.session_state.get("finished preview") == key:
        return True
    is_big = preview.before.features.size > MOST_CELLS_UNASKED
    if is_big and st.session_state.get("asked preview") != key:
        st.caption("This step is off. On a table this big, a preview takes a moment.")
        asked = {"asked preview": key}
        st.button("Show what it would do", on_click=st.session_state.update, args=(asked,))
        return False
    job = jobs.start((state.current().id, "preview"), key, partial(run.stage, preview.name))
    if wait([job.future], PATIENCE_SECONDS).done and not _was_cancelled(job.future):
        return True
    _watch(job.future, key)
    return False


def _was_cancelled(future: Future) -> bool:
    return isinstance(future.exception(), Cancelled)


@st.fragment(run_every=PATIENCE_SECONDS)
def _watch(future: Future, key: str) -> None:
    if not future.done():
        st.caption("This step is off. Working out what it would do…")
    elif _was_cancelled(future):  # Another tab's preview took its place.
        st.caption("This step is off.")
    else:
        st.session_state["finished preview"] = key  # A full cache may already have let it go.
        st.rerun()
