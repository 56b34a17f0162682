"""New data: transform another file with what the training rows taught."""

from functools import partial

import streamlit as st

from components import background, downloads, layout, new_file, state, uploads, views
from preplab.charts import newdata
from preplab.newdata.many_files import NewDataResult, apply_to_files
from preplab.newdata.transformer import NewDataTransformer
from preplab.projects import attachment
from preplab.runtime.words import quote

why = "Give another file the same treatment, with the values learned from the training rows."
run, project = layout.require_run("new_data", why), state.current()
settings, effect = layout.columns()


def surprises(result: NewDataResult) -> None:
    views.bullets(result.remarks or [result.drift.all_clear])
    if chart := newdata.surprises_chart(result.changes, result.drift.rows):
        views.chart(chart, "surprises")


def one_column(result: NewDataResult) -> None:
    name = views.pick_column(list(result.changes["Column"]), key="new")
    dated = run.table.columns[name].type == "date"
    views.chart(newdata.comparison_chart(result.baselines[name], result.drift, name, dated), "new")


def show(result: NewDataResult) -> None:
    new_file.doubts(result.notes)
    digits = {"Shift": st.column_config.NumberColumn(format="%.3f")}
    notes = [note.text for note in result.notes] or ["Nothing was skipped or converted."]
    tabs: views.Tabs = {
        "What is new": partial(surprises, result),
        "Shift": lambda: views.chart(newdata.shift_chart(result.changes), "shift"),
        "One column": partial(one_column, result),
        "All columns": lambda: views.table(result.changes, column_config=digits),
        "Preview": lambda: views.preview(result.head, result.drift.rows),
        "How it was read": lambda: views.bullets(notes),
    }
    views.tabs("new", tabs)


with settings:
    about = "It needs the feature columns, in any order and any dialect. The target is optional."
    uploads.uploader(
        "Upload a new file",
        lambda file: attachment.attach(project, file.name, file.getbuffer()),
        help=about,
    )
    form = downloads.format_picker()

if source := project.attachment:
    sources, options = [source], attachment.options(project)
    variant = source.key, options.model_dump(exclude_unset=True)
    out = downloads.path_for(run, f"prepared.{form}", variant)
    with settings:
        new_file.options(source, options, run.recipe.read)

    def transform() -> NewDataResult:
        downloads.make_room(out)
        return apply_to_files(NewDataTransformer.of(run), sources, out, options=options)

    with effect, views.explaining():
        if isinstance(run.recall(out), NewDataResult) and not out.exists():
            run.forget(out)
        with st.container(gap=None):
            result = background.wait("apply", str(out), lambda: run.remember(out, transform))
            size = f"**{result.drift.rows:,} × {result.head.shape[1]:,}**"
            st.markdown(f"{quote(source.name)}: {size} after the recipe.")
        with settings:
            downloads.link(out, type="primary")
        show(result)
else:
    effect.info(
        "Upload a file with the same features, such as next month's rows or a test set. "
        "Every row comes back, with the same columns as the training data."
    )
layout.footer(run, "new_data")
