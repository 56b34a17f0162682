"""Findings and the suggested recipe."""

from collections.abc import Mapping

import streamlit as st

from components import background, navigation, state, views
from preplab.advice.findings import Finding, findings
from preplab.advice.findings.orders import ENCODE_BY_ORDER, MANY_RANKS, ranking
from preplab.advice.suggest import Suggestion, suggest_recipe
from preplab.advice.training import SAMPLE, Training
from preplab.advice.trials import TRIAL_ROWS
from preplab.engine.run import Run
from preplab.engine.stage import Stage
from preplab.runtime.cache import key_of
from preplab.runtime.words import count

COLOURS = {"serious": "red", "worth fixing": "orange", "minor": "gray"}
MOST_SHOWN = 12


def _fix(finding: Finding) -> None:
    with state.reporting():
        state.change(finding.edits(state.current().recipe))


def found_in(run: Run) -> list[Finding]:
    """Less those on columns that a finished step has dropped. It waits for no step."""
    known = (run.cache.peek(key) for key in reversed(run.keys.values()))
    latest = next((stage for stage in known if isinstance(stage, Stage)), None)
    key = key_of(run.key, latest and latest.key)
    return background.wait("findings", key, lambda: findings(run, latest))


def finding_card(finding: Finding, key: str) -> None:
    """A finding with the button that mends it, or else a link to the page that says more."""
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        st.markdown(
            f":{COLOURS[finding.severity]}-badge[{finding.kind}] {finding.text}", width="stretch"
        )
        if finding.fix:
            key = f"fix {key} {key_of(finding.text)}"
            st.button(finding.fix, key=key, on_click=_fix, args=(finding,))
        else:
            navigation.link(finding.page, f"Go to {finding.page.title()}")


def findings_panel(run: Run, page: str) -> None:
    """All findings on the Data page, and on any other page those that it can mend."""
    shown = [finding for finding in found_in(run) if page in ("data", finding.page)]
    if not shown:
        if page == "data":
            st.markdown(":green-badge[No findings] The checks found nothing left to mend.")
        return
    st.subheader(count(len(shown), "finding"), anchor=False)
    for place, finding in enumerate(shown[:MOST_SHOWN]):
        finding_card(finding, str(place))
    more = (
        f"{len(shown) - MOST_SHOWN} more appear as you mend these. "
        if len(shown) > MOST_SHOWN
        else ""
    )
    sample = ""
    if len(run.start.features) > TRIAL_ROWS:
        sample = (
            f" Leaks, collinearity, the split and fixes are tried on seeded samples of up to "
            f"{SAMPLE:,}."
        )
    st.caption(f"{more}Findings use training rows only.{sample}")


def offer_natural_orders(run: Run, levels: Mapping[str, list[str]]) -> None:
    """For categories with few levels. Those with many have a finding."""
    few = {name: found for name, found in levels.items() if len(found) < MANY_RANKS}
    key = key_of(run.start.key, few)
    found = background.wait("orders", key, lambda: ranking(Training(run), few))
    if found.orders:
        with st.container(border=True, gap="xsmall"):
            st.caption(found.text)
            st.button(ENCODE_BY_ORDER, on_click=state.change, args=(found.edits(run.recipe),))


def suggestion(run: Run) -> None:
    """The button, or while its recipe is unchanged, the reasons and the way on."""
    made = st.session_state.get(f"suggestion {state.current().id}")
    if made and made.recipe == run.recipe:
        _reasons(made)
        return
    made = background.on_request(
        "Suggest a recipe",
        "suggest",
        key_of(state.current().id, run.recipe),
        lambda: suggest_recipe(run),
        type="primary",
        icon=":material/auto_fix_high:",
        width="stretch",
    )
    if made:
        del st.session_state["asked suggest"]
        st.session_state[f"suggestion {state.current().id}"] = made
        state.replace_recipe(made.recipe)
        st.rerun()


def _reasons(made: Suggestion) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(":green[**The suggested recipe is on.**]")
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            with st.popover("Reasons"), st.container(width=560):
                views.bullets(made.reasons)
            navigation.link("export", "Go to Export")
