"""Export: the data, the script that reproduces it, and the record of what happened."""

from functools import partial

import streamlit as st

from components import background, downloads, layout, views
from preplab import ledger
from preplab.cache import key_of
from preplab.engine import LAST, Run
from preplab.export.bundle import Bundle, Writer
from preplab.export.outputs import describe_outputs
from preplab.export.report import write_report
from preplab.export.verify import verify

run = layout.require_run(
    "export", "Take the prepared data, and the code that makes it again.", LAST
)
settings, effect = layout.columns()
QUICK_CELLS = {"csv": 5_000_000, "parquet": 5_000_000, "xlsx": 100_000}


def preview() -> None:
    parts, rows = run.outputs(head=views.PREVIEW_ROWS), run.stage().rows
    name = (
        st.segmented_control(
            "Part",
            list(parts),
            default="train",
            required=True,
            format_func=str.title,
            label_visibility="collapsed",
        )
        if len(parts) > 1
        else "train"
    )
    views.preview(parts[name], len(getattr(rows, name)), height=300)


def show_ledger() -> None:
    views.table(ledger.column_ledger(run), height=250)
    counts, rows = st.columns(2)
    with counts:
        views.table(
            ledger.row_ledger(run),
            column_config={"Rows": st.column_config.NumberColumn(format="localized")},
        )
    with rows:
        views.table(ledger.removed_rows(run), "No row was removed.", 220, lazy=True)


with effect, views.explaining():
    key = key_of(run.source.key, run.recipe)
    with st.container():
        facts = background.wait(
            "outputs", key, lambda: run.cache.get(f"outputs {key}", lambda: describe_outputs(run))
        )
    st.markdown(facts.sizes)
    with settings:
        form = downloads.format_picker()
        together = bool(run.recipe.split) and st.checkbox("One file, with a split column")
        slow = facts.cells > QUICK_CELLS[form]

        def file(name: str, run: Run) -> Writer:
            return Bundle(run, form, together).files[name]

        with st.container(gap="xsmall"):
            for name in Bundle(run, form, together).data_files:
                downloads.offer(
                    run, name, partial(file, name), slow, type="primary", width="stretch"
                )
            helps = {
                "pipeline.py": "The scikit-learn script. It does not need PrepLab.",
                "recipe.json": "These settings, to load onto another file or run from the command line.",
                "fitted.joblib": "The fitted Pipeline, for `joblib.load`.",
            }
            for name, about in helps.items():
                downloads.offer(run, name, partial(file, name), help=about, width="stretch")
            about = "The data, steps, ledger, scores and script on one page that opens offline."
            downloads.offer(
                run,
                "report.html",
                lambda run: partial(write_report, run),
                bool(run.roles.target),
                help=about,
                width="stretch",
            )
            about = "The data, script, recipe, summary, fitted Pipeline and library versions."
            downloads.offer(
                run,
                "everything.zip",
                lambda run: Bundle(run, form, together).write_zip,
                slow,
                (form, together),
                help=about,
                width="stretch",
            )
        verdict = st.container()
    for caution in facts.cautions(form):
        st.warning(caution)
    tabs = {
        "Preview": preview,
        "Script": lambda: st.code(Bundle(run).script, height=400),
        "Ledger": show_ledger,
        "Recipe": lambda: st.code(Bundle(run).recipe_json, "json", height=400),
    }
    views.tabs("export", tabs)
    with verdict, views.explaining():
        about = "Run the script in a fresh process on your file, and compare its output with the download."
        check = background.on_request(
            "Verify",
            "verify",
            key,
            lambda: run.cache.get(f"verify {key}", lambda: verify(Bundle(run))),
            icon=":material/fact_check:",
            help=about,
            width="stretch",
        )
        if check:
            (st.success if check.matches else st.error)(check.message)
layout.footer(run, "export")
