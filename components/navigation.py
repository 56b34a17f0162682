"""The pages in order, and the sidebar that lists them with the recipe so far."""

from pathlib import Path

import streamlit as st

from preplab.engine.run import STAGES, START, Run
from preplab.engine.stage import Stage
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count
from preplab.steps.registry import STEPS

FOLDER = Path(__file__).resolve().parent.parent / "pages"
TITLES = {
    START: STAGES[START],
    "explore": "Explore",
    "derive": "Derive",
    **STAGES,
    "evaluate": "Evaluate",
    "export": "Export",
    "new_data": "New data",
    "projects": "Projects",
}
ICONS = {
    "data": "table",
    "explore": "query_stats",
    "derive": "function",
    **{name: step.icon for name, step in STEPS.items()},
    "evaluate": "speed",
    "export": "download",
    "new_data": "post_add",
    "projects": "folder_open",
}


def page(name: str) -> st.Page:
    icon = f":material/{ICONS[name]}:"
    return st.Page(FOLDER / f"{name}.py", title=TITLES[name], icon=icon, default=name == "data")


def link(name: str, label: str) -> None:
    st.page_link(page(name), label=label, icon=":material/arrow_forward:", icon_position="right")


def link_to_next(name: str) -> None:
    names = list(TITLES)
    following = names[names.index(name) + 1]
    link(following, f"Next: {TITLES[following]}")


def draw_sidebar() -> None:
    lines = st.session_state["sidebar"] = {}
    with st.sidebar.container(gap=None, key="steps"):
        for name in TITLES:
            if name in ("evaluate", "projects"):
                st.space(10)
            st.page_link(page(name))
            if name in (*STAGES, "derive"):
                lines[name] = st.empty()


def _derived(run: Run) -> str:
    amounts = {"new column": len(run.recipe.derive), "filter": len(run.recipe.filter)}
    return ", ".join(count(amount, noun) for noun, amount in amounts.items() if amount) or "off"


def show_recipe(run: Run) -> None:
    """Fill in the sidebar from the stages that are finished. It computes nothing."""
    known = {name: run.cache.peek(key) for name, key in run.keys.items()}
    shapes = {n: s for stage in known.values() if isinstance(stage, Stage) for n, s in stage.shapes}
    blocked = False
    for name, line in st.session_state["sidebar"].items():
        if name not in STAGES:
            line.caption(_derived(run))
            continue
        step = None if name == START else run.recipe.step(name)
        if name != START and step is None:
            line.caption("off")
        elif isinstance(known[name], PrepError) and not blocked:
            line.caption(f":red[**Cannot run.**] {known[name]}")
            blocked = True
        else:
            rows, columns = shapes.get(name, (0, 0))
            size = (
                f"**{rows:,} × {columns:,}**" if rows else "blocked" if blocked else "not run yet"
            )
            about = (
                step.describe() if step else "training features" if run.recipe.split else "features"
            )
            line.caption(" · ".join(filter(None, [size, about])))
