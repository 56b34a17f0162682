"""What the Select step dropped, and why."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine.fitting import Fitted
from preplab.engine.run import Run
from preplab.portable.frames import sample_rows
from preplab.portable.selecting import (
    VarianceSelector,
    correlations,
    independent_columns,
    is_constant,
)
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, number, plain, quote
from preplab.steps.base import need_complete

INFINITE = 1e4  # Where the bar of an infinite VIF ends, at least.
REGRESSION_CELLS = 1_000_000
MOST_IN_MAP, MOST_BARS = 20, 12


def fitted(run: Run, name: str) -> Fitted | None:
    return next((s for s in run.stage("select").steps_of("select") if s.part.name == name), None)


def outcome(run: Run) -> str:
    before, after = run.before("select").features.shape[1], run.stage("select").features.shape[1]
    if not run.recipe.select:
        return f"**{count(before, 'column')}** reach this step."
    return (
        f"Dropped **{before - after:,}** of {count(before, 'column')}, which leaves **{after:,}**."
    )


def learned(run: Run) -> pd.DataFrame:
    """Every drop, in the order in which it was made."""
    rows = [
        {
            "Column": name,
            "Filter": run.recipe.at(("select", step.part.name)).title,
            "Dropped because": plain(why),
        }
        for step in run.stage("select").steps_of("select")
        for name, why in step.dropped.items()
    ]
    return (
        pd.DataFrame(rows, range(1, len(rows) + 1)).reset_index(names="Step")
        if rows
        else pd.DataFrame()
    )


def _before_and_after(
    run: Run, before: pd.Series, after: pd.Series, value: str, limit: float | None
) -> go.Figure:
    table = pd.DataFrame({"Before": before})
    if run.recipe.select:
        table["After"] = after.reindex(before.index).where(
            before.index.isin(run.stage("select").features.columns)
        )
    labels = [
        ["" if name == "Before" else "dropped" if pd.isna(v) else "" for v in column]
        for name, column in table.items()
    ]
    finite = table.to_numpy()[np.isfinite(table.to_numpy()) & (table.to_numpy() > 0)]
    low, high = (
        min(finite.min(initial=1), limit or np.inf) / 2,
        max(INFINITE, finite.max(initial=0) * 3),
    )
    line = figures.rule(limit, f" limit {number(limit)}", log=True) if limit else {}
    chart = figures.bars(
        table.clip(low, high).fillna(low), f"{value} (log scale)", most=MOST_BARS, **line
    )
    for trace, (_, column), words in zip(chart.data, table.items(), labels, strict=True):
        text = [
            w or ("∞" if np.isinf(v) else number(v)) for w, v in zip(words, column, strict=True)
        ]
        trace.update(text=text[:MOST_BARS], hovertemplate="%{hovertext}: %{text}")
    end = table.clip(low, high).head(MOST_BARS).max(axis=None)
    return chart.update_xaxes(
        type="log", dtick=1, range=np.log10([low, max(end, limit or 0, low * 4) * 1.8])
    )


def variance_chart(run: Run) -> go.Figure | None:
    step = fitted(run, "variance")
    selector = step.estimator if step else VarianceSelector().fit(run.before("select").features)
    variances = pd.Series(selector.variances_).sort_values()
    limit = run.recipe.at(("select", "variance", "threshold"))
    return (
        _before_and_after(run, variances, variances, "Variance", limit) if len(variances) else None
    )


def all_vifs(matrix: pd.DataFrame) -> pd.Series:
    """Each column's VIF. It is infinite for every column in an exact dependency."""
    values = matrix.to_numpy()
    basis = independent_columns(values, range(len(values)))
    inverse = np.linalg.inv(values[np.ix_(basis, basis)])
    weights = inverse @ np.delete(values[basis], basis, axis=1)
    vifs = np.full(len(values), np.inf)
    vifs[basis] = np.where((np.abs(weights) > 1e-6).any(axis=1), np.inf, np.diag(inverse))
    return pd.Series(vifs, matrix.index)


def _measure_correlations(run: Run) -> pd.DataFrame:
    def measure() -> pd.DataFrame:
        measures = run.before("select").features.select_dtypes("float64")
        need_complete(
            measures[[n for n, column in measures.items() if not is_constant(column)]], "This chart"
        )
        return correlations(measures)

    step = fitted(run, "vif")
    return step.estimator.correlations_ if step else run.remember("encode", "correlations", measure)


def vifs_before(run: Run) -> pd.Series:
    matrix = _measure_correlations(run)
    if len(matrix) < 2 or len(matrix) >= len(run.before("select").features):
        raise PrepError("VIF needs at least two measures that vary, and more rows than measures.")
    return run.remember(
        "select", "vifs", lambda: all_vifs(matrix).sort_values(ascending=False, kind="stable")
    )


