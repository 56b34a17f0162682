"""PCA: replace the numeric columns with fewer, uncorrelated ones."""

import streamlit as st

from components import controls, forms, layout, previews, state, views, widgets
from preplab.charts import figures, pca
from preplab.recipe.schema import Edits
from preplab.steps.pca import Pca

step, settings, effect = layout.step_page(Pca)
with settings:
    shown = previews.shown(step)
chosen = step.settings


def scores(dimensions: int, arrows: bool = False) -> None:
    names = pca.components(shown)
    if len(names) < dimensions:
        st.info(f"This chart needs {dimensions} components. Keep more of them.")
        return
    with st.container(horizontal=True):
        labels = ["X axis", "Y axis", "Z axis"][:dimensions]
        axes = [
            views.pick_column(names, label, step.name, at, 140) for at, label in enumerate(labels)
        ]
        colours = pca.colour_choices(shown)
        colour = views.pick_column(colours, "Colour", "pca", width=220) if colours else None
    views.chart(pca.scores(shown, axes, colour, arrows), f"scores {dimensions} {arrows}")


def loadings() -> None:
    views.bullets(pca.in_words(shown, 3))
    views.chart(pca.loadings_map(shown), "loadings")
    with st.expander("As a table", type="compact"):
        table = pca.loadings_table(shown)
        config = dict.fromkeys(table.columns[1:], st.column_config.NumberColumn(format="%.3f"))
        views.table(table, column_config=config | {"Column": st.column_config.Column(pinned=True)})
        if note := figures.showing(len(config), len(pca.components(shown)), "components"):
            st.caption(note)
    with st.expander("Every component in words", type="compact"):
        views.bullets(pca.in_words(shown, 200))


def size_by(way: str) -> Edits:
    """A count starts as what the share gave. A share starts as it last was."""
    count, share = (step.name, "components"), (step.name, "variance")
    if way == "components":
        return {count: pca.components_kept(shown), share: None}
    return {count: None, share: state.recall(share, 0.95)}


if chosen:
    with settings:
        way = "components" if chosen.components else "variance"
        titles = {"variance": "Variance", "components": "Count"}
        widgets.buttons(
            "Choose by", (step.name,), way, titles, size_by, help=controls.help_for(chosen)
        )
        forms.fields(
            chosen.model_copy(update={way: chosen.size}),
            (step.name,),
            skip=[other for other in titles if other != way],
        )
        with controls.more_options():
            names = list(dict.fromkeys([*step.run.roles.features, *step.before.features]))
            forms.fields(chosen, (step.name,), more=True, names=names)
tabs: views.Tabs = {
    "Variance": lambda: views.chart(pca.main_chart(shown), "variance"),
    "Scores": lambda: scores(2),
    "3-D": lambda: scores(3),
    "Biplot": lambda: scores(2, True),
    "Loadings": loadings,
}
layout.effect(shown, effect, tabs if shown.settings else {})
layout.footer(step.run, step.name, effect)
