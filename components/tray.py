"""The browser's running work, with progress and Cancel. It floats above every page."""

import time
from functools import partial

import streamlit as st

from components import navigation, state
from preplab.runtime import jobs
from preplab.runtime.cache import key_of
from preplab.runtime.jobs import Job

QUIET_SECONDS = 0.5  # Quicker work would only make the tray flicker.
POLL_SECONDS = 0.5


class Tray:
    """It lasts for one run of a page, and can be redrawn while that page waits."""

    def __init__(self, name: str) -> None:
        self._name, self._place, self._drawn = name, st.container(key=f"tray {name}").empty(), 0
        self._user, self._project = state.user(), st.session_state["project"]
        self._bars: dict[Job, st.delta_generator.DeltaGenerator] = {}

    def draw(self) -> None:
        """Streamlit hears of a click only when something is drawn, so this always draws."""
        latest = time.monotonic() - QUIET_SECONDS
        shown = [job for job in jobs.at_work(self._user) if job.asked_at <= latest]
        if shown != list(self._bars) or not shown:
            self._lay_out(shown)
        for job, bar in self._bars.items():
            is_here = job.slot.project == self._project
            origin = navigation.TITLES.get(job.page, "") if is_here else "Another project"
            bar.progress(min(1.0, job.done), f"**{origin}:** {job.label}…")

    def watch(self, watched: list[Job]) -> None:
        """After the page is drawn, keep showing progress, and draw it again when a job ends."""

        @st.fragment(run_every=POLL_SECONDS)
        def poll() -> None:
            if not all(job.is_at_work for job in watched):
                st.rerun()
            Tray("watching").draw()

        self._lay_out([])
        if watched:
            with self._place:
                poll()

    def _lay_out(self, shown: list[Job]) -> None:
        self._bars, self._drawn = {}, self._drawn + 1
        if not shown:
            self._place.empty()
            return
        key = f"{self._name} {self._drawn}"  # A key may be used once in a run.
        with self._place.container(key=f"floating {key}", gap="xsmall"):
            for job in shown:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    self._bars[job] = st.progress(0.0)
                    # Not the job itself: Streamlit keeps callbacks, and so would keep its result.
                    cancel = partial(jobs.cancel, job.slot, job.key)
                    st.button("Cancel", key=f"cancel {key} {key_of(job.slot)}", on_click=cancel)
