"""What the Outliers step found."""

import copy

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from sklearn.pipeline import Pipeline

from preplab.charts import figures
from preplab.engine.rows import Verdict
from preplab.engine.run import Run
from preplab.runtime.words import count, number
from preplab.stats.profile import spreads, varied_first

MOST_LISTED = 500


def _verdict(run: Run) -> Verdict:
    verdict = run.stage("outliers").verdict
    assert verdict is not None
    return verdict


def outcome(run: Run) -> str:
    verdict, action = _verdict(run), run.recipe.at(("outliers", "action"))
    rows, total = len(verdict.flagged), len(verdict.scores.values)
    verb = {"remove": "Removed", "flag": "Flagged", "clip": "Clipped values in"}[action]
    back = f" {count(len(verdict.put_back), 'row')} put back by hand." * bool(len(verdict.put_back))
    return f"{verb} **{rows:,}** of {count(total, 'training row')} ({rows / total:.1%}).{back}"


def main_chart(run: Run) -> go.Figure:
    verdict = _verdict(run)
    scores = -verdict.scores.values
    beyond = scores > -verdict.cut
    columns = {"Usual rows": scores[~beyond], "Outliers": scores[beyond]}
    cut = figures.rule(-verdict.cut, f" cut {number(-verdict.cut)}")
    cut["annotations"][0] |= {"y": 1, "yanchor": "top"}
    chart = figures.histogram(columns, "Outlier score (higher is more unusual)", stack=True, **cut)
    if len(scores) > 2000:  # Or the few outliers would be too low to see.
        chart.update_yaxes(type="log", title_text="Rows (log scale)", dtick=1)
    return chart


def _deviations(run: Run, rows: pd.Index) -> pd.DataFrame:
    """How far these rows lie from each column's median, in standard deviations."""
    names = _verdict(run).scores.columns
    found = spreads(run, "data", names).values()
    centres, widths = [s.percentiles[50] for s in found], [s.deviation or np.inf for s in found]
    return ((run.table.frame[names].loc[rows] - centres) / widths).fillna(0)


def _most_unusual(run: Run, rows: int) -> pd.Index:
    verdict = _verdict(run)
    scores = verdict.scores.values
    return scores[scores.to_numpy() < verdict.cut].nsmallest(rows).index


def telling_columns(run: Run) -> list[str]:
    """The judged columns, first those in which the outliers stand out most."""
    strength = _deviations(run, _most_unusual(run, MOST_LISTED)).abs().mean()
    return varied_first(run, "data", list(strength.sort_values(ascending=False).index))


def scatter(run: Run, x: str, y: str) -> go.Figure:
    flagged, table = _verdict(run).flagged, run.stage("data").features[[x, y]]
    usual, note = figures.sampled(table, run.recipe.seed)
    marked = table.loc[_most_unusual(run, 1000).intersection(flagged)]
    traces = [
        figures.points(usual[~usual.index.isin(flagged)], figures.BEFORE, "Usual rows"),
        figures.points(marked, figures.MARKED, "Outliers", symbol="x", size=8, opacity=1),
    ]
    return figures.figure(
        traces, x, y, f"{note} {figures.showing(len(marked), len(flagged), 'outliers')}"
    )


def without_outliers(run: Run, name: str) -> pd.Series:
    after = run.stage("outliers").features[name]
    return (
        after.drop(_verdict(run).flagged)
        if run.recipe.at(("outliers", "action")) == "flag"
        else after
    )


def distributions(run: Run, name: str) -> list[go.Figure]:
    columns = {"Before": run.stage("data").features[name], "After": without_outliers(run, name)}
    return [figures.histogram({side: column}, name) for side, column in columns.items()]


def flagged_rows(run: Run) -> pd.DataFrame:
    """The most unusual rows, each with the columns that make it so."""
    verdict, rows = _verdict(run), _most_unusual(run, MOST_LISTED)
    deviations = _deviations(run, rows)
    names, values = deviations.columns, run.table.frame[deviations.columns].loc[rows].to_numpy()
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
            "Put back": rows.isin(verdict.put_back),
            "Row": rows + 1,
            "Score": -verdict.scores.values[rows].to_numpy(),
            "Why": reasons,
        }
    )


def class_shares(run: Run) -> pd.DataFrame:
    """How many of each class's training rows are outliers, the worst hit first."""
    verdict = _verdict(run)
    target = run.table.frame[run.roles.target]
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


def hard_hit_classes(run: Run) -> pd.Series:
    """The shares of the classes that lose far more rows than the table as a whole."""
    if not run.roles.classes or run.recipe.at(("outliers", "action")) != "remove":
        return pd.Series()
    table = class_shares(run)
    usual = table["Outliers"].sum() / table["Rows"].sum()
    return table["Share"][table["Share"] > max(0.1, min(0.5, 3 * usual))]


def class_chart(run: Run) -> go.Figure:
    chart = figures.bars(
        class_shares(run)[["Share"]], "Share of the class that is outliers", "classes"
    )
    return chart.update_xaxes(tickformat=".1%", rangemode="tozero").update_traces(
        marker_color=figures.MARKED
    )


def learned(run: Run) -> pd.DataFrame:
    scores = _verdict(run).scores
    if isinstance(scores.detector, Pipeline):
        fill, scale = scores.detector[0].statistics_, scores.detector[1]
        facts = {"Gaps scored as": fill, "Mean": scale.mean_, "Deviation": scale.scale_}
    else:
        assert run.recipe.outliers is not None
        factor = run.recipe.outliers.estimator(run.given(pd.DataFrame())).factor
        low, high = copy.copy(scores.detector).set_params(factor=factor).limits()
        facts = {"Lower limit": low, "Upper limit": high}
    return pd.DataFrame({"Column": scores.columns, **facts})
