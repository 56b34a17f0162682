"""Reads a new file with the training file's types, and transforms it block by block."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import pandas as pd

from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.run import Run
from preplab.fast.rows import take_rows
from preplab.portable.cells import to_text
from preplab.reading.columns import Column, judge
from preplab.reading.dates import order_of
from preplab.reading.grid import Grid, Layout, open_layout
from preplab.reading.judgement import FileConventions, Reading
from preplab.reading.numbers import cast_bare
from preplab.reading.options import ColumnOptions, Note, ReadOptions
from preplab.reading.source import Source
from preplab.reading.table import UNSTATED, column_notes, conventions_of
from preplab.runtime.errors import PrepError
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import checking_only, report
from preplab.runtime.words import listing, quote
from preplab.stats.drift import Baseline, Drift

NO_STRAYS = pd.Series(dtype="int64")


@dataclass(frozen=True)
class Plan:
    """How to read one new file. `names` gives each training column's name in that file."""

    name: str
    layout: Layout
    names: dict[str, str]
    columns: dict[str, Column]

    @property
    def notes(self) -> list[Note]:
        respelled = [name for name, found in self.names.items() if name != found]
        notes = [Note(f"Matched {listing(respelled)} despite letter case or spaces.")]
        return [
            *self.layout.notes,
            *(notes if respelled else []),
            *column_notes(self.columns.values()),
        ]

    def with_text(self, names: Collection[str]) -> "Plan":
        """Carry these columns as text, whether this file has them or not."""
        plain = {
            name: Column(name, "text", False, partial(to_text), False, (), 0) for name in names
        }
        return replace(self, columns=self.columns | plain)


@dataclass(frozen=True)
class NewDataTransformer:
    """All that a worker needs. It holds no training rows beyond what the estimators keep."""

    model: FittedRecipe
    trained: dict[str, Column]
    baselines: dict[str, Baseline]
    has_header: bool

    @classmethod
    def of(cls, run: Run) -> Self:
        stage = run.stage()
        model = run.fitted_recipe(stage)
        trained = {
            name: run.table.columns[name] for name in [*run.roles.features, *model.roles.carried]
        }
        watched = [*run.roles.features, *filter(None, [run.roles.target])]
        rows = take_rows(run.table.frame[watched], stage.rows.train)
        baselines = in_threads(
            Baseline.of, [cells for _, cells in rows.items()], "Summarising columns"
        )
        return cls(
            model,
            trained,
            dict(zip(watched, baselines, strict=True)),
            run.table.layout.header.present,
        )

    def plan(self, source: Source) -> Plan:
        report(f"Looking at {quote(source.name)}")
        layout = open_layout(source, ReadOptions(), self.trained if self.has_header else ())
        names = self._match(layout.header.names())
        first, done = next(layout.rewound().blocks(), (pd.DataFrame(), 1.0))
        if first.empty:
            raise PrepError("The file has a header but no rows of values below it.")
        conventions = conventions_of(Grid(first, layout), layout.options)
        columns = {
            name: self._judge(first[names[name]].rename(name), conventions) for name in names
        }
        unsure = [name for name, column in columns.items() if any(n.doubt for n in column.notes)]
        if unsure and done < 1:  # Later rows may settle what the first ones leave open.
            for name, cells in _distinct_cells(layout, [names[name] for name in unsure], unsure):
                columns[name] = self._judge(cells.rename(name), conventions)
        return Plan(source.name, layout, names, columns)

    def _match(self, found: list[str]) -> dict[str, str]:
        def loosely(name: str) -> str:
            return "".join(name.casefold().replace("_", " ").split())

        spare = {loosely(name): name for name in found if name not in self.trained}
        names = {n: n if n in found else spare.pop(loosely(n), None) for n in self.trained}
        if absent := [name for name in self.model.roles.features if names[name] is None]:
            raise PrepError(
                f"The file lacks {listing(absent, 20)}, which the recipe needs. "
                f"Its columns are {listing(found)}."
            )
        return {name: match for name, match in names.items() if match is not None}

    def _judge(self, cells: pd.Series, conventions: FileConventions) -> Column:
        trained = self.trained[str(cells.name)]
        if trained.type in ("category", "text"):
            return replace(trained, notes=())
        if trained.name in self.model.roles.kept:
            found, _ = judge(cells, UNSTATED, conventions)
            if found.type != trained.type or found.strays:
                return replace(found, type="text", notes=())
        arguments = trained.convert.keywords
        likely = "," if arguments.get("decimal") == "," else conventions.likely_decimal
        conventions = replace(
            conventions, likely_decimal=likely, likely_date_order=order_of(trained.convert)
        )
        stated = ColumnOptions(type=trained.type, missing=arguments.get("missing", []))
        return judge(cells, stated, conventions)[0]

    def blocks(self, plan: Plan, drift: Drift) -> Iterator[pd.DataFrame]:
        """The output rows of one file or row group. What was seen is added to `drift`."""
        for cells, done in plan.layout.blocks():
            report(f"Transforming {quote(plan.name)}", done)
            if len(cells):
                with checking_only():
                    output, seen = self.transform(cells, plan)
                drift.add(seen)
                yield output

    def transform(self, cells: pd.DataFrame, plan: Plan) -> tuple[pd.DataFrame, Drift]:
        cells = cells[list(plan.names.values())].set_axis(list(plan.names), axis=1)
        cells = cells.reindex(columns=list(plan.columns)).reset_index(drop=True)
        typed = in_threads(
            lambda column: _typed(cells[column.name], column), list(plan.columns.values()), "Typing"
        )
        table = pd.DataFrame({str(values.name): values for values, _ in typed}, copy=False)
        seen = Drift.of(table, self.baselines)
        for values, strays in typed:
            if len(strays) and values.name in self.model.roles.kept:
                raise PrepError(
                    f"{quote(values.name)} holds {listing(strays.index, 3)}, "
                    "which would be lost as "
                    "its type is not text. Give it the type text in the recipe."
                )
            seen.strays[str(values.name)] = int(strays.sum())
        return self.model.apply(table), seen


def _typed(cells: pd.Series, column: Column) -> tuple[pd.Series, pd.Series]:
    """A column's values, and the counts of the cells that did not fit its type."""
    if column.bare and cells.dtype != "float64" and (numbers := cast_bare(cells)) is not None:
        return numbers.rename(column.name), NO_STRAYS
    reading = Reading(column.convert(cells).rename(column.name), column.convert)
    if column.type in ("number", "date") and cells.dtype != "float64":
        marks = column.convert.keywords.get("missing", [])
        reading.account_for_gaps(cells, ColumnOptions(missing=marks))
    return reading.values, reading.strays


def _distinct_cells(
    layout: Layout, found: list[str], names: list[str]
) -> Iterator[tuple[str, pd.Series]]:
    distinct: dict[str, pd.Series] = {}
    for block, done in layout.rewound().blocks():
        report("Judging unclear columns on all rows", done)
        for name, own in zip(names, found, strict=True):
            distinct[name] = (
                pd.concat([distinct.get(name), block[own]]).drop_duplicates().tail(200_000)
            )
    yield from distinct.items()
