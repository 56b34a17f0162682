"""An off step's page shows what the step would do, without ever waiting long for it."""

from functools import partial

import streamlit as st

from components import background, state
from preplab.charts.previews import Preview
from preplab.engine.run import StepRun
from preplab.runtime.errors import PrepError
from preplab.steps.base import Step
from preplab.steps.registry import STEPS

MOST_CELLS_UNASKED = 5_000_000  # With more, the work would slow whichever page is opened next.


def shown[Settings: Step](step: StepRun[Settings]) -> StepRun[Settings]:
    """The step to chart: its preview if it is off and that is ready. It says which, in place."""
    if step.settings:
        return step
    note = st.empty()
    note.caption("This step is off, so your data is unchanged.")
    try:
        preview = Preview.of(step, state.recall((step.name,), STEPS[step.name].starter))
        if not _is_ready(preview):
            return step
    except PrepError as error:
        st.info(str(error), title="It could not run yet")
        return step
    except background.Stop:
        return step
    assert preview.settings
    note.caption(
        "This step is off, so your data is unchanged. The preview uses "
        f"**{preview.settings.describe() or 'no method'}**. Turn the step on to apply or change it."
    )
    return preview


def _is_ready(preview: Preview) -> bool:
    run, key = preview.run, preview.run.keys[preview.name]
    work = partial(run.stage, preview.name)
    if run.cache.peek(key) is not None:
        return bool(work())  # A remembered refusal is raised again.
    unasked = preview.before.features.size <= MOST_CELLS_UNASKED
    label = "Show what it would do"
    return bool(background.on_request(label, "preview", key, work, unasked, waits=False))
