"""PCA: replace the numeric columns with fewer, uncorrelated ones."""

import streamlit as st

from components import background, controls, forms, layout, views, widgets
from preplab.charts import pca
from preplab.recipe.schema import Edits

run, settings, effect = layout.step_page(
    "pca", "Squeeze many related columns into a few that hold most of the variation."
)
step = run.recipe.pca


def scores(dimensions: int, arrows: bool = False) -> None:
    names = pca.components(run)
    if len(names) < dimensions:
        st.info(f"This chart needs {dimensions} components. Keep more of them.")
        return
    with st.container(horizontal=True):
        labels = ["Across", "Up", "Depth"][:dimensions]
        axes = [views.pick_column(names, label, "pca", at, 140) for at, label in enumerate(labels)]
        colours = pca.colour_choices(run)
        colour = views.pick_column(colours, "Colour", "pca", width=220) if colours else None
    views.chart(pca.scores(run, axes, colour, arrows), f"scores {dimensions} {arrows}")


def loadings() -> None:
    views.bullets(pca.in_words(run, 3))
    views.chart(pca.loadings_map(run), "loadings")
    with st.expander("Every component in words", type="compact"):
        views.bullets(pca.in_words(run, 200))


def size_by(way: str) -> Edits:
    by_count = way == "components"
    return {
        ("pca", "components"): 2 if by_count else None,
        ("pca", "variance"): None if by_count else 0.95,
    }


tabs: views.Tabs = {"Variance": lambda: views.chart(pca.main_chart(run), "variance")}
if step:
    with settings:
        way = "components" if step.components else "variance"
        titles = {"variance": "Variance", "components": "Count"}
        widgets.buttons("Choose by", ("pca",), way, titles, size_by, help=controls.help_for(step))
        forms.fields(
            step.model_copy(update={way: step.size}),
            ("pca",),
            skip=[other for other in titles if other != way],
        )
        with controls.more_options():
            names = list(dict.fromkeys([*run.roles.features, *run.before("pca").features]))
            forms.fields(step, ("pca",), more=True, names=names)
    tabs |= {
        "Scores": lambda: scores(2),
        "3-D": lambda: scores(3),
        "Biplot": lambda: scores(2, True),
        "Loadings": loadings,
    }
    layout.effect(run, "pca", effect, tabs)
else:
    with effect, views.explaining(calmly=True):
        background.finish(pca.preview(run), "pca")
        layout.effect(run, "pca", st.container(), tabs)
layout.footer(run, "pca")
