"""Runs a recipe on a table, stage by stage, and remembers the finished stages."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from preplab.engine import fast, rows
from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.fitting import Fitted, fit_part
from preplab.engine.roles import Roles, assign_roles
from preplab.engine.rows import Partition, Scores, Verdict
from preplab.reading.source import Source
from preplab.reading.table import Table, read_table, table_key
from preplab.recipe.schema import STEPS, Recipe
from preplab.runtime.cache import SHARED, Cache, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.steps.base import Operation, StepInput

Result = TypeVar("Result")

STAGES = {"data": "Data", **STEPS}
LAST = "pca"
FEATURES = Operation(
    "features", "Take the features, never the target or a kept column.", lambda _: None
)


@dataclass(frozen=True)
class Stage:
    """The training features after a step, with everything that led to them."""

    features: pd.DataFrame
    rows: Partition
    steps: tuple[Fitted, ...]
    shapes: dict[str, tuple[int, int]]
    verdict: Verdict | None = None
    sparse: dict[str, float] | None = None  # If rows with gaps went: the columns not counted.

    def steps_of(self, stage: str) -> list[Fitted]:
        return [step for step in self.steps if step.stage == stage]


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
        self.source, self.table, self.recipe, self.cache, self.fold = (
            source,
            table,
            recipe,
            cache,
            fold,
        )
        self.roles: Roles = assign_roles(table, recipe)

    @classmethod
    def open(cls, source: Source, recipe: Recipe, cache: Cache = SHARED) -> Self:
        return cls(source, read_table(source, recipe.read, recipe.columns, cache), recipe, cache)

    def with_recipe(self, recipe: Recipe) -> "Run":
        """Another recipe on the same rows, which reads the file again only if it must."""
        if table_key(self.source, recipe.read, recipe.columns) != self.table.key:
            return Run.open(self.source, recipe, self.cache)
        return Run(self.source, self.table, recipe, self.cache, self.fold)

    @cached_property
    def keys(self) -> dict[str, str]:
        """For each stage, a key made of the file's digest and the settings up to that stage."""
        recipe, roles = self.recipe, self.roles
        fold = self.fold and hash(self.fold.train.to_numpy().tobytes())
        shared = (roles.features, roles.target, roles.task, recipe.drop_duplicates, recipe.seed)
        keys = {"data": (key := key_of(self.table.key, shared, recipe.split, fold))}
        for name in STEPS:
            keys[name] = key = key_of(key, name, step) if (step := recipe.at((name,))) else key
        return keys

    def remember(self, stage: str, what: object, compute: Callable[[], Result]) -> Result:
        """Compute something once for as long as the settings up to a stage stay the same."""
        return self.cache.get(key_of(self.keys[stage], what), compute)

    def recall(self, stage: str, what: object) -> Any:
        """What `remember` holds, or None."""
        return self.cache.peek(key_of(self.keys[stage], what))

    def forget(self, stage: str, what: object) -> None:
        self.cache.forget(key_of(self.keys[stage], what))

    def stage(self, name: str = LAST) -> Stage:
        if name == "data":
            return self.cache.get(self.keys[name], self._start)
        if self.recipe.at((name,)) is None:
            return self.before(name)
        return self.cache.get(self.keys[name], lambda: self._advance(name))

    def before(self, name: str) -> Stage:
        return self.stage(previous(name))

    def target(self, index: pd.Index) -> pd.Series | None:
        return self.table.frame[self.roles.target].loc[index] if self.roles.target else None

    def given(self, features: pd.DataFrame) -> StepInput:
        labels = self.target(features.index) if self.roles.classes else None
        classes = 0 if labels is None else labels.nunique()
        return StepInput(features, self.roles.features, self.recipe.seed, self.roles.task, classes)

    @property
    def scores_key(self) -> str:
        method = self.recipe.outliers
        return key_of(self.keys["data"], method and method.model_dump(exclude=method.cut_settings))

    def scores(self) -> Scores:
        def score() -> Scores:
            assert self.recipe.outliers is not None
            return rows.score_rows(self.recipe.outliers, self.given(self.stage("data").features))

        return self.cache.get(self.scores_key, score)

    @property
    def put_back(self) -> list[int]:
        """The rows put back by hand, which mean nothing in any other file."""
        saved = self.recipe.at(("outliers", "put_back"))
        return saved.rows if saved and saved.digest == self.source.digest else []

    def _start(self) -> Stage:
        report("Splitting the rows")
        partition = self.fold or rows.partition(self.table.frame, self.recipe, self.roles)
        features, steps = self._features(partition)
        return Stage(features, partition, steps, {"data": features.shape})

    def _features(self, partition: Partition) -> tuple[pd.DataFrame, tuple[Fitted, ...]]:
        names = list(self.roles.features)
        features = fast.take_rows(self.table.frame[names], partition.train)
        if not names:
            return features, ()
        picker = ColumnTransformer(
            [("features", "passthrough", names)], verbose_feature_names_out=False
        )
        return features, (fit_part("data", FEATURES, picker, features.head(1), None)[0],)

    def _advance(self, name: str) -> Stage:
        stage = self.before(name)
        if not self.roles.features:
            raise PrepError("No column is a feature. Give one that role on the Data page.")
        report(STAGES[name])
        if name == "outliers":
            stage = self._without_outliers(stage)
        elif name == "impute" and self.recipe.at(("impute", "drop_rows")):
            stage = self._without_gaps(stage)
        for part in self.recipe.at((name,)).parts():
            given = replace(self.given(stage.features), sparse=stage.sparse)
            if (estimator := part.build(given)) is not None:
                stage = self._fit(stage, name, part, estimator)
        return replace(stage, shapes={**stage.shapes, name: stage.features.shape})

    def _fit(self, stage: Stage, name: str, part: Operation, estimator: Any) -> Stage:
        y = self.target(stage.features.index)
        fitted, features = fit_part(name, part, estimator, stage.features, y)
        return replace(stage, features=features, steps=(*stage.steps, fitted))

    def _without_outliers(self, stage: Stage) -> Stage:
        method = self.recipe.outliers
        assert method is not None
        put_back = [] if method.action == "clip" else self.put_back
        verdict = rows.judge_rows(method, self.scores(), put_back)
        if method.action != "remove":
            return replace(stage, verdict=verdict)
        left = stage.rows.without(verdict.flagged, rows.OUTLIER)
        return replace(stage, verdict=verdict, rows=left, features=self._features(left)[0])

    def _without_gaps(self, stage: Stage) -> Stage:
        assert self.recipe.impute is not None
        holed, sparse = rows.rows_with_gaps(stage.features, self.recipe.impute)
        left = stage.rows.without(holed, rows.HAS_GAPS)
        features, steps = self._features(left)
        result = replace(stage, rows=left, features=features, steps=steps, sparse=sparse)
        for clip in stage.steps_of("outliers"):  # The whole Pipeline learns from the same rows.
            result = self._fit(result, clip.stage, clip.part, clone(clip.estimator))
        return result

    def fitted_recipe(self, stage: Stage | None = None) -> FittedRecipe:
        """Everything that was learned, without the training rows."""
        stage = stage or self.stage()
        steps = [(step.part.name, step.estimator) for step in stage.steps]
        flagger = None
        if stage.verdict and self.recipe.at(("outliers", "action")) == "flag":
            scores = stage.verdict.scores
            flagger = (replace(scores, values=scores.values[:0].copy()), stage.verdict.cut)
        whole = [name for name in self.roles.kept if self.table.columns[name].identifier]
        return FittedRecipe(Pipeline(steps), self.roles, flagger, self._labels(stage), whole)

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
        model, frame = self.fitted_recipe(stage), self.table.frame
        features = stage.features.iloc[:head]
        flags = stage.verdict and features.index.isin(stage.verdict.flagged)
        beside = fast.take_rows(frame[model.carried], features.index)
        parts = {"train": model.assemble(beside, features, flags)}
        if len(stage.rows.test):
            parts["test"] = model.apply(fast.take_rows(frame, stage.rows.test[:head]))
        return parts


def previous(name: str) -> str:
    names = list(STAGES)
    return names[names.index(name) - 1]
