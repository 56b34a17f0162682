"""The parts that every page has, from its heading to the link to the next."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components import advice, background, navigation, state, views, widgets
from preplab.charts.previews import Preview
from preplab.charts.steps import charts_of
from preplab.engine import ledger
from preplab.engine.run import STAGES, START, Run, StepRun, stages_up_to
from preplab.export.script import step_code
from preplab.runtime.errors import PrepError
from preplab.runtime.words import shorten
from preplab.steps.base import Step
from preplab.steps.registry import STEPS, entry_of

SMALL_TABLE_CELLS = 500_000


def heading(name: str, why: str) -> None:
    project = state.project()
    with st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(navigation.TITLES[name], anchor=False)
            if project:
                with views.explaining(quietly=True):
                    st.text(shorten(project.title, 40), width="content")
                for way, steps in project.history().items():
                    st.button(
                        way.title(),
                        icon=f":material/{way}:",
                        disabled=not steps,
                        on_click=state.undo if way == "undo" else state.redo,
                    )
        st.caption(why)
    with st.container():
        for kind, message in st.session_state.pop("messages", []):
            getattr(st, kind)(message)


def require_run(name: str, why: str, needs: Sequence[str] = tuple(STAGES)) -> Run:
    """Open a page that builds on some stages, by default all, or say what to do first."""
    heading(name, why)
    if state.project() is None:
        st.info("There is no table yet. Upload one, or try a sample.")
        navigation.link("data", "Go to Data")
        raise background.Stop
    failed = START
    try:
        with st.container():
            run = background.open_run()
            navigation.show_recipe(run)
            for failed in needs:
                background.finish(run, failed)
    except PrepError as error:
        st.error(str(error), title=f"{STAGES[failed]} needs attention first")
        navigation.link(failed, f"Go to {STAGES[failed]}")
        raise background.Stop from None
    return run


def columns() -> list[DeltaGenerator]:
    """Settings on the left and their effect on the right, so that both fit a laptop's screen."""
    return st.columns([3, 7], gap="medium")


def step_page[Settings: Step](
    kind: type[Settings],
) -> tuple[StepRun[Settings], DeltaGenerator, DeltaGenerator]:
    """A step's heading and switch, and the places for its settings and their effect."""
    entry = entry_of(kind)
    name = entry.name
    step = require_run(name, kind.purpose, stages_up_to(name)[:-1]).step(kind)
    settings, effect = columns()
    with settings:
        widgets.switch(st.toggle, "Use this step", (name,), bool(step.settings), entry.starter)
    return step, settings, effect


def effect(step: StepRun, place: DeltaGenerator, tabs: views.Tabs) -> None:
    """Run the page's step, then show its outcome and the open tab, or why it cannot run."""
    run, name, charts = step.run, step.name, charts_of(step.name)
    is_preview = isinstance(step, Preview)
    with place, views.explaining():
        with st.container(gap=None):
            background.finish(run, name)
            if not is_preview:
                navigation.show_recipe(run)
            badge = ":blue-badge[Preview] " if is_preview else ""
            st.markdown(badge + charts.outcome(step))
            for caveat in ledger.caveats(step.after).get(name, []):
                st.caption(caveat)
        details = {
            "Learned": lambda: views.table(charts.learned(step), "This step had nothing to do."),
            "Code": lambda: views.code(step_code(run, name), 380),
        }
        views.tabs(name, {**tabs, **(details if step.settings and not is_preview else {})})


def footer(run: Run, name: str, place: DeltaGenerator | None = None) -> None:
    """The link to the next page, and any findings: in `place`, or else across the page."""
    findings = (place or st).container(gap="xsmall", key="findings")
    navigation.link_to_next(name)
    if run.table.frame.size <= SMALL_TABLE_CELLS:  # Cheap enough to keep the whole sidebar current.
        for step in STEPS:
            background.try_quickly(run, step, 0.5)
    navigation.show_recipe(run)
    if name in STAGES:
        with findings, views.explaining(quietly=True):
            advice.findings_panel(run, name)
