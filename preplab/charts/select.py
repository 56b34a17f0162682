"""What the Select step dropped, and why."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.previews import tense
from preplab.engine.run import StepRun
from preplab.fast.moments import correlations, is_constant
from preplab.fast.selectors import variance_of
from preplab.fast.vif import independent_columns
from preplab.runtime.errors import PrepError
from preplab.runtime.words import count, number, plain, quote
from preplab.steps.inputs import need_complete
from preplab.steps.operations import FittedOperation
from preplab.steps.routes import measures, numeric
from preplab.steps.select import Select

INFINITE = 1e4  # Where the bar of an infinite VIF ends, at least.
MOST_IN_MAP, MOST_VARIANCES, MOST_VIFS = 20, 16, 40


def fitted(step: StepRun[Select], name: str) -> FittedOperation | None:
    return next((operation for operation in step.operations if operation.name == name), None)


def _filters(step: StepRun[Select]) -> Select:
    return step.settings or Select()


def outcome(step: StepRun[Select]) -> str:
    before, after = step.before.features.shape[1], step.after.features.shape[1]
    if not step.settings:
        return f"**{count(before, 'column')}** reach this step."
    verb = tense(step, "Dropped", "Would drop")
    return (
        f"{verb} **{before - after:,}** of {count(before, 'column')}, which leaves **{after:,}**."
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


def _label(value: float) -> str:
    return "∞" if np.isinf(value) else number(value)


def _ceiling(values: np.ndarray) -> float:
    """Where the bar of an infinite value ends: well beyond every other."""
    return max(INFINITE, 3 * values[np.isfinite(values)].max(initial=0))


def _change(before: float, after: float) -> str:
    ends = [_label(before), "dropped" if np.isnan(after) else _label(after)]
    return " → ".join(dict.fromkeys(ends))


def _before_and_after(
    step: StepRun[Select], table: pd.DataFrame, value: str, limit: float | None, note: str
) -> go.Figure:
    """After lies on top of Before, which it never exceeds. It is a gap for a dropped column."""
    labels = list(map(_change, table["Before"], table["After"], strict=True))
    is_changed = step.after.features.shape[1] < step.before.features.shape[1]
    table = table if is_changed else table[["Before"]]
    values = table.to_numpy()
    finite = values[np.isfinite(values) & (values > 0)]
    low = min(finite.min(initial=1), limit or np.inf) / 2
    drawn = table.clip(low, _ceiling(values))
    line = figures.rule(limit, f" limit {number(limit)}", log=True) if limit else {}
    chart = figures.bars(drawn, f"{value} (log scale)", most=len(table), barmode="overlay", **line)
    chart.update_traces(customdata=labels, hovertemplate="%{hovertext}: %{customdata}")
    start, end = np.log10([low, max(drawn.max(axis=None), limit or 0, low * 4)])
    gap = (end - start) / 40
    # In a column of their own, where the limit's line cannot strike them through.
    column = {"x": np.full(len(labels), 10 ** (end + gap)), "y": chart.data[0].y, "text": labels}
    look = {"mode": "text", "textposition": "middle right", "hoverinfo": "skip"}
    chart.add_scatter(**column, **look, showlegend=False, cliponaxis=False)
    room = gap + (end - start) * max(map(len, labels)) / 42
    chart.update_xaxes(type="log", dtick=1 + (end - start) // 9, range=[start, end + room])
    chart.update_yaxes(autorange=False, range=[len(table) - 0.5, -0.5])
    return chart.update_layout(meta=note, height=max(200, 90 + 17 * len(table)))


def variance_chart(step: StepRun[Select]) -> go.Figure | None:
    table = step.before.features

    def measure() -> pd.Series:
        names = numeric(table)
        found = [0.0 if is_constant(table[name]) else variance_of(table[name]) for name in names]
        return pd.Series(found, names, dtype=float).sort_values()

    variances, rule = step.before.remember("variances", measure), _filters(step).variance
    if variances.empty:
        return None
    shown = variances.head(MOST_VARIANCES)
    sides = {"Before": shown, "After": shown.where(shown.index.isin(step.after.features.columns))}
    note = figures.showing(len(shown), len(variances), "columns: those that vary least")
    limit = rule.threshold if rule else None
    return _before_and_after(step, pd.DataFrame(sides), "Variance", limit, note)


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
        raise PrepError(
            "VIF needs at least two number columns that vary, and more rows than those."
        )
    return step.after.remember(
        "vifs", lambda: all_vifs(matrix).sort_values(ascending=False, kind="stable")
    )


def vif_chart(step: StepRun[Select]) -> go.Figure:
    before, matrix = vifs_before(step), _measure_correlations(step)
    left = matrix.index.intersection(step.after.features.columns)
    table = before.to_frame("Before").assign(After=all_vifs(matrix.loc[left, left]))
    # The kept measures have first call on the room, since they are what a model gets.
    first = table.sort_values("After", ascending=False, kind="stable").index[:MOST_VIFS]
    note = figures.showing(
        len(first), len(table), "number columns: the kept first, by their final VIF"
    )
    rule = _filters(step).vif
    limit = rule.threshold if rule else None
    return _before_and_after(step, table[table.index.isin(first)], "VIF", limit, note)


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
    table = turns.clip(upper=_ceiling(turns.to_numpy()))
    table.index = [f"{turn}. {name}" for turn, name in enumerate(turns.index, 1)]
    line = figures.rule(operation.routes[0].estimator.threshold, " limit", log=True)
    chart = figures.bars(
        table.to_frame("Before"), "VIF when it was dropped (log scale)", "drops", **line
    )
    text = list(map(_label, turns.head(figures.MOST_BARS)))
    chart.update_traces(text=text, hovertemplate="%{hovertext}: %{text}")
    return chart.update_xaxes(type="log", dtick=1, range=[0, np.log10(table.max() * 2)])


def _rivals(step: StepRun[Select], name: str) -> list[str]:
    """The other measures that were there when this one was dropped, or else at the end."""
    gone = {name}
    for operation in step.operations:
        turns = list(operation.dropped)
        if name in turns:
            if operation.name == "vif":  # The only filter that judges anew after each drop.
                gone.update(turns[: turns.index(name)])
            break
        gone.update(turns)
    return [other for other in _measure_correlations(step) if other not in gone]


def _regression(step: StepRun[Select], name: str) -> tuple[pd.Series, float]:
    """A column on its rivals: the weights in standard deviations, and 1 − R²."""
    matrix, rivals = _measure_correlations(step), _rivals(step, name)
    basis = independent_columns(matrix.loc[rivals, rivals].to_numpy(), range(len(rivals)))
    terms = [rivals[at] for at in basis]
    links = matrix.loc[terms, name]
    weights = pd.Series(np.linalg.solve(matrix.loc[terms, terms], links), terms)
    unexplained = float(1 - weights @ links)
    return weights, unexplained if unexplained > 1e-11 else 0.0


def explain_vif(step: StepRun[Select], name: str) -> str:
    """The regression behind a column's VIF, on the measures that were there at its turn."""
    weights, unexplained = _regression(step, name)
    # Two digits of what is left, so that the VIF follows from it and only an exact fit reads as 1.
    digits = max(2, int(np.ceil(-np.log10(unexplained))) + 1) if unexplained else 2
    fit = f"R² = {1 - unexplained:.{digits}f}"
    shown = list(weights.abs().nlargest(4).loc[lambda sizes: sizes > 1 / 50].index)
    if not shown:
        return f"No other number column says much about {quote(name)}, {fit}"
    rows = step.before.features[[name, *shown]]
    means, spread = rows.mean(), rows.std()
    slopes = weights[shown] * spread[name] / spread[shown]
    terms = [f"{_sign(slope)} {_slope(abs(slope))}·{quote(term)}" for term, slope in slopes.items()]
    if (weights.drop(shown).abs() > 1 / 1000).any():
        terms.append("+ …")
    elif abs(constant := means[name] - slopes @ means[shown]) > spread[name] / 1000:
        terms.append(f"{_sign(constant)} {number(abs(constant))}")
    return f"{quote(name)} ≈ {' '.join(terms).removeprefix('+ ')}, {fit}"


