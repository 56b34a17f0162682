"""What the Outliers step found."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.previews import tense
from preplab.engine.run import StepRun
from preplab.portable.detecting import Fences
from preplab.runtime.words import count, number
from preplab.stats.profile import spreads, varied_first
from preplab.stats.values import number_text
from preplab.steps.outliers import Detector
from preplab.steps.verdicts import Verdict

MOST_LISTED = 500
REASON_LETTERS = 64  # What the Why column holds on a laptop's screen.
VERBS = {
    "remove": ("Removed", "Would remove"),
    "flag": ("Flagged", "Would flag"),
    "clip": ("Clipped values in", "Would clip values in"),
}


def _method(step: StepRun[Detector]) -> Detector:
    assert step.settings is not None
    return step.settings


def _verdict(step: StepRun[Detector]) -> Verdict:
    return step.after.remember("verdict", lambda: _method(step).verdict(step.input))


def put_back_rows(step: StepRun[Detector]) -> list[int]:
    """The rows of this file, from 1, that the user has put back."""
    saved = _verdict(step).put_back
    return saved.rows if saved else []


def outcome(step: StepRun[Detector]) -> str:
    if not step.settings:
        return f"**{count(len(step.before.features), 'training row')}** reach this step."
    verdict = _verdict(step)
    rows, total = len(verdict.flagged), len(verdict.scores.values)
    verb = tense(step, *VERBS[step.settings.action])
    back = (
        f" {count(len(verdict.overruled), 'row')} put back by hand."
        if len(verdict.overruled)
        else ""
    )
    return f"{verb} **{rows:,}** of {count(total, 'training row')} ({rows / total:.1%}).{back}"


def main_chart(step: StepRun[Detector]) -> go.Figure:
    verdict = _verdict(step)
    scores = -verdict.scores.values
    beyond = scores > -verdict.cut
    columns = {"Usual rows": scores[~beyond], "Outliers": scores[beyond]}
    cut = figures.rule(-verdict.cut, f" cut {number(-verdict.cut)}")
    cut["annotations"][0] |= {"y": 1, "yanchor": "top"}
    chart = figures.histogram(columns, "Outlier score (higher is more unusual)", stack=True, **cut)
    if len(scores) > 2000:  # Or the few outliers would be too low to see.
        chart.update_yaxes(type="log", title_text="Rows (log scale)", dtick=1)
    return chart


def _fences(step: StepRun[Detector]) -> Fences | None:
    """The fitted rule, if the method judges one column at a time."""
    detector = _verdict(step).detector
    return detector if isinstance(detector, Fences) else None


def _limits(fences: Fences) -> np.ndarray:
    """The lower limits, and the upper."""
    return np.asarray(fences.transform(np.outer([-np.inf, np.inf], np.ones(len(fences.low_)))))


def _deviations(step: StepRun[Detector], rows: pd.Index) -> pd.DataFrame:
    """How far out these rows lie: by a rule's own measure, or in deviations from the median."""
    names = _verdict(step).scores.columns
    values = step.before.features.loc[rows, names]
    if fences := _fences(step):
        inside = np.clip(values.to_numpy(), fences.low_, fences.high_)
        return ((values - inside) / fences.spread_).fillna(0)
    found = spreads(step.before, names).values()
    centres, widths = [s.percentiles[50] for s in found], [s.deviation or np.inf for s in found]
    return ((values - centres) / widths).fillna(0)


def _most_unusual(step: StepRun[Detector], rows: int) -> pd.Index:
    verdict = _verdict(step)
    scores = verdict.scores.values
    return scores[scores.to_numpy() < verdict.cut].nsmallest(rows).index


def telling_columns(step: StepRun[Detector]) -> list[str]:
    """The judged columns, first those in which the outliers stand out most."""
    strength = _deviations(step, _most_unusual(step, MOST_LISTED)).abs().mean()
    return varied_first(step.before, list(strength.sort_values(ascending=False).index))


def scatter(step: StepRun[Detector], x: str, y: str) -> go.Figure:
    flagged, table = _verdict(step).flagged, step.before.features[[x, y]]
    usual, note = figures.sampled(table, step.run.recipe.seed)
    marked = table.loc[_most_unusual(step, 1000).intersection(flagged)]
    traces = [
        figures.points(usual[~usual.index.isin(flagged)], figures.BEFORE, "Usual rows"),
        figures.points(marked, figures.MARKED, "Outliers", symbol="x", size=8, opacity=1),
    ]
    drawn = int(marked.notna().all(axis=1).sum())
    what = "outliers" if drawn == len(marked) else "outliers: a row with a gap has no place"
    return figures.figure(traces, x, y, f"{note} {figures.showing(drawn, len(flagged), what)}")


