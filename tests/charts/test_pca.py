"""The PCA page's charts, against scikit-learn on the training rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from preplab.charts import pca
from preplab.charts.previews import Preview
from preplab.steps.pca import Pca
from tests.charts.reading import cells, dots, held_out, note, series, titles
from tests.helpers import ONE_HOT, normal, run
from tests.pages.driving import labelled, new_project, new_tab, put

CANCER = load_breast_cancer(as_frame=True).data
TRAIN = CANCER.head(400).assign(kind=["p", "q"] * 200, age=[None, *np.arange(399) % 50])
STOCK = PCA().fit(scale(CANCER.head(400)))
SHARES, NAMES = STOCK.explained_variance_ratio_, [f"PC{n}" for n in range(1, 8)]
SCORES = STOCK.transform(scale(CANCER.head(400)))
LOADINGS = pd.DataFrame(STOCK.components_[:7].T, CANCER.columns, NAMES)


def projecting(settings):
    test = (CANCER.tail(100) * -9).assign(kind="z", age=900)
    aside = {"kind": {"role": "keep"}, "age": {"role": "keep"}}
    return held_out(TRAIN, test, pca=settings, columns=aside).step(Pca)


@pytest.fixture(scope="module")
def step():
    return projecting({"components": 7})


def test_the_outcome_gives_the_share_of_the_training_variance(step):
    text = f"**{SHARES[:7].sum():.1%}** of the variance in 30 columns."
    assert pca.outcome(step) == f"**7 components** hold {text}"
    needed = np.argmax(SHARES.cumsum() > 0.95) + 1
    preview = Preview.of(projecting(None), {"variance": 0.95})
    assert pca.outcome(preview).startswith(f"**{needed} components** would hold")


def test_the_outcome_tells_of_dummies_text_and_a_count_that_is_too_high():
    table = normal(20, 2).assign(c=list("ab") * 10, word=list("uuvv") * 5)
    encode = ONE_HOT | {"columns": {"word": {"method": "none"}}}
    assert pca.outcome(run(table, encode=encode, pca={"components": 9}).step(Pca)) == (
        "**3 components** hold **100.0%** of the variance in 4 columns. The data has no more. "
        "The columns include 2 dummies. Not numeric, so passed through: `word`."
    )


def test_the_variance_chart_parts_kept_from_left_out(step):
    chart = pca.main_chart(step)
    kept, rest = series(chart, "Kept"), series(chart, "Left out")
    assert kept.y == approx(SHARES[:7]) and rest.y == approx(SHARES[7:])
    assert [*kept.x, *rest.x] == list(range(1, 31))
    assert series(chart, "Cumulative").y == approx(SHARES.cumsum())
    assert chart.layout.shapes[0].y0 == approx(SHARES[:7].sum())
    assert titles(chart) == ("Component", "Share of the variance")


def test_learned_variances_are_scikit_learns(step):
    table = pca.learned(step).set_index("Component")
    assert list(table.index) == NAMES
    expected = np.c_[STOCK.explained_variance_, SHARES, SHARES.cumsum()][:7]
    assert table[["Variance", "Share", "Cumulative"]].to_numpy() == approx(expected)


def test_scores_lie_on_the_chosen_axes_in_their_own_class(step):
    chart = pca.scores(step, ["PC3", "PC1"], "kind")
    assert titles(chart) == (f"PC3 ({SHARES[2]:.1%})", f"PC1 ({SHARES[0]:.1%})")
    assert [trace.name for trace in chart.data] == ["p", "q"]
    drawn = dots(series(chart, "q"))
    assert list(drawn) == list(range(102, 501, 2))
    assert np.array([*drawn.values()]) == approx(SCORES[1::2, [2, 0]])
    solid = pca.scores(step, ["PC1", "PC2", "PC4"], None)
    assert solid.data[0].z == approx(SCORES[:, 3])
    assert solid.layout.scene.zaxis.title.text == f"PC4 ({SHARES[3]:.1%})"


def test_a_number_colours_scores_on_a_scale_and_its_gaps_apart(step):
    assert pca.colour_choices(step)[:2] == ["kind", "mean radius"]
    gaps, known = pca.scores(step, ["PC1", "PC2"], "age").data
    assert list(known.marker.color) == list(TRAIN["age"][1:])
    assert known.x == approx(SCORES[1:, 0]) and known.marker.colorbar.title.text == "age"
    assert gaps.name == "(gap)" and list(dots(gaps)) == [101]


def test_a_target_of_numbered_classes_colours_by_class():
    found = run(normal(40, 2).assign(y=[0, 1] * 20), target={"column": "y"}, pca={"components": 2})
    assert pca.colour_choices(found.step(Pca)) == ["y", "x0", "x1"]
    assert [t.name for t in pca.scores(found.step(Pca), ["PC1", "PC2"], "y").data] == ["0", "1"]


def test_arrows_follow_the_loadings_and_the_note_counts_them(step):
    chart = pca.scores(step, ["PC1", "PC2"], None, arrows=True)
    tips = {arrow.text: (arrow.ax, arrow.ay) for arrow in chart.layout.annotations}
    stretch = np.array([*tips.values()]) / LOADINGS.loc[list(tips), ["PC1", "PC2"]].to_numpy()
    assert stretch.min() > 0 and stretch.min() == approx(stretch.max())
    assert (LOADINGS[["PC1", "PC2"]] ** 2).sum(axis=1).idxmax() in tips
    assert note(chart).startswith(f"Showing {len(tips)} of 30 columns as arrows")


def test_the_map_has_the_two_strongest_columns_of_every_component(step):
    chart = pca.loadings_map(step)
    shown = cells(chart)
    for name, weights in LOADINGS.items():
        assert set(weights.abs().nlargest(2).index) <= set(shown.index), name
    assert shown.to_numpy() == approx(LOADINGS.loc[shown.index].to_numpy(), abs=0.00051)
    assert note(chart) == "Showing 15 of 30 columns: the strongest of each component."
    assert note(pca.loadings_map(projecting({"components": 12}))).endswith("10 of 12 components.")


def test_the_table_has_every_loading(step):
    table = pca.loadings_table(step).set_index("Column")
    pd.testing.assert_frame_equal(table, LOADINGS, check_names=False)


def test_a_component_rises_and_falls_with_the_columns_that_it_is_said_to():
    x, other = np.array([1, 1, -1, -1]), np.array([1, -1, 1, -1])
    table = pd.DataFrame({"up": 6 * x, "too": 5 * x, "down": -4 * x, "faint": x, "own": other})
    step = run(table, pca={"components": 2, "standardize": False}).step(Pca)
    assert pca.in_words(step) == [
        f"**PC1** ({78 / 79:.1%}) rises with `up` and `too`, and falls with `down`.",
        f"**PC2** ({1 / 79:.1%}) rises with `own`.",
    ]
    assert list(np.sign(step.after.features["PC1"])) == list(x)


def test_switching_to_count_keeps_the_components_that_the_share_gave():
    app = new_tab(new_project(CANCER, pca={"variance": 0.95}).id, "pca")
    put(app, app.segmented_control, "Choose by", "Count")
    assert labelled(app.number_input, "Components").value == 10
    assert any(text.value.startswith("**10 components** hold") for text in app.markdown)