def vif_note(step: StepRun[Select], name: str) -> str:
    """Which measures `explain_vif` regresses on, and the VIF that follows."""
    unexplained, rivals = _regression(step, name)[1], len(_rivals(step, name))
    vif = _label(1 / unexplained if unexplained else np.inf)
    if not step.settings:
        when = ""
    elif name in step.after.features:
        when = " kept with it"
    else:
        when = " still there when it was dropped"
    return (
        f"The regression of this column on the {count(rivals, 'other number column')}{when}. "
        f"Its VIF is 1 / (1 − R²) = {vif}."
    )


def _sign(value: float) -> str:
    return "−" if value < 0 else "+"


def _slope(value: float) -> str:
    text = number(float(f"{value:.3g}"))
    return f"{text}.0" if text.isdigit() else text


def correlation_map(step: StepRun[Select], after: bool) -> go.Figure:
    matrix = _measure_correlations(step)
    names = matrix.index.intersection(step.after.features.columns) if after else matrix.index
    if len(names) < 2:
        raise PrepError("A heat map needs at least two number columns that vary.")
    matrix = matrix.loc[names, names]
    strongest = (matrix.abs() - np.eye(len(names))).max().nlargest(MOST_IN_MAP).index
    shown = names[names.isin(strongest)]
    note = figures.showing(len(shown), len(names), "number columns: the most correlated")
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
