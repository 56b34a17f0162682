"""What the Outliers step found."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.pipeline import Pipeline

from preplab.charts import figures
from preplab.engine.run import StepRun
from preplab.runtime.words import count, number
from preplab.stats.profile import spreads, varied_first
from preplab.steps.outliers import Detector
from preplab.steps.verdicts import Verdict

MOST_LISTED = 500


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
    verdict, action = _verdict(step), _method(step).action
    rows, total = len(verdict.flagged), len(verdict.scores.values)
    verb = {"remove": "Removed", "flag": "Flagged", "clip": "Clipped values in"}[action]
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


def _deviations(step: StepRun[Detector], rows: pd.Index) -> pd.DataFrame:
    """How far these rows lie from each column's median, in standard deviations."""
    names = _verdict(step).scores.columns
    found = spreads(step.before, names).values()
    centres, widths = [s.percentiles[50] for s in found], [s.deviation or np.inf for s in found]
    return ((step.run.table.frame[names].loc[rows] - centres) / widths).fillna(0)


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
    return figures.figure(
        traces, x, y, f"{note} {figures.showing(len(marked), len(flagged), 'outliers')}"
    )


def without_outliers(step: StepRun[Detector], name: str) -> pd.Series:
    after = step.after.features[name]
    return after.drop(_verdict(step).flagged) if _method(step).action == "flag" else after


def distributions(step: StepRun[Detector], name: str) -> list[go.Figure]:
    columns = {"Before": step.before.features[name], "After": without_outliers(step, name)}
    return [figures.histogram({side: column}, name) for side, column in columns.items()]


def flagged_rows(step: StepRun[Detector]) -> pd.DataFrame:
    """The most unusual rows, each with the columns that make it so."""
    verdict, rows = _verdict(step), _most_unusual(step, MOST_LISTED)
    deviations = _deviations(step, rows)
    names, values = (
        deviations.columns,
        step.run.table.frame[deviations.columns].loc[rows].to_numpy(),
    )
    reasons = []
    for far, row in zip(deviations.to_numpy(), values, strict=True):
        worst = [
            at
            for at in np.argsort(-np.abs(far))[:3]
            if abs(far[at]) >= max(1, np.abs(far).max() / 3)
        ]
        parts = [f"{names[at]} is {number(row[at])} ({far[at]:+.1f} sd)" for at in worst]
        reasons.append("; ".join(parts) or "No single column: the combination is rare")
    return pd.DataFrame(
        {
            "Put back": rows.isin(verdict.overruled),
            "Row": rows + 1,
            "Score": -verdict.scores.values[rows].to_numpy(),
            "Why": reasons,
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
    if isinstance(scores.detector, Pipeline):
        fill, scale = scores.detector[0].statistics_, scores.detector[1]
        facts = {"Gaps scored as": fill, "Mean": scale.mean_, "Deviation": scale.scale_}
    else:
        fences = _verdict(step).detector
        low, high = np.asarray(
            fences.transform(np.outer([-np.inf, np.inf], np.ones(len(scores.columns))))
        )
        facts = {"Lower limit": low, "Upper limit": high}
    return pd.DataFrame({"Column": scores.columns, **facts})
