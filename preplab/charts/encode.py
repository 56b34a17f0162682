"""What levels and dates became."""

import pandas as pd
import plotly.graph_objects as go

from preplab.charts import figures
from preplab.charts.previews import tense
from preplab.engine.ledger import span
from preplab.engine.run import StepRun
from preplab.reading.options import ColumnType
from preplab.runtime.levels import level_counts, levels_of
from preplab.runtime.words import count, listing, number
from preplab.stats.levels import in_natural_order
from preplab.stats.values import GAP
from preplab.steps.category_encoders import Encoder, OneHot
from preplab.steps.encode import Encode
from preplab.steps.operations import FittedRoute
from preplab.steps.routes import steps_of

MOST_LEVELS, MOST_BARS, MOST_WORDS = 200, 15, 6


def _features(step: StepRun[Encode], kind: ColumnType) -> list[str]:
    kinds = step.run.roles.features
    return [name for name in kinds if kinds[name] == kind and name in step.before.features]


def categories(step: StepRun[Encode]) -> list[str]:
    return _features(step, "category")


def telling_first(step: StepRun[Encode]) -> list[str]:
    """The categories, starting with those that vary and have the method that the page shows."""
    own, found = step.settings.columns if step.settings else {}, forecast(step)["Levels"]
    return sorted(categories(step), key=lambda n: (found[n] < 2, n in own))


def method_note(step: StepRun[Encode], name: str) -> str:
    """What the numbers after each level are, where they do not name their columns."""
    for operation in step.operations:
        outputs = operation.made.get(name)
        if step.settings and outputs and step.after.features[outputs[0]].dtype != "uint8":
            return f"{step.settings.method_for(name).title} encoding gives {listing(outputs, 6)}."
    return ""


def texts(step: StepRun[Encode]) -> list[str]:
    """The features that are free text, even if the recipe has them count as categories."""
    columns = step.run.table.columns
    return [name for name in categories(step) if columns[name].type == "text"] + _features(
        step, "text"
    )


def has_dates(step: StepRun[Encode]) -> bool:
    return "date" in step.run.roles.features.values()


def levels(step: StepRun[Encode], name: str) -> list[str]:
    return step.before.remember(("levels", name), lambda: levels_of(step.before.features[name]))


def _widths(step: StepRun[Encode], method: Encoder, names: list[str]) -> list[int]:
    def measure() -> list[int]:
        data = step.input
        return [method.width(data.table[name], data) for name in names]

    return step.before.remember(("widths", method, names), measure)


def forecast(step: StepRun[Encode]) -> pd.DataFrame:
    """Each category's levels and the columns that it will give, worked out without encoding it."""
    names, settings = categories(step), step.settings or Encode(default=OneHot())
    widths = dict(zip(names, _widths(step, settings.default, names), strict=True))
    widths |= {
        n: _widths(step, method, [n])[0] for n, method in settings.columns.items() if n in widths
    }
    found = _widths(step, OneHot(max_categories=None), names)
    table = pd.DataFrame({"Levels": found, "Columns": widths.values()}, names)
    return table.sort_values(["Columns", "Levels"], ascending=False, kind="stable")


def outcome(step: StepRun[Encode]) -> str:
    before, table = step.before.features.shape[1], forecast(step)
    if table.empty and not has_dates(step) and not texts(step):
        return "No feature is a category, a date or text, so there is nothing to encode."
    if step.settings:
        old, new = f"**{count(before, 'column')}**", f"**{step.after.features.shape[1]:,}**"
        return tense(step, f"{old} before, {new} after.", f"{old} would become {new}.")
    after = before - len(table) + table["Columns"].sum()
    dummies = f"One-hot would turn **{count(before, 'column')}** into **{after:,}**."
    dates = "Dates would be split into parts."
    if table.empty:
        return dates
    return f"{dummies} {dates}" if has_dates(step) else dummies


def main_chart(step: StepRun[Encode]) -> go.Figure | None:
    widths = forecast(step)["Columns"]
    for operation in step.operations:
        made = pd.Series({name: len(outputs) for name, outputs in operation.made.items()})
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
    note = f"Showing the {MOST_BARS} commonest levels." if len(table) > MOST_BARS else ""
    return chart.update_layout(meta=note, margin_t=8)


def level_table(step: StepRun[Encode], name: str) -> pd.DataFrame:
    """The commonest levels, and what each becomes in test and new rows."""
    before = step.before.features
    counts = in_natural_order(level_counts(before[name]), MOST_BARS).head(MOST_LEVELS)
    table = pd.DataFrame({"Level": counts.index.fillna(GAP), "Rows": counts.to_numpy()})
    for operation in step.operations:
        if name in operation.made:
            probe = before.iloc[[0] * len(counts)].reset_index(drop=True)
            probe[name] = pd.Series(counts.index, dtype="str")
            outputs = operation.transform(probe)[operation.made[name]]
            table["Becomes"] = [
                _in_words(row, outputs.dtypes.eq("uint8").all()) for _, row in outputs.iterrows()
            ]
    return table


def _in_words(row: pd.Series, dummies: bool) -> str:
    if dummies:
        return f"{row.idxmax()} = 1" if row.any() else "all dummies 0"
    return ", ".join(map(number, row.head(6))) + (" …" if len(row) > 6 else "")


def learned(step: StepRun[Encode]) -> pd.DataFrame:
    found = forecast(step)["Levels"]
    rows = [
        {"Column": name, "Levels": found.get(name), "Width": len(outputs), "Became": span(outputs)}
        for operation in step.operations
        for name, outputs in operation.made.items()
    ]
    return pd.DataFrame(rows)


def _text_routes(step: StepRun[Encode]) -> dict[str, FittedRoute]:
    routes = [route for operation in step.operations for route in operation.routes]
    return {
        name: route for route in routes if route.route.label == "tfidf" for name in route.columns
    }


def worded(step: StepRun[Encode]) -> list[str]:
    return list(_text_routes(step))


def leading_words(step: StepRun[Encode], name: str) -> pd.DataFrame:
    route = _text_routes(step)[name]
    vectorizer, axes = steps_of(route.estimator)[0].steps_[name]
    weights = pd.DataFrame(axes.T, vectorizer.get_feature_names_out(), route.made[name])

    def strongest(column: pd.Series) -> str:
        top = column.nlargest(MOST_WORDS)
        return ", ".join(top.index[top > column.abs().max() / 4].str.strip())

    sides = {"Rises with": weights.apply(strongest), "Falls with": (-weights).apply(strongest)}
    return pd.DataFrame(sides).reset_index(names="Column")
