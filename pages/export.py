"""Export: the data, the code that reproduces it, and the record of what happened."""

from functools import partial

import streamlit as st

from components import background, downloads, layout, views
from preplab.engine import ledger
from preplab.export.outputs import describe_outputs
from preplab.export.verify import verify
from preplab.report.bundle import Bundle
from preplab.runtime.cache import key_of

QUICK_CELLS = {"csv": 5_000_000, "parquet": 5_000_000, "xlsx": 100_000}
CODE_FILES = {
    "pipeline.py": "Plain pandas and scikit-learn.",
    "notebook.ipynb": "The same code, explained and charted.",
}
MORE_FILES = {
    "recipe.json": "These settings, to use on another file.",
    "fitted.joblib": "The fitted Pipeline, to load with joblib.",
    "report.html": "Data, steps and scores on one offline page.",
    "bundle.zip": "Data, code, recipe, summary, fitted Pipeline and library versions.",
}
HEIGHT = 430

run = layout.require_run("export", "Take the prepared data, and the code that makes it again.")
key = key_of(run.source.key, run.recipe)
settings, effect = layout.columns()
with effect:
    facts = background.wait(
        "outputs", key, lambda: run.remember(key, lambda: describe_outputs(run))
    )


def show_script() -> None:
    written = partial(run.remember, ("script", key), lambda: bundle.script)
    views.code(background.wait("script", key, written), HEIGHT)
    with st.container(horizontal=True, vertical_alignment="center"):
        check = background.on_request(
            "Verify",
            "verify",
            key,
            lambda: run.remember(("verify", key), lambda: verify(run)),
            run.recall(("verify", key)) is not None,
            waits=False,
            icon=":material/fact_check:",
        )
        if check:
            (st.success if check.matches else st.error)(check.message)
        else:
            st.caption("Runs the script in a fresh process, and compares it with the download.")


def preview() -> None:
    parts, name = run.outputs(head=views.PREVIEW_ROWS), "train"
    if len(parts) > 1:
        name = st.segmented_control(
            "Part",
            list(parts),
            default=name,
            required=True,
            format_func=str.title,
            label_visibility="collapsed",
        )
    views.preview(parts[name], len(getattr(run.stage().rows, name)), HEIGHT - 40)


def show_ledger() -> None:
    columns = ledger.column_ledger(run)
    reasons = st.column_config.TextColumn(width=views.width_for(columns["Drops"], 1200))
    views.table(columns, height=250, column_config={"Drops": reasons})
    counts, rows = st.columns(2)
    with counts:
        whole = st.column_config.NumberColumn(format="localized")
        views.table(ledger.row_ledger(run), column_config={"Rows": whole})
    with rows:
        views.table(ledger.removed_rows(run), "No row was removed.", 190, lazy=True)


def show_recipe() -> None:
    with st.container(key="copyable"):
        st.code(bundle.recipe_json, "json", height=HEIGHT)


with settings:
    with st.container(gap="xsmall"):
        st.subheader("Data", anchor=False)
        form = downloads.format_picker(label_visibility="collapsed", width="stretch")
        together = bool(run.recipe.split) and st.checkbox(
            "One file, with a split column", key="together", bind="query-params"
        )
        bundle, large = Bundle(run, form, together), facts.cells > QUICK_CELLS[form]
        with st.container(gap="xsmall"):
            for name in bundle.data_files:
                downloads.offer(bundle, name, large, type="primary")
    with st.container(gap="xsmall"):
        st.subheader("Code", anchor=False)
        for name, about in CODE_FILES.items():
            with views.captioned(about):
                downloads.offer(bundle, name)
    slow = {"report.html": large or bool(run.roles.target), "bundle.zip": large}
    with st.expander("More files"):
        for name, about in MORE_FILES.items():
            with views.captioned(about):
                downloads.offer(bundle, name, slow.get(name, False))
        with views.captioned("As you uploaded it, to run the code on."):
            downloads.link(run.source.path, "The original file")

with effect:
    with st.container():
        st.markdown(facts.sizes)
        for caution in facts.cautions(form):
            st.warning(caution)
    tabs: views.Tabs = {
        "Script": show_script,
        "Preview": preview,
        "Ledger": show_ledger,
        "Recipe": show_recipe,
    }
    views.tabs("export", tabs)
layout.footer(run, "export")
