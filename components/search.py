"""Evaluate's search: its changes, each with its gain, and adopting the ticked ones."""

import streamlit as st

from components import background, state, views
from preplab.advice.scoring import MODELS
from preplab.advice.search import Search, found_so_far, search
from preplab.engine.run import Run
from preplab.runtime.words import count, quote


def _adopt(found: Search, left_out: list[str]) -> None:
    state.replace_recipe(found.recipe(left_out))
    amount = count(len(found.kept) - 1 - len(left_out), "change")
    state.tell(f"Adopted the search's recipe, with {amount}. Undo takes it back.", "success")


def _changes(found: Search, key: str) -> list[str]:
    """Draws a line for each change, and gives the invented columns that are not ticked."""
    left_out = []
    with st.container(border=True, gap="xsmall", key="changes"):
        for change, gain in zip(found.kept[1:], found.gains, strict=True):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                colour = "green" if gain >= 0.00005 else "orange" if gain <= -0.00005 else "gray"
                st.markdown(f":{colour}-badge[{gain:+z.4f}]", width=72)
                if not (column := change.column):
                    st.markdown(change.title, width="stretch")
                    continue
                label = f"{quote(column.name, 70)} = {quote(column.formula, 160)}"
                if not st.checkbox(
                    label, True, key=f"invented {key} {column.name}", width="stretch"
                ):
                    left_out.append(column.name)
    return left_out


def panel(run: Run) -> None:
    st.caption(
        "Tries other settings, one at a time, and keeps each that measurably helps. For the linear "
        "model it also invents columns, such as products and ratios. The target and split stay."
    )
    model = st.segmented_control(
        "Model", list(MODELS), default="linear", format_func=MODELS.__getitem__, required=True
    )
    key, is_done = f"{run.key} {model}", run.recall(("search", model)) is not None
    known = background.on_request(
        "Search", "search", key, lambda: search(run, model), is_done, type="primary"
    )
    if not (found := known or found_so_far(run, model)):  # What was found before Cancel counts.
        return
    start, best = found.kept[0], found.best
    top = st.container(horizontal=True, vertical_alignment="center")
    left_out = _changes(found, key) if best is not start else []
    if best.recipe == run.recipe:
        top.success("No change did measurably better. Keep your recipe.")
    else:
        rise = "is" if best is start else f"goes from **{start.score:.4f}** to"
        ready = "" if start.recipe == run.recipe else " Gaps are filled and levels encoded first."
        ticked = " with every column ticked" if left_out else ""
        top.markdown(f"{found.metric} {rise} **{best.score:.4f}**{ticked}.{ready}", width="stretch")
        top.button("Adopt this recipe", type="primary", on_click=_adopt, args=(found, left_out))
    st.caption(
        f"{found.basis} Each gain is over the lines above it. On few rows, a gain can be below 0 "
        "by chance."
    )
    if found.rejected:
        with st.expander(
            f"{count(len(found.rejected), 'change')} with no clear gain", type="compact"
        ):
            views.bullets(found.rejected)
