"""Reads a new file with the training file's types, and transforms it block by block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.run import Run
from preplab.fast.rows import take_rows
from preplab.newdata.plan import Plan, Seen
from preplab.newdata.retyping import HEAD_ROWS, Dialect, Retyper, TrainedColumn, reads_alike
from preplab.newdata.shapes import Shapes
from preplab.reading.columns import Column
from preplab.reading.delimited import Delimited
from preplab.reading.grid import open_layout
from preplab.reading.judgement import NO_STRAYS, Reading
from preplab.reading.layout_notes import layout_notes
from preplab.reading.numbers import CODES_AS_NUMBERS, cast_bare
from preplab.reading.options import ColumnOptions, ReadOptions
from preplab.reading.precedent import Precedent
from preplab.reading.source import Source
from preplab.runtime.errors import PrepError
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import checking_only, report
from preplab.runtime.words import listing, quote
from preplab.stats.drift import Baseline, Drift
from preplab.steps.derive import Derivation, needed_for, with_derived
from preplab.steps.table_actions import FilterRows

WRITTEN_VARIOUSLY = ("number", "date")


@dataclass(frozen=True)
class NewDataTransformer:
    """All that a worker needs. It holds no training rows beyond what the estimators keep."""

    fitted: FittedRecipe
    trained: dict[str, TrainedColumn]
    baselines: dict[str, Baseline]
    precedent: Precedent
    dialect: Dialect
    classes: list[str]
    derivations: list[Derivation]
    filters: list[FilterRows]

    @classmethod
    def of(cls, run: Run) -> Self:
        stage, table, layout = run.stage(), run.table, run.table.layout
        fitted = run.fitted_recipe(stage)
        filters = [each for each in run.table_actions if isinstance(each, FilterRows)]
        wanted = [*run.roles.features, *run.roles.carried, *(n for f in filters for n in f.reads)]
        needed = needed_for(wanted, table.derivations)
        names = dict.fromkeys([*wanted, *(name for name in table.columns if name in needed)])
        trained = {name: _trained(run, name) for name in names if name in table.as_read.columns}
        watched = [name for name, kind in run.roles.features.items() if kind != "text"]
        watched += filter(None, [run.roles.target])
        rows = take_rows(table.frame[watched], stage.rows.train)
        baselines = in_threads(
            Baseline.of, [cells for _, cells in rows.items()], "Summarising columns"
        )
        head = layout.head(HEAD_ROWS) if isinstance(layout.format, Delimited) else pd.DataFrame()
        target = run.roles.target
        worded = target and table.columns[target].type not in WRITTEN_VARIOUSLY
        return cls(
            fitted,
            trained,
            dict(zip(watched, baselines, strict=True)),
            Precedent(run.recipe.read, layout.header, list(trained), layout.footer),
            Dialect.of(layout, head),
            list(table.frame[target].dropna().unique()) if worded else [],
            [each for each in table.derivations if each.name in needed],
            filters,
        )

    @property
    def optional(self) -> list[str]:
        """The file's columns that no feature needs."""
        required = needed_for(self.fitted.roles.features, self.derivations)
        return [name for name in self.trained if name not in required]

    @property
    def only_kept(self) -> list[str]:
        """The kept columns that no formula reads, and whose type may therefore give way."""
        read = {name for each in self.derivations for name in each.reads}
        read |= {name for each in self.filters for name in each.reads}
        return [
            name for name in self.fitted.roles.kept if name in self.trained and name not in read
        ]

    def plan(self, source: Source, stated: ReadOptions) -> Plan:
        """A plan from the file's first rows, which `revised` holds against all of them."""
        report(f"Looking at {quote(source.name)}")
        recipe = self.precedent.options
        layout = open_layout(source, stated, self.precedent)
        names = self._match(layout.header.names())
        if (head := layout.head(HEAD_ROWS)).empty:
            raise PrepError("The file has a header but no rows of values below it.")
        dialect = Dialect.of(layout, head)
        retyper = Retyper(dialect, dialect.resembles(self.dialect), stated, recipe)
        columns = {name: replace(self.trained[name].column, notes=()) for name in names}
        plan = Plan(source.name, layout, names, columns, retyper)
        shapes = {name: _shapes(head[names[name]], column) for name, column in columns.items()}
        plan = self.revised(plan, Seen(shapes=shapes))
        kept = {name: plan.columns[name] for name in self.only_kept if name in names}
        seen = self._typed(head, replace(plan, columns=kept))[1]
        return plan.with_text([name for name in kept if self._loses_values(kept[name], seen)])

    def _match(self, found: list[str]) -> dict[str, str]:
        def loosely(name: str) -> str:
            return "".join(name.casefold().replace("_", " ").split())

        optional = set(self.optional)
        spare = {loosely(name): name for name in found if name not in self.trained}
        names = {n: n if n in found else spare.pop(loosely(n), None) for n in self.trained}
        if absent := [name for name in names if names[name] is None and name not in optional]:
            raise PrepError(
                f"The file lacks {listing(absent, 20)}, which the recipe needs. "
                f"Its columns are {listing(found)}."
            )
        return {name: match for name, match in names.items() if match is not None}

    def revised(self, plan: Plan, seen: Seen) -> Plan:
        """The plan that all the rows seen call for, given that they were read by this one."""
        columns = {
            name: plan.retyper.column(self.trained[name], seen.shapes[name])
            for name in plan.names
            if plan.columns[name].type in WRITTEN_VARIOUSLY
        }
        # Strays count only against a converter that stays: another may read them.
        lossy = [
            name
            for name, column in columns.items()
            if reads_alike(column.convert, plan.columns[name].convert)
            and self._loses_values(column, seen)
        ]
        return replace(plan, columns=plan.columns | columns).with_text(lossy)

    def _loses_values(self, column: Column, seen: Seen) -> bool:
        """Whether a kept column would lose what the training file gave no reason to let go."""
        trained = self.trained[column.name].column
        strays = seen.drift.strays[column.name] > 0 and not trained.strays
        codes = CODES_AS_NUMBERS in column.notes and CODES_AS_NUMBERS not in trained.notes
        return (strays or codes) and column.name in self.only_kept

    def check(self, plan: Plan, seen: Seen) -> None:
        """Refuse a column that holds something else altogether."""
        for name, strays in seen.drift.strays.items():
            if strays >= 5 and name not in seen.valued:
                raise PrepError(
                    f"{quote(name)} should hold {plan.columns[name].type}s, but it holds "
                    f"{listing(seen.drift.stray_examples[name][:3])}. Correct the file, or give "
                    "the column another type."
                )

    def blocks(self, plan: Plan, seen: Seen) -> Iterator[pd.DataFrame]:
        """The output rows of one file or row group. What they show is added to `seen`."""
        layout = plan.layout.rewound()
        for cells, done in layout.blocks():
            report(f"Transforming {quote(plan.name)}", done)
            if len(cells):
                with checking_only():
                    output, found = self.transform(cells, plan)
                seen.add(found)
                yield output
        seen.notes += layout_notes(layout)

    def transform(self, cells: pd.DataFrame, plan: Plan) -> tuple[pd.DataFrame, Seen]:
        table, seen = self._typed(cells, plan)
        table, target = with_derived(table, self.derivations), self.fitted.roles.target
        for each in self.filters:
            if all(name in table for name in each.reads):
                seen.drift.filtered[each.formula] += len(each.find(table, table.index))
        if self.classes and target in table:
            table[target], seen.drift.respelled = _respelled(table[target], self.classes)
        present = {*plan.names, *(each.name for each in self.derivations if each.name in table)}
        watched = {name: self.baselines[name] for name in self.baselines if name in present}
        seen.drift.add(Drift.of(table, watched))
        if self.fitted.labels and target in table:
            values = table[target].dropna()
            seen.drift.note_uncoded(values[~values.isin(list(self.fitted.labels))])
        return self.fitted.apply(table), seen

    def _typed(self, cells: pd.DataFrame, plan: Plan) -> tuple[pd.DataFrame, Seen]:
        cells = cells[list(plan.names.values())].set_axis(list(plan.names), axis=1)
        cells = cells.reindex(columns=list(plan.columns)).reset_index(drop=True)

        def read(column: Column) -> tuple[pd.Series, pd.Series, Shapes]:
            whole = column.identifier and column.name in self.fitted.roles.kept
            return *_values(cells[column.name], column, whole), _shapes(cells[column.name], column)

        seen, table = Seen(), {}
        typed = in_threads(read, list(plan.columns.values()), "Typing")
        for name, (values, strays, shapes) in zip(plan.columns, typed, strict=True):
            table[name], seen.shapes[name] = values, shapes
            seen.drift.note_strays(name, strays)
            if values.count():
                seen.valued.add(name)
        return pd.DataFrame(table, copy=False), seen


