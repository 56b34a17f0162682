"""The Data page's settings: the target, the split, and each column's type and role."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from components import controls, forms, meanings, state, views, widgets
from preplab.charts import data, figures
from preplab.engine.roles import may_be_classes, target_edits
from preplab.engine.run import Run
from preplab.reading.options import ROLE_TITLES, ColumnType, Role
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.words import count, quote
from preplab.steps.base import Path
from preplab.steps.split import Split

TYPES, TARGET_TYPES = get_args(ColumnType), ("number", "category")
ROLES = {title: role for role, title in ROLE_TITLES.items()}
ROLE_HELP = (
    "A **feature** is prepared for the model, and the **target** is what it predicts. "
    "**Carry along** copies a column, such as an ID, to the output untouched and not for the "
    "model. **Drop** leaves it out."
)


def _of_type(run: Run, *kinds: str) -> list[str]:
    return [name for name, column in run.table.columns.items() if column.type in kinds]


def _as_target(run: Run, name: str | None) -> Edits:
    if name is None:
        return {("target",): REMOVE}
    if (kind := run.table.columns[name].type) not in TARGET_TYPES:
        raise PrepError(
            f"A target is a number or a category, and the type of {quote(name)} is {kind}. "
            "Change its type first."
        )
    edits = dict(target_edits(run.table, name))
    if not (run.recipe.target or run.recipe.split):
        edits["split",] = state.recall(("split",), {"method": "random"})
    return edits


def target(run: Run) -> None:
    names, choose = _of_type(run, *TARGET_TYPES), partial(_as_target, run)
    titles = {None: unique_names(["(none)"], names)[0]} | {name: name for name in names}
    about = "The column that a model will predict. Optional."
    widgets.choice("Target", ("target",), run.roles.target, titles, choose, help=about)
    values = run.table.frame[run.roles.target] if run.roles.target else None
    if (
        values is not None
        and values.dtype == "float64"
        and (run.roles.classes or may_be_classes(values))
    ):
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
            return {"column": names[method][0]} if names.get(method) else {}

        offered = names.get(current.method, [])
        controls.method("Split", ("split",), current, Split.__subclasses__(), offered, True, start)
    with controls.more_options():
        forms.fields(run.recipe, ())


def _is_target(recipe: Recipe, name: str) -> bool:
    return recipe.target is not None and recipe.target.column == name


def retyped(recipe: Recipe, name: str, kind: str | None) -> dict[Path, Any]:
    """A new type, or None to detect it. The target's task follows its type."""
    edits: dict[Path, Any] = {("columns", name, "type"): kind}
    if _is_target(recipe, name):
        edits["target",] = REMOVE if kind in ("date", "text") else {"column": name}
    return edits


def _with_role(run: Run, name: str, role: str) -> Edits:
    """A column that is given another role is no longer the target."""
    if role == "target":
        return _as_target(run, name)
    edits: dict[Path, Any] = {("columns", name, "role"): role}
    if _is_target(run.recipe, name):
        edits["target",] = REMOVE
    return edits


def editor(run: Run) -> None:
    table = data.columns_table(run)
    table.insert(3, "Unit", [meanings.unit_of(run.table.columns[name]) for name in table["Column"]])

    def edits(row: int, heading: str, value: str | None) -> Edits:
        name = table["Column"].iloc[row]
        if heading == "Gap markers":
            return {
                ("columns", name, "missing"): [
                    m.strip() for m in (value or "").split(";") if m.strip()
                ]
            }
        if heading == "Type":
            return retyped(run.recipe, name, value)
        return _with_role(run, name, ROLES[value or "feature"])

    config = {
        "Column": st.column_config.TextColumn(width=views.width_for(table["Column"], 200)),
        "Type": st.column_config.SelectboxColumn(options=TYPES, required=True),
        "Role": st.column_config.SelectboxColumn(
            options=list(ROLES), required=True, help=ROLE_HELP
        ),
        "Gaps": st.column_config.NumberColumn(format="localized"),
        "Distinct": st.column_config.NumberColumn(format="localized"),
        "Shape": st.column_config.BarChartColumn(y_min=0, color=figures.BEFORE, width=76),
        "Gap markers": st.column_config.TextColumn(
            help="Further values that mean a gap, such as -200, 999. Semicolons also part them."
        ),
    }
    shows = (run.table.key, run.recipe.columns, run.roles.target)
    widgets.grid(
        "columns",
        table,
        shows,
        edits,
        column_config=config,
        disabled=["Column", "Unit", "Gaps", "Distinct", "Shape"],
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Double-click a type, a role or the gap markers to change it.")
        with st.popover("Change many at once"):
            _bulk_edit(run)
        meanings.popover(run)


def _bulk_edit(run: Run) -> None:
    with st.form("bulk", border=False, clear_on_submit=True, width=340):
        names = [name for name in run.table.columns if name != run.roles.target]
        st.multiselect("Columns", names, key="bulk columns", select_all=True)
        if run.roles.target:
            st.caption(f"The target, {quote(run.roles.target, 30)}, stays as it is.")
        st.selectbox("New type", TYPES, None, key="bulk type", placeholder="Unchanged")
        st.selectbox(
            "New role",
            get_args(Role),
            None,
            ROLE_TITLES.__getitem__,
            key="bulk role",
            placeholder="Unchanged",
            help=ROLE_HELP,
        )

        def save() -> None:
            values = {key: st.session_state[f"bulk {key}"] for key in ("type", "role")}
            picked = [name for name in st.session_state["bulk columns"] if name in names]
            edits = {("columns", n, key): v for n in picked for key, v in values.items() if v}
            if edits:
                state.change(edits)
                st.toast(f"Changed {count(len(picked), 'column')}.")
            else:
                st.toast("Choose some columns, and a type or a role.")

        st.form_submit_button("Apply", type="primary", on_click=save)
