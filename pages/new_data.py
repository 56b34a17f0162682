"""New data: transform another file with what the training rows taught."""

import streamlit as st

from components import background, downloads, layout, navigation, state, uploads, views
from preplab.cache import key_of
from preplab.charts import newdata
from preplab.engine import LAST
from preplab.newdata.applier import Applier
from preplab.newdata.applying import Applied, apply_to_files
from preplab.words import quote

run = layout.require_run(
    "new_data",
    "Give another file the same treatment, with the values learned from the training rows.",
    LAST,
)
project = state.current()
settings, effect = layout.columns()


def shift() -> None:
    views.chart(newdata.shift_chart(changes), "shift")


def one_column() -> None:
    name = views.pick_column(list(changes["Column"]), key="new")
    dated = run.table.columns[name].type == "date"
    views.chart(newdata.comparison_chart(result.baselines[name], result.drift, name, dated), "new")


def notes() -> None:
    views.bullets([note.text for note in result.notes] or ["Nothing was skipped or converted."])


with settings:
    about = "It needs the feature columns, in any order and any dialect. The target is optional."
    uploads.uploader(
        "Upload a new file", lambda file: project.attach(file.name, file.getbuffer()), help=about
    )
    form = downloads.format_picker()

if (source := project.attachment) is None:
    effect.info(
        "Upload a file with the same features, such as next month's rows or a test set. Every row comes back, with the same columns as the training data."
    )
else:
    with effect, views.explaining():
        folder = downloads.folder_for(run)
        out = folder / key_of(source.key) / f"prepared.{form}"

        def transform() -> Applied:
            downloads.clear_outdated(folder)
            return apply_to_files(
                run.remember(LAST, ("applier", run.recipe), lambda: Applier.of(run)), [source], out
            )

        with st.container():
            known = run.recall(LAST, out)
            result = background.wait(
                "apply",
                str(out),
                transform
                if known and not out.exists()
                else lambda: run.remember(LAST, out, transform),
            )
        with settings:
            downloads.link(
                out.name, out.name, str(out), lambda: out, type="primary", width="stretch"
            )
        changes = result.drift.table(result.baselines)
        st.markdown(
            f"{quote(source.name)}: **{result.drift.rows:,} × {result.head.shape[1]:,}** after the recipe."
        )
        for note in [note for note in result.notes if note.doubt][:2]:
            st.warning(note.text)

        def surprises() -> None:
            views.bullets(result.remarks or ["Nothing in this file is new to the training rows."])
            if chart := newdata.surprises_chart(changes, result.drift.rows):
                views.chart(chart, "surprises")

        tabs = {
            "What is new": surprises,
            "Shift": shift,
            "One column": one_column,
            "All columns": lambda: views.table(
                changes, column_config={"Shift": st.column_config.NumberColumn(format="%.3f")}
            ),
            "Preview": lambda: views.preview(result.head, result.drift.rows),
            "How it was read": notes,
        }
        views.tabs("new", tabs)
navigation.show_recipe(run)
navigation.link("projects", "Next: Projects")