def _trained(run: Run, name: str) -> TrainedColumn:
    return TrainedColumn.of(run.table.columns[name], run.recipe.column(name), run.table.frame[name])


def _shapes(cells: pd.Series, column: Column) -> Shapes:
    varies = column.type in WRITTEN_VARIOUSLY
    return Shapes.in_column(cells, column) if varies else Shapes()


def _values(cells: pd.Series, column: Column, whole: bool) -> tuple[pd.Series, pd.Series]:
    """A column's values, and the counts of the cells that did not fit its type."""
    plain = column.type == "number" and not column.convert.keywords and cells.dtype != "float64"
    values = cast_bare(cells) if plain else None
    if values is not None and not whole:
        return values, NO_STRAYS
    reading = Reading(column.convert(cells) if values is None else values, column.convert)
    if whole:
        reading.values = reading.values.where(
            (reading.values.round() == reading.values) & (reading.values.abs() < 2**63)
        )
    if column.type in WRITTEN_VARIOUSLY:
        marks = column.convert.keywords.get("missing", [])
        reading.account_for_gaps(cells, ColumnOptions(missing=marks))
    return reading.values, reading.strays


def _respelled(target: pd.Series, classes: list[str]) -> tuple[pd.Series, dict[str, str]]:
    """A class that is new only in its letter case is the training file's class."""
    known = pd.Series(classes, [label.casefold() for label in classes], dtype="str")
    clear = known[~known.index.duplicated(keep=False)].to_dict()
    new = target[~target.isin(classes)].dropna().unique()
    meant = {label: clear[label.casefold()] for label in new if label.casefold() in clear}
    if meant:
        kind = "category" if target.dtype == "category" else "str"
        target = target.astype("str").replace(meant).astype(kind)
    return target, meant
