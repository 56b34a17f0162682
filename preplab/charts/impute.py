"""Where the gaps are, and what filled them."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.previews import tense
from preplab.engine.run import StepRun
from preplab.portable.filling import ModelFill
from preplab.runtime.words import count, listing
from preplab.stats.profile import gap_counts
from preplab.stats.values import number_text
from preplab.steps.impute import Impute

MAP_BANDS = 120


def holed_columns(step: StepRun[Impute]) -> list[str]:
    """The columns with gaps before the step, the worst first."""
    gaps = gap_counts(step.before)
    return list(gaps[gaps > 0].sort_values(ascending=False, kind="stable").index)


def _gaps_left(step: StepRun[Impute]) -> str:
    gaps, kinds = gap_counts(step.after), step.run.roles.features
    if not (names := list(gaps.index[gaps > 0])):
        return ""
    is_text = all(kinds.get(name) == "text" for name in names)
    why = ", which Encode reads as empty text" if is_text else ""
    return f" Those are in {listing(names, 3)}{why}."


def outcome(step: StepRun[Impute]) -> str:
    before, holed = int(gap_counts(step.before).sum()), len(holed_columns(step))
    if not before:
        verb = tense(step, "fills", "would fill") if step.settings else "would fill"
        return f"The training rows have no gaps. This step {verb} any in test or new rows."
    found = f"**{count(before, 'gap')}** in {count(holed, 'column')}"
    if not step.settings:
        return f"{found}."
    rows = len(step.before.features) - len(step.after.features)
    columns = sum(len(operation.dropped) for operation in step.operations)
    dropped = [count(n, noun) for n, noun in ((columns, "column"), (rows, "row")) if n]
    verb = tense(step, "Dropped", "It would drop")
    ending = f" {verb} {' and '.join(dropped)}." if dropped else ""
    if added := step.after.features.shape[1] - step.before.features.shape[1] + columns:
        flags = f"{count(added, 'column')} of 0 and 1"
        ending += f" {tense(step, 'Added', 'It would add')} {flags} to mark the gaps."
    left = f"**{int(gap_counts(step.after).sum()):,}**"
    change = tense(step, f"{found} before, {left} after.", f"{found} would become {left}.")
    return change + _gaps_left(step) + ending


def main_chart(step: StepRun[Impute]) -> go.Figure | None:
    if not (holed := holed_columns(step)):
        return None
    table = pd.DataFrame({"Before": gap_counts(step.before)[holed]})
    if step.settings:
        table["After"] = gap_counts(step.after).reindex(holed, fill_value=0)
    return figures.bars(table, "Gaps", "columns with gaps", 12).update_traces(texttemplate="%{x:,}")


def filled_columns(step: StepRun[Impute]) -> list[str]:
    return [name for name in holed_columns(step) if name in step.after.features]


def filled_chart(step: StepRun[Impute], name: str) -> go.Figure:
    after = step.after.features[name]
    was_gap = step.run.table.frame[name].isna().to_numpy()[after.index]
    return figures.histogram({"Known": after[~was_gap], "Filled": after[was_gap]}, name, stack=True)


def gap_map(step: StepRun[Impute]) -> go.Figure:
    features, holed = step.before.features, holed_columns(step)
    starts = np.unique(np.linspace(0, len(features), MAP_BANDS, endpoint=False).astype(int))
    sizes, shown = np.diff(starts, append=len(features)), holed[:25]
    shares = [
        np.add.reduceat(features[name].isna().to_numpy(), starts, dtype=int) / sizes
        for name in shown
    ]
    trace = {
        "type": "heatmap",
        "z": np.round(shares, 3),
        "x": features.index[starts] + 1,
        "zmin": 0,
        "ygap": 2,
    }
    trace |= {"colorscale": [figures.FAINT, figures.BEFORE]}
    trace |= {"colorbar": figures.colour_bar("Gaps", tickformat=".1~%")}
    trace |= {"hovertemplate": "Near row %{x}: %{z:.0%} gaps<extra></extra>"}
    note = figures.showing(len(shown), len(holed), "columns with gaps")
    rows = figures.ticks(shown) | {"autorange": "reversed"}
    return figures.figure(
        [trace], "Row of the table", "", note, yaxis=rows, height=max(220, 90 + 16 * len(shown))
    )


def comparison_outcome(step: StepRun[Impute], errors: pd.DataFrame) -> str:
    """Each method's average error, the best first. A column counts as often as it has gaps."""
    gaps = gap_counts(step.before)[errors.index]
    means = pd.Series(np.average(errors, 0, gaps if gaps.any() else None), errors.columns)
    ranking = " · ".join(f"{name} **{error:.2f}**" for name, error in means.sort_values().items())
    if not gaps.any():
        return f"None of these columns has gaps, but if they had, the errors would be: {ranking}"
    where = f"{count(gaps.sum(), 'gap')} in {count(len(gaps), 'column')}"
    return f"Average error for the {where}: {ranking}"


def comparison_chart(errors: pd.DataFrame) -> go.Figure:
    chart = figures.bars(errors, "Error on hidden values (1 = the column's own spread)", most=10)
    return chart.update_layout(height=min(480, 130 + 14 * errors.head(10).size))


def _as_text(fill: object) -> str:
    if isinstance(fill, pd.Timestamp):
        return str(fill).removesuffix(" 00:00:00")
    return number_text(fill) if isinstance(fill, float) else str(fill)


def learned(step: StepRun[Impute]) -> pd.DataFrame:
    gaps = gap_counts(step.before)
    fills: dict[str, str] = {}
    for operation in step.operations:
        fills |= {name: f"(dropped: {why})" for name, why in operation.dropped.items()}
        for route in operation.routes:
            if isinstance(route.estimator, ModelFill):
                predicted = route.estimator.columns or route.columns
                fills |= dict.fromkeys(predicted, "(predicted from other columns)")
            values = getattr(route.estimator, "statistics_", [])
            for name, value in zip(route.columns, values, strict=False):
                fills[name] = _as_text(value)
    table = pd.DataFrame({"Gaps": gaps, "Filled with": pd.Series(fills, dtype="str")}).loc[
        gaps.index
    ]
    return table.sort_values("Gaps", ascending=False, kind="stable").reset_index(names="Column")
