"""What the Select step dropped, and why."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine.run import StepRun
from preplab.fast.moments import correlations, is_constant
from preplab.fast.selectors import variance_of
from preplab.fast.vif import independent_columns
from preplab.portable.sampling import sample_rows
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, number, plain, quote
from preplab.steps.inputs import need_complete
from preplab.steps.operations import FittedOperation
from preplab.steps.routes import measures, numeric
from preplab.steps.select import Select

INFINITE = 1e4  # Where the bar of an infinite VIF ends, at least.
REGRESSION_CELLS = 1_000_000
MOST_IN_MAP, MOST_BARS = 20, 12


def fitted(step: StepRun[Select], name: str) -> FittedOperation | None:
    return next((operation for operation in step.operations if operation.name == name), None)


def _filters(step: StepRun[Select]) -> Select:
    return step.settings or Select()


def outcome(step: StepRun[Select]) -> str:
    before, after = step.before.features.shape[1], step.after.features.shape[1]
    if not step.settings:
        return f"**{count(before, 'column')}** reach this step."
    return (
        f"Dropped **{before - after:,}** of {count(before, 'column')}, which leaves **{after:,}**."
    )


def learned(step: StepRun[Select]) -> pd.DataFrame:
    """Every drop, in the order in which it was made."""
    rows = [
        {
            "Column": name,
            "Filter": _filters(step).filters[operation.name].title,
            "Dropped because": plain(why),
        }
        for operation in step.operations
        for name, why in operation.dropped.items()
    ]
    return (
        pd.DataFrame(rows, range(1, len(rows) + 1)).reset_index(names="Step")
        if rows
        else pd.DataFrame()
    )


def _before_and_after(
    step: StepRun[Select], before: pd.Series, after: pd.Series, value: str, limit: float | None
) -> go.Figure:
    table = pd.DataFrame({"Before": before})
    if step.settings:
        table["After"] = after.reindex(before.index).where(
            before.index.isin(step.after.features.columns)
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


def variance_chart(step: StepRun[Select]) -> go.Figure | None:
    table = step.before.features

    def measure() -> pd.Series:
        names = numeric(table)
        found = [0.0 if is_constant(table[name]) else variance_of(table[name]) for name in names]
        return pd.Series(found, names, dtype=float).sort_values()

    variances, rule = step.before.remember("variances", measure), _filters(step).variance
    limit = rule.threshold if rule else None
    return (
        _before_and_after(step, variances, variances, "Variance", limit) if len(variances) else None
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


def _measure_correlations(step: StepRun[Select]) -> pd.DataFrame:
    """Of the measures that reach the VIF filter, or while that is off, the step."""
    vif, table = fitted(step, "vif"), step.before.features
    names = vif.routes[0].columns if vif else measures(table)

    def measure() -> pd.DataFrame:
        need_complete(table[[n for n in names if not is_constant(table[n])]], "This chart")
        return correlations(table[names])

    return step.before.remember(("correlations", names), measure)


def vifs_before(step: StepRun[Select]) -> pd.Series:
    matrix = _measure_correlations(step)
    if len(matrix) < 2 or len(matrix) >= len(step.before.features):
        raise PrepError("VIF needs at least two measures that vary, and more rows than measures.")
    return step.after.remember(
        "vifs", lambda: all_vifs(matrix).sort_values(ascending=False, kind="stable")
    )


def vif_chart(step: StepRun[Select]) -> go.Figure:
    before, matrix = vifs_before(step), _measure_correlations(step)
    left = matrix.index.intersection(step.after.features.columns)
    rule = _filters(step).vif
    limit = rule.threshold if rule else None
    return _before_and_after(step, before, all_vifs(matrix.loc[left, left]), "VIF", limit)


def main_chart(step: StepRun[Select]) -> go.Figure | None:
    return (
        vif_chart(step)
        if fitted(step, "vif") and len(_measure_correlations(step)) > 1
        else variance_chart(step)
    )


def elimination_chart(step: StepRun[Select]) -> go.Figure | None:
    """The highest VIF at each turn, and the column that was dropped for it."""
    operation = fitted(step, "vif")
    if not operation or not operation.dropped:
        return None
    turns = pd.Series(operation.routes[0].estimator.dropped_)
    table = turns.clip(
        upper=max(INFINITE, turns[np.isfinite(turns)].max() * 3 if np.isfinite(turns).any() else 0)
    )
    table.index = [f"{turn}. {name}" for turn, name in enumerate(turns.index, 1)]
    line = figures.rule(operation.routes[0].estimator.threshold, " limit", log=True)
    chart = figures.bars(
        table.to_frame("Before"), "VIF when it was dropped (log scale)", "drops", **line
    )
    text = ["∞" if np.isinf(vif) else number(vif) for vif in turns.head(figures.MOST_BARS)]
    chart.update_traces(text=text, hovertemplate="%{hovertext}: %{text}")
    return chart.update_xaxes(type="log", dtick=1, range=[0, np.log10(table.max() * 2)])


def explain_vif(step: StepRun[Select], name: str) -> str:
    """The regression behind a column's VIF, on the measures that were there at its turn."""
    from statsmodels.regression.linear_model import OLS

    matrix, operation = _measure_correlations(step), fitted(step, "vif")
    turns = list(operation.dropped) if operation else []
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
    table = step.before.features[[name, *terms]]
    rows = sample_rows(table, REGRESSION_CELLS // table.shape[1], step.run.recipe.seed)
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
    sample = f" (on a seeded sample of {len(rows):,} rows)" if len(rows) < len(table) else ""
    right_side = (equation + more).strip().removeprefix("+ ")
    digits = 3 if 0.99 < fit.rsquared < 0.9995 else 2
    return f"{quote(name)} ≈ {right_side}, R² = {fit.rsquared:.{digits}f}{sample}"


def _slope(value: float) -> str:
    text = number(float(f"{value:.3g}"))
    return f"{text}.0" if text.isdigit() else text


def correlation_map(step: StepRun[Select], after: bool) -> go.Figure:
    matrix = _measure_correlations(step)
    names = matrix.index.intersection(step.after.features.columns) if after else matrix.index
    if len(names) < 2:
        raise PrepError("A heat map needs at least two measures that vary.")
    matrix = matrix.loc[names, names]
    strongest = (matrix.abs() - np.eye(len(names))).max().nlargest(MOST_IN_MAP).index
    shown = names[names.isin(strongest)]
    note = figures.showing(len(shown), len(names), "measures: the most correlated")
    return figures.heat_map(matrix.loc[shown, shown], "r", note)


def information_chart(step: StepRun[Select]) -> go.Figure | None:
    if not (operation := fitted(step, "best_k")):
        return None
    scores = operation.routes[0].estimator.scores_
    table = pd.DataFrame(
        {"Kept": scores.drop(list(operation.dropped)), "Dropped": scores[list(operation.dropped)]}
    ).loc[scores.index]
    chart = figures.bars(table, "Mutual information with the target", barmode="stack")
    return chart.update_traces(marker_color=figures.AFTER, selector=0).update_traces(
        marker_color=figures.NEUTRAL, selector=1
    )