def vif_chart(run: Run) -> go.Figure:
    before, matrix = vifs_before(run), _measure_correlations(run)
    left = matrix.index.intersection(run.stage("select").features.columns)
    limit = run.recipe.at(("select", "vif", "threshold"))
    return _before_and_after(run, before, all_vifs(matrix.loc[left, left]), "VIF", limit)


def main_chart(run: Run) -> go.Figure | None:
    return (
        vif_chart(run)
        if fitted(run, "vif") and len(_measure_correlations(run)) > 1
        else variance_chart(run)
    )


def elimination_chart(run: Run) -> go.Figure | None:
    """The highest VIF at each turn, and the column that was dropped for it."""
    step = fitted(run, "vif")
    if not step or not step.dropped:
        return None
    turns = pd.Series(step.estimator.dropped_)
    table = turns.clip(
        upper=max(INFINITE, turns[np.isfinite(turns)].max() * 3 if np.isfinite(turns).any() else 0)
    )
    table.index = [f"{turn}. {name}" for turn, name in enumerate(turns.index, 1)]
    line = figures.rule(step.estimator.threshold, " limit", log=True)
    chart = figures.bars(
        table.to_frame("Before"), "VIF when it was dropped (log scale)", "drops", **line
    )
    text = ["∞" if np.isinf(vif) else number(vif) for vif in turns.head(figures.MOST_BARS)]
    chart.update_traces(text=text, hovertemplate="%{hovertext}: %{text}")
    return chart.update_xaxes(type="log", dtick=1, range=[0, np.log10(table.max() * 2)])


def explain_vif(run: Run, name: str) -> str:
    """The regression behind a column's VIF, on the measures that were there at its turn."""
    from statsmodels.regression.linear_model import OLS

    matrix, step = _measure_correlations(run), fitted(run, "vif")
    turns = list(step.dropped) if step else []
    gone = {name, *turns[: turns.index(name)]} if name in turns else {name}
    others = [other for other in matrix if other not in gone]
    others = [
        others[at]
        for at in independent_columns(matrix.loc[others, others].to_numpy(), range(len(others)))
    ]
    weights = pd.Series(
        np.linalg.solve(matrix.loc[others, others], matrix.loc[others, name]), others
    )
    terms = list(weights.abs().nlargest(40).index)
    table = run.before("select").features[[name, *terms]]
    rows = sample_rows(table, REGRESSION_CELLS // table.shape[1], run.recipe.seed)
    centred, spread = rows - rows.mean(), rows.std().replace(0, 1)
    fit = OLS(centred[name], centred[terms] / spread[terms]).fit()
    slopes = fit.params / spread[terms]
    shown = [
        term
        for term in fit.params.abs().nlargest(4).index
        if abs(fit.params[term]) > spread[name] / 50
    ]
    equation = " ".join(
        f"{'−' if slopes[t] < 0 else '+'} {_slope(abs(slopes[t]))}·{quote(t)}" for t in shown
    )
    more = " + …" if (fit.params.drop(shown).abs() > spread[name] / 1000).any() else ""
    constant = rows[name].mean() - slopes @ rows[terms].mean()
    if not more and abs(constant) > spread[name] / 1000:
        more = f" {'−' if constant < 0 else '+'} {number(abs(constant))}"
    sample = f" (on a seeded sample of {len(rows):,} rows)" * (len(rows) < len(table))
    right_side = (equation + more).strip().removeprefix("+ ")
    digits = 3 if 0.99 < fit.rsquared < 0.9995 else 2
    return f"{quote(name)} ≈ {right_side}, R² = {fit.rsquared:.{digits}f}{sample}"


def _slope(value: float) -> str:
    text = number(float(f"{value:.3g}"))
    return f"{text}.0" if text.isdigit() else text


def correlation_map(run: Run, after: bool) -> go.Figure:
    matrix = _measure_correlations(run)
    names = (
        matrix.index.intersection(run.stage("select").features.columns) if after else matrix.index
    )
    if len(names) < 2:
        raise PrepError("A heat map needs at least two measures that vary.")
    matrix = matrix.loc[names, names]
    strongest = (matrix.abs() - np.eye(len(names))).max().nlargest(MOST_IN_MAP).index
    shown = names[names.isin(strongest)]
    note = figures.showing(len(shown), len(names), "measures: the most correlated")
    return figures.heat_map(matrix.loc[shown, shown], "r", note)


def information_chart(run: Run) -> go.Figure | None:
    if not (step := fitted(run, "best_k")):
        return None
    scores = step.estimator.scores_
    table = pd.DataFrame(
        {"Kept": scores.drop(list(step.dropped)), "Dropped": scores[list(step.dropped)]}
    ).loc[scores.index]
    chart = figures.bars(table, "Mutual information with the target", barmode="stack")
    return chart.update_traces(marker_color=figures.AFTER, selector=0).update_traces(
        marker_color=figures.NEUTRAL, selector=1
    )
