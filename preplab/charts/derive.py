"""What a formula would add, or a filter take away, before it is in the recipe."""

from dataclasses import dataclass

import pandas as pd
import plotly.graph_objects as go

from preplab.charts import distributions, figures, pairs
from preplab.engine.run import Run
from preplab.engine.tables import column_types
from preplab.fast.rows import take_rows
from preplab.formula.compiling import compile_column, compile_test
from preplab.formula.writing import names_in
from preplab.reading.options import ColumnType
from preplab.runtime.words import count, quote
from preplab.stats.profile import Spread, spread_of
from preplab.stats.relevance import strength

SAMPLE_ROWS, MOST_ROWS = 5, 200


def usable_types(run: Run, editing: str | None = None) -> dict[str, ColumnType]:
    """The columns that a formula may read: all that come before the one being edited."""
    types = column_types(run.table)
    return dict(list(types.items())[: list(types).index(editing)]) if editing in types else types


def training_column(run: Run, name: str) -> pd.Series:
    return take_rows(run.table.frame[[name]], run.start.rows.train)[name]


def spread(run: Run, name: str) -> Spread:
    return run.start.remember(("spread", name), lambda: spread_of(training_column(run, name)))


@dataclass(frozen=True)
class ColumnPreview:
    """A formula on the training rows. `new_gaps` are rows where it has a gap and no input has."""

    values: pd.Series
    new_gaps: int
    sample: pd.DataFrame

    @property
    def outcome(self) -> str:
        kind = {"f": "Numbers", "M": "Dates"}.get(self.values.dtype.kind, "Text")
        distinct, gaps = (
            count(self.values.nunique(), "distinct value"),
            int(self.values.isna().sum()),
        )
        made = ", all from the columns that it reads" if gaps else ""
        if self.new_gaps:
            made = f", of which the formula **makes {self.new_gaps:,}**"
        rows = count(len(self.values), "training row")
        return f"{kind}, with {distinct} in {rows}. **{count(gaps, 'gap')}**{made}."


def preview_column(run: Run, formula: str, editing: str | None = None) -> ColumnPreview:
    def compute() -> ColumnPreview:
        compiled = compile_column(formula, usable_types(run, editing))
        inputs = take_rows(run.table.frame[list(compiled.reads)], run.start.rows.train)
        values = compiled.run(inputs)
        made = values.isna() & inputs.notna().all(axis=1)
        # The first rows, but for two that show a gap being made, if there are any.
        rows = values.index[made][:2]
        rows = values.index.difference(rows)[: SAMPLE_ROWS - len(rows)].union(rows)
        sample = _numbered(inputs.loc[rows])
        sample.insert(sample.shape[1], "→ Result", values[rows].to_numpy(), allow_duplicates=True)
        return ColumnPreview(values, int(made.sum()), sample)

    return run.start.remember(("formula", formula, editing), compute)


def column_charts(run: Run, preview: ColumnPreview, name: str) -> dict[str, go.Figure]:
    """The new column's distribution, and its relation to the target, under their titles."""
    values, target = preview.values.rename(name), run.roles.target
    charts = {"Distribution": distributions.distribution(values)}
    if target and target != name and values.count():
        answer, classes = training_column(run, target), bool(run.roles.classes)
        title = f"Against {quote(target, 24)}: strength {strength(values, answer, classes):.2f}"
        charts[title] = pairs.relation(values, answer, classes, run.recipe.seed)
    return {title: chart for title, chart in charts.items() if chart}


def _numbered(rows: pd.DataFrame) -> pd.DataFrame:
    shown = rows.astype(dict.fromkeys(rows.select_dtypes("category"), "str"))
    shown.insert(
        0, "Row" if "Row" not in shown else "Row number", rows.index + 1, allow_duplicates=True
    )
    return shown


@dataclass(frozen=True)
class FilterPreview:
    """Of the `rows` that train before any filter for them, those that go. Test rows are counted."""

    rows: pd.Index
    gone: pd.Index
    test_rows: int
    reads: list[str]

    def outcome(self, scope: str) -> str:
        share = f"{len(self.gone) / len(self.rows):.1%}"
        text = f"Drops **{len(self.gone):,}** of {count(len(self.rows), 'training row')} ({share})"
        if not self.test_rows:
            return f"{text}."
        held = count(self.test_rows, "test row")
        return f"{text}. It spares {held}." if scope == "train" else f"{text} and {held}."


def preview_filter(run: Run, formula: str) -> FilterPreview:
    def compute() -> FilterPreview:
        holds = compile_test(formula, column_types(run.table)).run(run.table.frame).to_numpy()
        rows = run.start.rows
        return FilterPreview(
            rows.train,
            rows.train[holds[rows.train]],
            int(holds[rows.test].sum()),
            names_in(formula),
        )

    return run.start.remember(("filter", formula), compute)


def rows_that_go(run: Run, preview: FilterPreview) -> pd.DataFrame:
    """With the columns that the filter reads first."""
    names = list(dict.fromkeys([*preview.reads, *run.roles.carried, *run.table.columns]))[:30]
    return _numbered(run.table.frame.loc[preview.gone[:MOST_ROWS], names])


def before_and_after(run: Run, preview: FilterPreview, name: str) -> list[go.Figure]:
    before = training_column(run, name)
    sides = {"Before": before, "After": before.drop(preview.gone)}
    return figures.apart(figures.histogram(sides, name))
