"""The Data page's column explorer. It shows training rows, so that test rows guide no choice."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine.run import Run
from preplab.fast.levels import level_counts
from preplab.runtime.names import unique_names
from preplab.runtime.words import count
from preplab.stats.profile import column_facts, numbers_of, spread_of


def columns_table(run: Run) -> pd.DataFrame:
    rows = [
        {
            "Column": facts["name"],
            "Type": facts["type"],
            "Role": "target" if facts["name"] == run.roles.target else facts["role"],
            "Gaps": facts["missing"],
            "Distinct": facts["distinct"],
            "Shape": facts["bars"],
            "Gap markers": "; ".join(run.recipe.column(facts["name"]).missing),
        }
        for facts in column_facts(run)
    ]
    return pd.DataFrame(rows)


def _training(run: Run, name: str) -> pd.Series:
    return run.table.frame[name].take(run.start.rows.train)


def distribution(run: Run, name: str) -> go.Figure:
    return figures.histogram({"Training": _training(run, name)}, name)


def _groups(column: pd.Series, most: int = 12) -> pd.Series:
    """The commonest levels, or for numbers and dates the values or their tenths."""
    if column.dtype.kind not in "fM":
        top = level_counts(column.dropna()).index[:most]
        return column.astype("category").cat.set_categories(top)
    if column.head(1000).nunique() <= most and column.nunique() <= most:
        values = column.astype("category")
        return values.cat.rename_categories(
            [str(v).removesuffix(".0") for v in values.cat.categories]
        )
    edges = np.unique(spread_of(column).percentiles[:-1:10])
    starts = (
        np.datetime_as_string(edges.astype("datetime64[ms]"), "D").tolist()
        if column.dtype.kind == "M"
        else [f"{e:,.6g}" for e in edges]
    )
    codes = np.where(
        column.isna(), -1, np.searchsorted(edges, numbers_of(column), side="right") - 1
    )
    names = unique_names(f"from {start}" for start in starts)
    return pd.Series(pd.Categorical.from_codes(codes, names), column.index)


def relation_to_target(run: Run, name: str) -> go.Figure | None:
    assert run.roles.target is not None
    column, target = _training(run, name), _training(run, run.roles.target)
    if not column.count():
        return None
    groups = _groups(column)
    if not run.roles.classes:
        spreads = {
            level: spread_of(values) for level, values in target.groupby(groups, observed=True)
        }
        return figures.boxes(spreads, "Training", run.roles.target)
    shares = (
        target.groupby([groups, _groups(target, 8)], observed=True).size().unstack(fill_value=0)
    )
    shares = shares.div(shares.sum(axis=1), axis=0).rename(columns=figures.safe)
    chart = figures.bars(shares, f"Share of {run.roles.target}", "levels", barmode="stack")
    return chart.update_xaxes(tickformat=".0%")


def size(run: Run) -> str:
    return f"**{count(len(run.table.frame), 'row')} × {count(len(run.table.columns), 'column')}**"


def outcome(run: Run) -> str:
    rows = run.start.rows
    parts = [f"{len(rows.train):,} train", f"{len(rows.test):,} test"] if len(rows.test) else []
    parts += [f"{len(index):,} set aside ({reason})" for reason, index in rows.removed.items()]
    return " · ".join([size(run), *parts])
