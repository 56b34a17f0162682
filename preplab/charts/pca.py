"""What the principal components hold."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine.run import Run
from preplab.portable.projecting import PrincipalComponents
from preplab.recipe.schema import STARTERS
from preplab.runtime.words import count, join, listing, quote

MOST_SHOWN = 60


def preview(run: Run) -> Run:
    """The run itself, or while the step is off, the run as it would be with it on."""
    return run if run.recipe.pca else run.with_recipe(run.recipe.edit({("pca",): STARTERS["pca"]}))


def _fitted(run: Run) -> tuple[PrincipalComponents, list[str], list[str]]:
    return run.stage("pca").steps_of("pca")[-1].routes[0]


def components(run: Run) -> list[str]:
    return _fitted(run)[2]


def outcome(run: Run) -> str:
    pca, inputs, outputs = _fitted(preview(run))
    share, verb = pca.shares_[: len(outputs)].sum(), "hold" if run.recipe.pca else "would hold"
    text = (
        f"**{count(len(outputs), 'component')}** {verb} **{share:.1%}** of the variance "
        f"in {count(len(inputs), 'column')}."
    )
    if (run.recipe.at(("pca", "components")) or 0) > len(outputs):
        text += " The data has no more."
    if dummies := sum(run.before("pca").features.dtypes[inputs] == "uint8"):
        text += f" These include {count(dummies, 'dummy', 'dummies')}."
    if words := list(run.before("pca").features.head(0).select_dtypes(exclude="number")):
        text += f" Not numeric, so passed through: {listing(words, 3)}."
    return text


def main_chart(run: Run) -> go.Figure:
    pca, _, outputs = _fitted(preview(run))
    shares = pca.shares_[: max(MOST_SHOWN, int(len(outputs) * 1.2))]
    places = np.arange(1, len(shares) + 1)
    kept = len(outputs) if run.recipe.pca else 0
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": places[part],
            "y": shares[part],
            "marker": {"color": paint},
        }
        for name, part, paint in (
            ("Kept", slice(kept), figures.AFTER),
            ("Left out" if kept else "Each component", slice(kept, None), figures.BEFORE),
        )
    ]
    line = {"color": figures.NEUTRAL}
    traces.append(
        {
            "name": "Cumulative",
            "x": places,
            "y": shares.cumsum(),
            "line": line,
            "mode": "lines+markers" if len(places) <= 30 else "lines",
        }
    )
    return figures.figure(
        traces,
        "Component",
        "Share of the variance",
        figures.showing(len(shares), len(pca.shares_), "components"),
        barmode="overlay",
        xaxis={"dtick": 1} if len(places) <= 20 else {},
        yaxis={"tickformat": ".0%", "hoverformat": ".1%", "range": [0, 1.04]},
        **figures.rule(
            pca.shares_[: len(outputs)].sum(), f"{count(len(outputs), 'component')}", "y"
        ),
    )


def _loadings(run: Run) -> pd.DataFrame:
    pca, inputs, outputs = _fitted(run)
    return pd.DataFrame(pca.components_.T, inputs, outputs)


def colour_choices(run: Run) -> list[str]:
    """The target, then the file's categories."""
    categories = [name for name, column in run.table.columns.items() if column.type == "category"]
    return list(dict.fromkeys([*filter(None, [run.roles.target]), *categories]))


def scores(run: Run, axes: list[str], colour: str | None, arrows: bool = False) -> go.Figure:
    """Rows on two or three components. With `arrows`, a biplot of the strongest columns."""
    pca, _, outputs = _fitted(run)
    rows, note = figures.sampled(run.stage("pca").features[axes], run.recipe.seed)
    values = run.table.frame[colour].loc[rows.index] if colour else None
    traces = figures.points_by_target(
        rows, values, colour != run.roles.target or bool(run.roles.classes)
    )
    titles = [f"{axis} ({pca.shares_[outputs.index(axis)]:.1%})" for axis in axes]
    if len(axes) == 3:
        scene = {
            f"{letter}axis": {"title": {"text": t}} for letter, t in zip("xyz", titles, strict=True)
        }
        return figures.figure(
            traces,
            "",
            "",
            note,
            scene=scene
            | {"camera": {"eye": {"x": 1.5, "y": 1.5, "z": 0.8}, "center": {"z": -0.2}}},
            height=390,
            xaxis={"visible": False},
            yaxis={"visible": False},
        )
    marks = _arrows(_loadings(run)[axes], rows.abs().quantile(0.99).min()) if arrows else []
    chart = figures.figure(traces, titles[0], titles[1], note, annotations=marks, height=380)
    return chart.update_traces(marker_opacity=0.3) if arrows else chart


def _arrows(weights: pd.DataFrame, reach: float) -> list[dict]:
    """The strongest columns, leaving out any whose label would cover an earlier one."""
    strongest = weights.loc[(weights**2).sum(axis=1).nlargest(12).index]
    tips: dict[str, np.ndarray] = {}
    for name, tip in (strongest / max(strongest.abs().max(axis=None), 1e-12)).iterrows():
        if all((abs(tip.to_numpy() - other) > [0.6, 0.14]).any() for other in tips.values()):
            tips[str(name)] = tip.to_numpy()
    look = {"x": 0, "y": 0, "axref": "x", "ayref": "y", "arrowside": "start", "startarrowhead": 2}
    look |= {"arrowcolor": figures.MARKED, "bgcolor": "#EEF1F5", "font": {"color": "#1C2430"}}
    return [
        look
        | {
            "ax": x * reach,
            "ay": y * reach,
            "text": figures.safe(name, 24),
            "xanchor": "left" if x > 0 else "right",
        }
        for name, (x, y) in tips.items()
    ]


def loadings_map(run: Run) -> go.Figure:
    weights = _loadings(run).iloc[:, :10]
    shown = weights.loc[
        (weights**2 * _fitted(run)[0].shares_[: weights.shape[1]]).sum(axis=1).nlargest(15).index
    ]
    return figures.heat_map(
        shown, "Loading", figures.showing(len(shown), len(weights), "columns: the strongest")
    )


def in_words(run: Run, most: int = 8) -> list[str]:
    shares, lines = _fitted(run)[0].shares_, []
    for share, (name, weights) in zip(shares, _loadings(run).iloc[:, :most].items(), strict=False):
        strong = weights[weights.abs().nlargest(4).index]
        strong = strong[strong.abs() >= strong.abs().max() / 2]
        sides = {"rises with": strong.index[strong > 0], "falls with": strong.index[strong < 0]}
        parts = [f"{verb} {join(map(quote, names))}" for verb, names in sides.items() if len(names)]
        lines.append(f"**{name}** ({share:.1%}) {', and '.join(parts)}.")
    return lines


def learned(run: Run) -> pd.DataFrame:
    pca, _, outputs = _fitted(run)
    kept = slice(len(outputs))
    facts = {
        "Variance": pca.variances_[kept],
        "Share": pca.shares_[kept],
        "Cumulative": pca.shares_.cumsum()[kept],
    }
    return pd.DataFrame({"Component": outputs, **facts})
