"""The Data page's settings: the target, the split, and each column's type and role."""

from typing import Any, get_args

import streamlit as st

from components import controls, forms, state, widgets
from preplab.charts import data, figures
from preplab.engine.roles import fits_both_tasks, guess_task
from preplab.engine.run import Run
from preplab.portable.names import unique_names
from preplab.reading.options import ColumnType, Role
from preplab.recipe.schema import REMOVE, Edits
from preplab.runtime.words import count
from preplab.steps.base import Path
from preplab.steps.split import Split

TYPES, ROLES = get_args(ColumnType), get_args(Role)
ROLE_HELP = (
    "A feature is prepared. Keep carries a column to the output untouched. Drop leaves it out."
)


def _of_type(run: Run, *kinds: str) -> list[str]:
    return [name for name, column in run.table.columns.items() if column.type in kinds]


def target(run: Run) -> None:
    def choose(name: str | None) -> Edits:
        if name is None:
            return {("target",): REMOVE}
        split = {} if run.recipe.target or run.recipe.split else {("split",): {"method": "random"}}
        return {("target",): {"column": name, "task": guess_task(run.table.frame[name])}, **split}

    names = _of_type(run, "number", "category")
    titles = {None: unique_names(["(none)"], names)[0]} | {name: name for name in names}
    about = "The column that a model will predict. Optional."
    widgets.choice("Target", ("target",), run.roles.target, titles, choose, help=about)
    if run.roles.target and fits_both_tasks(run.table.frame[run.roles.target]):
        tasks = {"classification": "A class", "regression": "A number"}
        edits = lambda task: {("target", "task"): task, ("target", "encode"): False}  # noqa: E731
        widgets.buttons("Predict", ("target", "task"), run.roles.task, tasks, edits)


def split(run: Run) -> None:
    current = run.recipe.split
    about = "Nothing is learned from them."
    widgets.switch(st.toggle, "Hold out test rows", ("split",), bool(current), {}, help=about)
    if current:
        names = {
            "group": _of_type(run, "category", "text") + _of_type(run, "number", "date"),
            "time": _of_type(run, "date") + _of_type(run, "number"),
        }

        def start(method: str) -> dict[str, Any]:
            column = {"column": names[method][0]} if names.get(method) else {}
            return {"test_size": current.test_size, **column}

        offered = names.get(current.method, [])
        controls.method("Split", ("split",), current, Split.__subclasses__(), offered, True, start)
    with controls.more_options():
        forms.fields(run.recipe, ())


def _column_edits(run: Run, name: str, key: str, value: str | None) -> Edits:
    """A new type or role. The target's task follows its type, and with a role it is no target."""
    edits: dict[Path, Any] = {("columns", name, key): value}
    if name == run.roles.target:
        edits["target",] = {"column": name} if value in ("number", "category") else REMOVE
    return edits


def editor(run: Run) -> None:
    table = data.columns_table(run)

    def edits(row: int, heading: str, value: str | None) -> Edits:
        name = table["Column"].iloc[row]
        if heading == "Gap markers":
            return {
                ("columns", name, "missing"): [
                    m.strip() for m in (value or "").split(";") if m.strip()
                ]
            }
        return _column_edits(run, name, heading.lower(), value)

    config = {
        "Type": st.column_config.SelectboxColumn(options=TYPES, required=True),
        "Role": st.column_config.SelectboxColumn(options=ROLES, required=True, help=ROLE_HELP),
        "Gaps": st.column_config.NumberColumn(format="localized"),
        "Distinct": st.column_config.NumberColumn(format="localized"),
        "Shape": st.column_config.BarChartColumn(y_min=0, color=figures.BEFORE, width=130),
        "Gap markers": st.column_config.TextColumn(
            help="Further values that mean a gap, such as 999; -1"
        ),
    }
    shows = (run.table.key, run.recipe.columns, run.roles.target)
    widgets.grid(
        "columns",
        table,
        shows,
        edits,
        column_config=config,
        disabled=["Column", "Gaps", "Distinct", "Shape"],
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Double-click a type, a role or the gap markers to change it.")
        with st.popover("Change many at once"):
            _bulk_edit(run)


def _bulk_edit(run: Run) -> None:
    with st.form("bulk", border=False, clear_on_submit=True, width=340):
        st.multiselect("Columns", list(run.table.columns), key="bulk columns", select_all=True)
        st.selectbox("New type", TYPES, None, key="bulk type", placeholder="Unchanged")
        st.selectbox(
            "New role", ROLES, None, key="bulk role", placeholder="Unchanged", help=ROLE_HELP
        )

        def save() -> None:
            values = {key: st.session_state[f"bulk {key}"] for key in ("type", "role")}
            names = st.session_state["bulk columns"]
            edits = [_column_edits(run, n, key, v) for n in names for key, v in values.items() if v]
            st.toast(f"Changed {count(len(names), 'column')}.")
            state.change({path: value for each in edits for path, value in each.items()})

        st.form_submit_button("Apply", type="primary", on_click=save)
