"""The Derive page's row filters: making one, and the list of those that are in use."""

import streamlit as st

from components import formula_forms, formulas, state, views
from preplab.charts import derive
from preplab.engine.run import Run
from preplab.recipe.formulas import usual_rows
from preplab.recipe.schema import Recipe
from preplab.runtime.words import count, quote
from preplab.steps.table_actions import FilterRows, RowFilter

EDITING = "editing filter"
SCOPES = {"all": "All rows", "train": "Training rows only"}
SCOPE_HELP = (
    "All rows, for those that do not belong in the table. Training rows only, for odd rows that a "
    "model may still meet, so that the test stays fair. New data keeps every row."
)


def _with_rule(recipe: Recipe, place: int, rule: RowFilter | None) -> Recipe:
    rules = [*recipe.filter[:place], *filter(None, [rule]), *recipe.filter[place + 1 :]]
    return recipe.edit({("filter",): rules})


def _save(run: Run, place: int, rule: RowFilter | None) -> None:
    with state.reporting():
        recipe = _with_rule(run.recipe, place, rule)
        run.with_recipe(recipe).split_rows()  # It refuses a filter that leaves no row.
        state.replace_recipe(recipe)
        st.session_state.pop(EDITING, None)


def _preview(run: Run, formula: str, scope: str) -> None:
    preview = derive.preview_filter(run, formula)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(preview.outcome(scope), width="stretch")
        name = views.pick_column(preview.reads or list(run.table.columns), key="filter", width=200)
    charts = derive.before_and_after(run, preview, name)
    views.before_after([chart.update_layout(height=190) for chart in charts], "filter")
    views.table(derive.rows_that_go(run, preview), "No training row would go.", 170)


def panel(run: Run) -> None:
    rules = run.recipe.filter
    place = min(st.session_state.get(EDITING, len(rules)), len(rules))
    edited = rules[place] if place < len(rules) else None
    settings, effect = st.columns([4, 6], gap="medium")
    with settings:
        st.markdown("Editing a filter." if edited else "Drop the rows where")
        written = (
            edited.drop
            if edited
            else formula_forms.conditions(run, derive.usable_types(run), "filter")[0]
        )
        formula = formulas.box(written, f"filter {place}", "For example: area > 6000")
        usual = edited.rows if edited else usual_rows(run.recipe, formula)
        scope = st.segmented_control(
            "Drop from",
            list(SCOPES),
            default=usual,
            required=True,
            format_func=SCOPES.__getitem__,
            help=SCOPE_HELP,
            key=f"scope {place} {usual}",
        )
    # A filter that is in use is shown on the rows that it dropped, not on those that it left.
    rule, kept = None, [each for each in rules if each is not edited and each.drop != formula]
    others = run.with_recipe(run.recipe.edit({("filter",): kept})) if kept != rules else run
    with effect:
        if formula:
            with formulas.pointing_at_mistakes(formula):
                _preview(others, formula, scope)
                rule = RowFilter.model_validate({"drop": formula, "rows": scope})
        else:
            st.info("Fill in the form or type a test, and see the rows here before you drop them.")
    with settings, st.container(horizontal=True, gap="xsmall"):
        is_new = edited or rule not in rules
        label = "Save" if edited else "Add filter" if is_new else "In use"
        st.button(
            label,
            type="primary",
            disabled=not (rule and is_new),
            on_click=_save,
            args=(run, place, rule),
        )
        if edited:
            st.button("Cancel", on_click=st.session_state.pop, args=(EDITING, None))
        formulas.reference()
    for at, each in enumerate(rules):
        rows = count(len(run.start.rows.removed.get(FilterRows(each.drop).reason, [])), "row")
        with formulas.card(settings):
            badge = f":gray-badge[{SCOPES[each.rows].lower()}]"
            st.markdown(f"{quote(each.drop, 160)} drops **{rows}** {badge}", width="stretch")
            st.button(
                "Edit",
                type="tertiary",
                key=f"edit filter {at}",
                on_click=st.session_state.update,
                args=({EDITING: at},),
            )
            st.button(
                "Remove",
                type="tertiary",
                key=f"remove filter {at}",
                on_click=_save,
                args=(run, at, None),
            )
