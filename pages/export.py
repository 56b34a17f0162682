"""Export: the data, the script that reproduces it, and the record of what happened."""

import streamlit as st

from components import background, downloads, layout, views
from preplab.engine import ledger
from preplab.export.outputs import describe_outputs
from preplab.export.verify import verify
from preplab.report.bundle import Bundle
from preplab.runtime.cache import key_of

QUICK_CELLS = {"csv": 5_000_000, "parquet": 5_000_000, "xlsx": 100_000}
ABOUT = {
    "pipeline.py": "The scikit-learn script. It does not need PrepLab.",
    "recipe.json": "These settings, to load onto another file or run from the command line.",
    "fitted.joblib": "The fitted Pipeline, for `joblib.load`.",
    "report.html": "The data, steps, ledger, scores and script on one page that opens offline.",
    "bundle.zip": "The data, script, recipe, summary, fitted Pipeline and library versions.",
}

run = layout.require_run("export", "Take the prepared data, and the code that makes it again.")
key = key_of(run.source.key, run.recipe)
facts = background.wait("outputs", key, lambda: run.remember(key, lambda: describe_outputs(run)))
settings, effect = layout.columns()


def preview() -> None:
    parts, name = run.outputs(head=views.PREVIEW_ROWS), "train"
    if len(parts) > 1:
        name = st.radio(
            "Part",
            list(parts),
            horizontal=True,
            format_func=str.title,
            label_visibility="collapsed",
        )
    views.preview(parts[name], len(getattr(run.stage().rows, name)))


def show_script() -> None:
    st.code(bundle.script, height=380)
    downloads.link(
        run.source.path, label="The original file, to run the script on", type="tertiary"
    )


def show_ledger() -> None:
    views.table(ledger.column_ledger(run), height=250)
    counts, rows = st.columns(2)
    with counts:
        whole = st.column_config.NumberColumn(format="localized")
        views.table(ledger.row_ledger(run), column_config={"Rows": whole})
    with rows:
        views.table(ledger.removed_rows(run), "No row was removed.", 190, lazy=True)


def check_script() -> None:
    check = background.on_request(
        "Verify",
        "verify",
        key,
        lambda: run.remember(("verify", key), lambda: verify(run)),
        icon=":material/fact_check:",
        help="Run the script in a fresh process on your file, and compare it with the download.",
    )
    if check:
        (st.success if check.matches else st.error)(check.message)


with settings:
    form = downloads.format_picker()
    together = bool(run.recipe.split) and st.checkbox("One file, with a split column")
    bundle, large = Bundle(run, form, together), facts.cells > QUICK_CELLS[form]
    slow = {"report.html": large or bool(run.roles.target), "bundle.zip": large}
    with st.container(gap="xsmall"):
        for name in bundle.data_files:
            downloads.offer(bundle, name, large, type="primary")
        for name, about in ABOUT.items():
            downloads.offer(bundle, name, slow.get(name, False), help=about)

with effect:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(facts.sizes, width="content")
        verdict = st.container(horizontal_alignment="right")
    for caution in facts.cautions(form):
        st.warning(caution)
    tabs: views.Tabs = {
        "Preview": preview,
        "Script": show_script,
        "Ledger": show_ledger,
        "Recipe": lambda: st.code(bundle.recipe_json, "json", height=400),
    }
    views.tabs("export", tabs)
    with verdict, views.explaining():
        check_script()
layout.footer(run, "export")
