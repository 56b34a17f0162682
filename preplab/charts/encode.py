"""What levels and dates became."""

import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.engine import fast
from preplab.engine.ledger import span
from preplab.engine.run import Run
from preplab.runtime.words import count, number
from preplab.steps.encode import Encode, Encoder, OneHot, level_counts, levels_of

MOST_LEVELS, MOST_BARS = 200, 15


def categories(run: Run) -> list[str]:
    features = run.before("encode").features
    return [
        name for name, kind in run.roles.features.items() if kind == "category" and name in features
    ]


def has_dates(run: Run) -> bool:
    return "date" in run.roles.features.values()


def levels(run: Run, name: str) -> list[str]:
    return run.remember(
        "impute", ("levels", name), lambda: levels_of(run.before("encode").features[name])
    )


def _widths(run: Run, method: Encoder, names: list[str]) -> list[int]:
    def measure() -> list[int]:
        given = run.given(run.before("encode").features)
        return [method.width(given.table[name], given) for name in names]

    return run.remember("impute", ("widths", method, names), measure)


def forecast(run: Run) -> pd.DataFrame:
    """Each category's levels and the columns that it will give, worked out without encoding it."""
    names, step = categories(run), run.recipe.encode or Encode(default=OneHot())
    widths = dict(zip(names, _widths(run, step.default, names), strict=True))
    widths |= {n: _widths(run, method, [n])[0] for n, method in step.columns.items() if n in widths}
    found = _widths(run, OneHot(max_categories=None), names)
    table = pd.DataFrame({"Levels": found, "Columns": widths.values()}, names)
    return table.sort_values(["Columns", "Levels"], ascending=False, kind="stable")


def outcome(run: Run) -> str:
    before, table = run.before("encode").features.shape[1], forecast(run)
    if table.empty and not has_dates(run):
        return "No feature is a category or a date, so there is nothing to encode."
    if run.recipe.encode:
        after = run.stage("encode").features.shape[1]
        return f"**{count(before, 'column')}** before, **{after:,}** after."
    after = before - len(table) + table["Columns"].sum()
    return f"One-hot would turn **{count(before, 'column')}** into **{after:,}**."


def main_chart(run: Run) -> go.Figure | None:
    widths = forecast(run)["Columns"]
    for step in run.stage("encode").steps_of("encode"):
        made = pd.Series({name: len(outputs) for name, outputs in step.made.items()})
        widths = made.combine_first(widths).sort_values(ascending=False, kind="stable")
    if widths.empty:
        return None
    return figures.bars(
        pd.DataFrame({"Before": 1, "After": widths}), "Columns", "encoded columns", MOST_BARS
    )


def level_chart(table: pd.DataFrame) -> go.Figure:
    """The top of a `level_table` as bars, each with what its level becomes at its end."""
    shown = table.head(MOST_BARS)
    chart = figures.bars(shown.set_index("Level")[["Rows"]], "Rows")
    if "Becomes" in shown:
        labels = [f" → {figures.safe(text, 50)}" for text in shown["Becomes"]]
        chart.update_traces(text=labels)
        chart.update_xaxes(range=[0, shown["Rows"].max() * (1.1 + max(map(len, labels)) / 50)])
    note = f"Showing the {MOST_BARS} commonest levels." * (len(table) > MOST_BARS)
    return chart.update_layout(meta=note, margin_t=8)


def level_table(run: Run, name: str) -> pd.DataFrame:
    """The commonest levels, and what each becomes in test and new rows."""
    stage, before = run.stage("encode"), run.before("encode").features
    counts = level_counts(before[name]).head(MOST_LEVELS)
    table = pd.DataFrame({"Level": counts.index.fillna(figures.GAP), "Rows": counts.to_numpy()})
    for step in stage.steps_of("encode"):
        if name in step.made:
            probe = before.iloc[[0] * len(counts)].reset_index(drop=True)
            probe[name] = pd.Series(counts.index, dtype="str")
            outputs = fast.transform(step.estimator, probe)[step.made[name]]
            table["Becomes"] = [
                _in_words(row, outputs.dtypes.eq("uint8").all()) for _, row in outputs.iterrows()
            ]
    return table


def _in_words(row: pd.Series, dummies: bool) -> str:
    if dummies:
        return f"{row.idxmax()} = 1" if row.any() else "all dummies 0"
    return ", ".join(map(number, row.head(6))) + " …" * (len(row) > 6)


def learned(run: Run) -> pd.DataFrame:
    found = forecast(run)["Levels"]
    rows = [
        {"Column": name, "Levels": found.get(name), "Width": len(outputs), "Became": span(outputs)}
        for step in run.stage("encode").steps_of("encode")
        for name, outputs in step.made.items()
    ]
    return pd.DataFrame(rows)
