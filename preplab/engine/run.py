"""Runs a recipe on a table, stage by stage, and remembers the finished stages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.roles import Roles, assign_roles
from preplab.engine.rows import Partition, filtered, partition, table_actions
from preplab.engine.stage import Stage
from preplab.engine.tables import DerivedTable, column_types, derive, file_key, read_file
from preplab.fast.rows import take_rows
from preplab.reading.source import Source
from preplab.reading.table import Table
from preplab.recipe.loading import on_its_sheet
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import SHARED, Cache, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.steps.base import Step
from preplab.steps.features import TAKE_FEATURES
from preplab.steps.inputs import StepInput
from preplab.steps.operations import FittedOperation, Operation
from preplab.steps.registry import STEPS, entry_of
from preplab.steps.row_actions import RowAction

START = "data"  # The stage before any step.
STAGES = {START: "Data", **{name: entry.title for name, entry in STEPS.items()}}


def stages_up_to(name: str | None = None) -> list[str]:
    """The stages that lead to one, itself included. By default, all."""
    names = list(STAGES)
    return names[: names.index(name) + 1] if name else names


class Run:
    """A recipe on a table. `fold` replaces the recipe's own split, for cross-validation."""

    def __init__(
        self,
        source: Source,
        table: Table,
        recipe: Recipe,
        cache: Cache,
        fold: Partition | None = None,
    ) -> None:
        self.source, self.recipe, self.cache, self.fold = source, recipe, cache, fold
        self.table = derive(
            table.as_read if isinstance(table, DerivedTable) else table, recipe, cache
        )
        self.roles: Roles = assign_roles(self.table, recipe)
        self.table_actions = table_actions(recipe, column_types(self.table))

    @classmethod
    def open(cls, source: Source, recipe: Recipe, cache: Cache = SHARED) -> Self:
        recipe = on_its_sheet(recipe, source, cache)
        return cls(source, read_file(source, recipe, cache), recipe, cache)

    def with_recipe(self, recipe: Recipe) -> Run:
        """Another recipe on the same rows, which reads the file again only if it must."""
        if file_key(self.source, recipe) != self.table.as_read.key:
            return Run.open(self.source, recipe, self.cache)
        return Run(self.source, self.table, recipe, self.cache, self.fold)

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each stage, a key made of the file's digest and the settings up to that stage."""
        recipe, roles = self.recipe, self.roles
        fold = self.fold and hash(self.fold.train.to_numpy().tobytes())
        shared = (roles.features, roles.carried, roles.target, roles.task, recipe.seed)
        key = key_of(self.table.key, shared, self.table_actions, recipe.split, fold)
        keys = {START: key}
        for name in STEPS:
            keys[name] = key = key_of(key, name, step) if (step := recipe.step(name)) else key
        return keys

    @property
    def key(self) -> str:
        """The key of the last stage."""
        return self.keys[stages_up_to()[-1]]

    def remember[Result](self, what: object, compute: Callable[[], Result]) -> Result:
        """Compute something once for as long as no step's settings change."""
        return self.cache.get(key_of(self.key, what), compute)

    def recall(self, what: object) -> Any:
        """What `remember` holds, or None."""
        return self.cache.peek(key_of(self.key, what))

    def forget(self, what: object) -> None:
        self.cache.forget(key_of(self.key, what))

    @property
    def start(self) -> Stage:
        """The training features as they were read."""
        return self.cache.get(self.keys[START], self._split)

    def stage(self, name: str | None = None) -> Stage:
        """The training features after a step. By default, after all."""
        return self._last_stage if name is None else self._stage(name)

    @cached_property
    def _last_stage(self) -> Stage:
        """Held here too, since every exported file needs it, however small the cache."""
        return self._stage(None)

    def _stage(self, name: str | None) -> Stage:
        active = [step for step in stages_up_to(name)[1:] if self.recipe.step(step)]
        if not active:
            return self.start
        return self.cache.get(self.keys[active[-1]], lambda: self._advance(active[-1]))

    def before(self, name: str) -> Stage:
        return self.stage(stages_up_to(name)[-2])

    def step[Settings: Step](self, kind: type[Settings]) -> StepRun[Settings]:
        return StepRun(self, entry_of(kind).name)

    def target(self, index: pd.Index) -> pd.Series | None:
        return self.table.frame[self.roles.target].loc[index] if self.roles.target else None

    def input(self, stage: Stage) -> StepInput:
        """What the step after a stage may know."""
        roles, taken = self.roles, frozenset([*self.roles.carried, *stage.beside])
        shared = (roles.task, self.recipe.seed, self.source, stage.key, self.cache)
        y = self.target(stage.features.index)
        return StepInput(stage.features, roles.features, taken, y, *shared, stage.operations)

    def split_rows(self) -> Partition:
        """The rows as the split leaves them, before any filter for training rows only."""
        early = [action for action in self.table_actions if not action.trains_only]
        return self.fold or partition(self.table.frame, self.recipe, self.roles, early)

    def _split(self) -> Stage:
        report("Splitting the rows")
        late = [action for action in self.table_actions if action.trains_only]
        rows = filtered(self.split_rows(), self.table.frame, late)
        stage = self._as_read(rows, self.keys[START])
        stage = self._fitted(stage, START, TAKE_FEATURES.run(self.input(stage)))
        return replace(stage, key=self.keys[START], shapes=((START, stage.features.shape),))

    def _as_read(self, rows: Partition, key: str) -> Stage:
        features = take_rows(self.table.frame[list(self.roles.features)], rows.train)
        return Stage(key, self.cache, rows, features, features[[]])

    def _advance(self, name: str) -> Stage:
        stage, step = self.before(name), self.recipe.step(name)
        assert step is not None
        if not self.roles.features:
            raise PrepError("No column is a feature. Give one that role on the Data page.")
        report(STAGES[name])
        for action in step.actions():
            match action:
                case RowAction():
                    stage = self._with_fewer_rows(stage, name, action)
                case Operation():
                    stage = self._fitted(stage, name, action.run(self.input(stage)))
        shapes = (*stage.shapes, (name, stage.features.shape))
        return replace(stage, key=self.keys[name], shapes=shapes)

    def _fitted(
        self, stage: Stage, step: str, result: tuple[FittedOperation, pd.DataFrame] | None
    ) -> Stage:
        if result is None:
            return stage
        fitted, table = result
        key = key_of(stage.key, self.keys[step], fitted.name)
        operations = (*stage.operations, replace(fitted, step=step, key=key))
        if fitted.operation.mode == "beside":
            return replace(stage, beside=stage.beside.join(table), operations=operations)
        return replace(stage, key=key, features=table, operations=operations)

    def _with_fewer_rows(self, stage: Stage, step: str, action: RowAction) -> Stage:
        """The whole Pipeline learns from the same rows, so what came before is fitted again."""
        removal = action.find(self.input(stage))
        rows = stage.rows.without(removal.rows, removal.reason)
        result = self._as_read(rows, key_of(self.keys[step], removal.reason))
        for done in stage.operations:
            result = self._fitted(result, done.step, done.refit(self.input(result)))
        return replace(result, removals=(*stage.removals, (step, removal)), shapes=stage.shapes)

    def fitted_recipe(self, stage: Stage | None = None) -> FittedRecipe:
        """Everything that was learned, without the training rows."""
        stage = stage or self.stage()
        whole = [name for name in self.roles.kept if self.table.columns[name].identifier]
        return FittedRecipe(stage.operations, self.roles, self._labels(stage), whole)

    def _labels(self, stage: Stage) -> dict[Any, int] | None:
        """Codes for the classes. Any that only test rows have come last, and so change no other."""
        if not (self.recipe.target and self.recipe.target.encode):
            return None
        target = self.table.frame[self.recipe.target.column]
        trained = sorted(target.loc[stage.rows.train].unique())
        classes = [*trained, *sorted(set(target.dropna().unique()) - set(trained))]
        return {np.asarray(label).item(): code for code, label in enumerate(classes)}

    def outputs(self, head: int | None = None) -> dict[str, pd.DataFrame]:
        """The finished training rows and any test rows, or only the first few of each."""
        stage = self.stage()
        fitted, frame = self.fitted_recipe(stage), self.table.frame
        features = stage.output.iloc[:head]
        carried = take_rows(frame[self.roles.carried], features.index)
        parts = {"train": fitted.assemble(carried, features)}
        if len(stage.rows.test):
            parts["test"] = fitted.apply(take_rows(frame, stage.rows.test[:head]))
        return parts


@dataclass(frozen=True)
class StepRun[Settings: Step]:
    """One step of a run: its settings, its input and its output."""

    run: Run
    name: str

    @property
    def settings(self) -> Settings | None:
        """None while the step is off."""
        return getattr(self.run.recipe, self.name)

    @property
    def before(self) -> Stage:
        return self.run.before(self.name)

    @property
    def after(self) -> Stage:
        return self.run.stage(self.name)

    @property
    def input(self) -> StepInput:
        return self.run.input(self.before)

    @property
    def operations(self) -> list[FittedOperation]:
        return [operation for operation in self.after.operations if operation.step == self.name]
