"""The Derive page's new columns: making one, and the list of those that are made."""

import streamlit as st

from components import formula_forms, formulas, state, views
from preplab.charts import derive
from preplab.charts.data import role_title
from preplab.charts.explore import no_taller
from preplab.engine.roles import target_edits
from preplab.engine.run import Run
from preplab.engine.tables import derive as derived_table
from preplab.formula.writing import names_in
from preplab.recipe.formulas import sources_in, with_column, without_column
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.words import listing, quote
from preplab.steps.derive import DerivedColumn

EDITING = "editing column"


def _save(run: Run, name: str, formula: str, editing: str | None, use: str) -> None:
    """`use` is `feature`, `target`, or `drop` for a column that holds the answer."""
    with state.reporting():
        if not (name := " ".join(name.split())):
            raise PrepError("Give the new column a name.")
        recipe = with_column(run.recipe, DerivedColumn(name=name, formula=formula), editing)
        if use == "target":
            recipe = recipe.edit(
                target_edits(derived_table(run.table.as_read, recipe, run.cache), name)
            )
        elif use == "drop":
            recipe = recipe.edit({("columns", name, "role"): "drop"})
        run.with_recipe(recipe)  # It refuses a change that would break what uses the column.
        state.replace_recipe(recipe)
        st.session_state.pop(EDITING, None)
        st.toast(f"{quote(name)} is now {'the target' if use == 'target' else 'in the table'}.")


def _remove(run: Run, name: str) -> None:
    with state.reporting():
        state.replace_recipe(without_column(run.recipe, name))


def _preview(run: Run, formula: str, name: str, editing: str | None) -> None:
    preview = derive.preview_column(run, formula, editing)
    st.markdown(preview.outcome)
    charts = derive.column_charts(run, preview, name)
    places = st.columns([2, 3] if len(charts) > 1 else 1)
    height = 270 if run.roles.classes else 200  # A legend of classes may take several lines.
    for at, (place, title) in enumerate(zip(places, charts, strict=False)):
        with place:
            st.caption(title)
            views.chart(no_taller(charts[title], height), f"new column {at}")
    views.preview(preview.sample, len(preview.sample))


def _leak(run: Run, formula: str, editing: str | None) -> str | None:
    """Why a column may hold the answer. A derived target's answer is also in its sources."""
    target = run.roles.target
    answer = sources_in(run.recipe, [target] if target else [])
    shared = answer & sources_in(run.recipe, names_in(formula))
    if not shared or editing in answer:
        return None
    if target in shared:
        return f"It is made from the target, {quote(target)}, so as a feature it would leak."
    if editing and run.recipe.column(editing).role == "feature":  # The user has judged it safe.
        return None
    return (
        f"Like the target, {quote(target)}, it is made from {listing(sorted(shared))}, so as a "
        "feature it could leak."
    )


def _buttons(run: Run, name: str, formula: str, editing: str | None, works: bool) -> None:
    labels = {"feature": "Save" if editing else "Add column"}
    if leak := _leak(run, formula, editing):
        verb = "Save" if editing else "Add"
        labels = {"target": "Make it the target", "drop": f"{verb}, but not as a feature"}
    with st.container(horizontal=True, gap="xsmall"):
        for place, (use, label) in enumerate(labels.items()):
            st.button(
                label,
                type="secondary" if place else "primary",
                disabled=not works,
                on_click=lambda use=use: _save(run, st.session_state[name], formula, editing, use),
            )
        if editing:
            st.button("Cancel", on_click=st.session_state.pop, args=(EDITING, None))
        formulas.reference()
    if leak and works:
        st.caption(leak)


def panel(run: Run) -> None:
    saved = {column.name: column.formula for column in run.recipe.derive}
    editing = st.session_state.get(EDITING) if st.session_state.get(EDITING) in saved else None
    settings, effect = st.columns([4, 6], gap="medium")
    with settings:
        written, name = (saved[editing], editing) if editing else ("", "new_column")
        if editing:
            st.markdown(f"Editing {quote(editing)}. Whatever uses it follows.")
        else:
            form = formula_forms.FORMS[st.selectbox("How to make it", list(formula_forms.FORMS))]
            with views.explaining(calmly=True):
                written, name = form(run, derive.usable_types(run))
            (name,) = unique_names([name[:60] or "new_column"], run.table.columns)
        formula = formulas.box(written, f"column {editing}", "For example: price / area")
        name_key = f"name {key_of(name, editing)}"
        name = st.text_input("Name", name, key=name_key)
    works = False
    twins = [each for each, text in saved.items() if text == formula]
    with effect:
        if twins and not editing:  # Most forms still hold the formula that they have just added.
            st.info(f"{quote(twins[0])} has this formula. Change the form to make another column.")
        elif formula:
            with formulas.pointing_at_mistakes(formula):
                _preview(run, formula, name, editing)
                works = True
        else:
            st.info(
                "Fill in the form or type a formula, and see the column here before you add it."
            )
    with settings:
        _buttons(run, name_key, formula, editing, works)
    for each, text in saved.items():
        about = f"**{quote(each)}** = {quote(text, 160)} :gray-badge[{role_title(run, each)}]"
        with formulas.card(settings):
            st.markdown(about, width="stretch")
            st.button(
                "Edit",
                key=f"edit {each}",
                type="tertiary",
                on_click=st.session_state.update,
                args=({EDITING: each},),
            )
            st.button(
                "Remove", key=f"remove {each}", type="tertiary", on_click=_remove, args=(run, each)
            )
