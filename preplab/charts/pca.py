"""What the principal components hold."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.colouring import by_colour
from preplab.charts.previews import tense
from preplab.engine.run import StepRun
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, join, listing, quote
from preplab.stats.groups import as_classes
from preplab.steps.pca import Pca, Spectrum
from preplab.steps.routes import steps_of

MOST_SHOWN = 60
MAP_COLUMNS, MAP_COMPONENTS = 15, 10


def _fitted(step: StepRun[Pca]) -> tuple[Spectrum, list[str], list[str]]:
    """All the data's components, the columns that went in, and the components that are kept."""
    route = step.operations[-1].routes[0]
    return route.route.evidence, route.columns, route.outputs


def components(step: StepRun[Pca]) -> list[str]:
    return _fitted(step)[2]


def components_kept(step: StepRun[Pca]) -> int:
    try:
        return len(components(step))
    except PrepError:
        return 2


def outcome(step: StepRun[Pca]) -> str:
    if not step.settings:
        return f"**{count(step.before.features.shape[1], 'column')}** reach this step."
    spectrum, inputs, outputs = _fitted(step)
    share = spectrum.shares[: len(outputs)].sum()
    verb = tense(step, "holds" if len(outputs) == 1 else "hold", "would hold")
    text = (
        f"**{count(len(outputs), 'component')}** {verb} **{share:.1%}** of the variance "
        f"in {count(len(inputs), 'column')}."
    )
    if (step.settings.components or 0) > len(outputs):
        text += " The data has no more."
    if dummies := sum(step.before.features.dtypes[inputs] == "uint8"):
        text += f" The columns include {count(dummies, 'dummy', 'dummies')}."
    if words := list(step.before.features.head(0).select_dtypes(exclude="number")):
        text += f" Not numeric, so passed through: {listing(words, 3)}."
    return text


def main_chart(step: StepRun[Pca]) -> go.Figure:
    spectrum, _, outputs = _fitted(step)
    shares = spectrum.shares[: max(MOST_SHOWN, int(len(outputs) * 1.2))]
    places = np.arange(1, len(shares) + 1)
    kept = len(outputs)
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
            ("Left out", slice(kept, None), figures.BEFORE),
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
        figures.showing(len(shares), len(spectrum.shares), "components"),
        barmode="overlay",
        xaxis={"dtick": 1} if len(places) <= 20 else {},
        yaxis={"tickformat": ".0%", "hoverformat": ".1%", "range": [0, 1.04]},
        **figures.rule(
            spectrum.shares[: len(outputs)].sum(), f"{count(len(outputs), 'component')}", "y"
        ),
    )


def _loadings(step: StepRun[Pca]) -> pd.DataFrame:
    route = step.operations[-1].routes[0]
    (pca,) = [each for each in steps_of(route.estimator) if hasattr(each, "components_")]
    return pd.DataFrame(pca.components_.T, route.columns, route.outputs)


def colour_choices(step: StepRun[Pca]) -> list[str]:
    """The target, then the file's categories, then its numbers."""
    columns = step.run.table.columns
    names = [n for kind in ("category", "number") for n in columns if columns[n].type == kind]
    return list(dict.fromkeys([*filter(None, [step.run.roles.target]), *names]))


def _points(step: StepRun[Pca], rows: pd.DataFrame, colour: str | None) -> list[dict]:
    if colour is None:
        return [figures.points(rows, figures.AFTER)]
    values, roles = step.run.table.frame[colour].loc[rows.index], step.run.roles
    parts = by_colour(as_classes(values) if colour == roles.target and roles.classes else values)
    return [figures.points(rows[part.rows], name=part.name, **part.marker) for part in parts]


def scores(
    step: StepRun[Pca], axes: list[str], colour: str | None, arrows: bool = False
) -> go.Figure:
    """Rows on two or three components. With `arrows`, a biplot of the strongest columns."""
    spectrum, _, outputs = _fitted(step)
    rows, note = figures.sampled(step.after.features[axes], step.run.recipe.seed)
    traces = _points(step, rows, colour)
    has_legend = any("name" in trace for trace in traces)
    titles = [f"{axis} ({spectrum.shares[outputs.index(axis)]:.1%})" for axis in axes]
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
            showlegend=has_legend,
            xaxis={"visible": False},
            yaxis={"visible": False},
        )
    chart = figures.figure(traces, titles[0], titles[1], note, height=380, showlegend=has_legend)
    if not arrows:
        return chart
    weights = _loadings(step)[axes]
    marks = _arrows(weights, rows.abs().quantile(0.99).min())
    drawn = "columns as arrows: the strongest whose labels do not overlap"
    note = f"{note} {figures.showing(len(marks), len(weights), drawn)}".strip()
    return chart.update_layout(annotations=marks, meta=note).update_traces(marker_opacity=0.3)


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


def loadings_map(step: StepRun[Pca]) -> go.Figure:
    """Every component's strongest column, then every one's second, while there is room."""
    every = _loadings(step)
    weights = every.iloc[:, :MAP_COMPONENTS]
    by_rank = np.argsort(-weights.abs().to_numpy(), axis=0, kind="stable")
    shown = weights.iloc[pd.unique(by_rank.ravel())[:MAP_COLUMNS]]
    notes = [
        figures.showing(len(shown), len(every), "columns: the strongest of each component"),
        figures.showing(shown.shape[1], every.shape[1], "components"),
    ]
    return figures.heat_map(shown, "Loading", " ".join(filter(None, notes)))


def loadings_table(step: StepRun[Pca]) -> pd.DataFrame:
    """Every column's weight in the first `MOST_SHOWN` components."""
    return _loadings(step).iloc[:, :MOST_SHOWN].reset_index(names="Column")


def in_words(step: StepRun[Pca], most: int = 8) -> list[str]:
    shares, lines = _fitted(step)[0].shares, []
    for share, (name, weights) in zip(shares, _loadings(step).iloc[:, :most].items(), strict=False):
        strong = weights[weights.abs().nlargest(4).index]
        strong = strong[strong.abs() >= strong.abs().max() / 2]
        sides = {"rises with": strong.index[strong > 0], "falls with": strong.index[strong < 0]}
        parts = [f"{verb} {join(map(quote, names))}" for verb, names in sides.items() if len(names)]
        lines.append(f"**{name}** ({share:.1%}) {', and '.join(parts)}.")
    return lines


def learned(step: StepRun[Pca]) -> pd.DataFrame:
    spectrum, _, outputs = _fitted(step)
    kept = slice(len(outputs))
    facts = {
        "Variance": spectrum.variances[kept],
        "Share": spectrum.shares[kept],
        "Cumulative": spectrum.shares.cumsum()[kept],
    }
    return pd.DataFrame({"Component": outputs, **facts})