def without_outliers(step: StepRun[Detector], name: str) -> pd.Series:
    after = step.after.features[name]
    return after.drop(_verdict(step).flagged) if _method(step).action == "flag" else after


def distributions(step: StepRun[Detector], name: str) -> list[go.Figure]:
    columns = {"Before": step.before.features[name], "After": without_outliers(step, name)}
    return figures.apart(figures.histogram(columns, name))


def _reasons(step: StepRun[Detector], rows: pd.Index) -> list[str]:
    deviations, fences = _deviations(step, rows), _fences(step)
    names, limits = deviations.columns, _limits(fences) if fences and fences.rule == "iqr" else None

    def evidence(at: int, far: float) -> str:
        if limits is None:
            return f"{far:+.1f} sd"
        low, high = map(number_text, limits[:, at])
        return f"above {high}" if far > 0 else f"below {low}"

    def reason(far: np.ndarray, values: np.ndarray) -> str:
        sizes = np.abs(far)
        least = fences.factor if fences else max(1, sizes.max() / 3)
        parts = [
            f"{names[at]} is {number_text(values[at])} ({evidence(at, far[at])})"
            for at in np.argsort(-sizes, kind="stable")[: (sizes > least).sum()]
        ]
        return _as_many_as_fit(parts) or "No single column: the combination is rare"

    values = step.before.features.loc[rows, names]
    return list(map(reason, deviations.to_numpy(), values.to_numpy(), strict=True))


def _as_many_as_fit(parts: list[str]) -> str:
    text = ""
    for shown in range(1, len(parts) + 1):
        more = [f"{len(parts) - shown:,} more"] if shown < len(parts) else []
        longer = "; ".join([*parts[:shown], *more])
        if text and len(longer) > REASON_LETTERS:
            break
        text = longer
    return text


def reasons_note(step: StepRun[Detector]) -> str:
    """How to read the Why column of `flagged_rows`."""
    if not (fences := _fences(step)):
        return (
            "The method judges whole rows, so Why gives the values that stand out most, in "
            "standard deviations (sd) from the median."
        )
    if fences.rule == "iqr":
        return "Why gives the values beyond their column's limit, the furthest first."
    return "Why gives the values beyond the threshold, in standard deviations (sd) from the mean."


def flagged_rows(step: StepRun[Detector]) -> pd.DataFrame:
    """The most unusual rows, each with the columns that make it so."""
    verdict, rows = _verdict(step), _most_unusual(step, MOST_LISTED)
    return pd.DataFrame(
        {
            "Put back": rows.isin(verdict.overruled),
            "Row": rows + 1,
            "Score": -verdict.scores.values[rows].to_numpy(),
            "Why": _reasons(step, rows),
        }
    )


def class_shares(step: StepRun[Detector]) -> pd.DataFrame:
    """How many of each class's training rows are outliers, the worst hit first."""
    verdict = _verdict(step)
    target = step.run.table.frame[step.run.roles.target]
    rows, hit = (
        target.take(index).value_counts()
        for index in (verdict.scores.values.index, verdict.flagged)
    )
    table = (
        pd.DataFrame({"Rows": rows, "Outliers": hit})
        .fillna(0)
        .astype(int)
        .loc[lambda t: t["Rows"] > 0]
    )
    table = table.assign(Share=table["Outliers"] / table["Rows"]).sort_values(
        "Share", ascending=False
    )
    return table.set_axis(figures.class_names(table.index.to_series()).rename("Class"))


def hard_hit_classes(step: StepRun[Detector]) -> pd.Series:
    """The shares of the classes that lose far more rows than the table as a whole."""
    if not step.run.roles.classes or _method(step).action != "remove":
        return pd.Series()
    table = class_shares(step)
    usual = table["Outliers"].sum() / table["Rows"].sum()
    return table["Share"][table["Share"] > max(0.1, min(0.5, 3 * usual))]


def class_chart(step: StepRun[Detector]) -> go.Figure:
    chart = figures.bars(
        class_shares(step)[["Share"]], "Share of the class that is outliers", "classes"
    )
    return chart.update_xaxes(tickformat=".1%", rangemode="tozero").update_traces(
        marker_color=figures.MARKED
    )


def learned(step: StepRun[Detector]) -> pd.DataFrame:
    scores = _verdict(step).scores
    if fences := _fences(step):
        low, high = _limits(fences)
        facts = {"Lower limit": low, "Upper limit": high}
    else:
        fill, scale = scores.detector[0].statistics_, scores.detector[1]
        facts = {"Gaps scored as": fill, "Mean": scale.mean_, "Deviation": scale.scale_}
    return pd.DataFrame({"Column": scores.columns, **facts})
