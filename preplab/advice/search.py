"""Finds a better recipe by measuring one change at a time, and then invents columns."""

import re
import warnings
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice, pairwise

import numpy as np
import pandas as pd

from preplab.advice.evaluate import need_ready
from preplab.advice.inventing import invent
from preplab.advice.moves import cuts, moves, on_all_rows
from preplab.advice.scoring import MODELS, MOST_ROWS, CrossValidation, build_model
from preplab.advice.suggest import ready_for_a_model
from preplab.advice.terms import Term, Terms
from preplab.engine.rows import Partition
from preplab.engine.run import Run
from preplab.portable.sampling import sample_rows
from preplab.recipe.formulas import with_column, without_column
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.progress import checking_only, report
from preplab.runtime.words import count, quote
from preplab.steps.derive import DerivedColumn
from preplab.steps.split import RandomSplit

MOST_TRIALS = 30
TIE = 0.005  # Of the remaining error. A smaller gain is a tie, however steady.


@dataclass(frozen=True)
class Change:
    """A change that was kept. `score` is the recipe's with it, on rows that chose nothing."""

    title: str
    recipe: Recipe
    score: float
    column: DerivedColumn | None = None


@dataclass
class Search:
    """It grows as the search goes, so what a cancelled search had found can still be used."""

    model: str
    metric: str = ""
    basis: str = ""
    kept: list[Change] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)

    @property
    def best(self) -> Change:
        return self.kept[-1]

    @property
    def reasons(self) -> list[str]:
        tried = count(len(self.kept) + len(self.rejected) - 1, "change")
        start = f"Tried {tried} for the {MODELS[self.model].lower()}. {self.basis}"
        return [start, *(f"{c.title}: {self.metric} {c.score:.4f}." for c in self.kept)]

    def recipe(self, left_out: Collection[str] = ()) -> Recipe:
        """The best recipe, without some of its invented columns."""
        recipe = self.best.recipe
        for name in left_out:
            recipe = without_column(recipe, name)
        return recipe

    @property
    def gains(self) -> list[float]:
        """Each change's gain over the ones before it."""
        return [later.score - earlier.score for earlier, later in pairwise(self.kept)]


def search(run: Run, model: str = "linear") -> Search:
    def complete() -> Search:
        run.forget(("search so far", model))
        found = run.remember(("search so far", model), lambda: Search(model))
        _Searching(run, found).finish()
        return found

    return run.remember(("search", model), complete)


def found_so_far(run: Run, model: str) -> Search | None:
    found = run.recall(("search so far", model))
    return found if found and found.kept else None


def _choosing_and_checking(run: Run) -> Partition:
    """A fifth of the training rows, set apart as strictly as the test rows, only to show gains."""
    rows = pd.DataFrame(index=run.split_rows().train)
    table = run.table.frame.loc[sample_rows(rows, MOST_ROWS * 5 // 4, run.recipe.seed).index]
    split = run.recipe.split or RandomSplit()
    return Partition(*split.folds(table, run.roles.classes, run.recipe.seed, 5)[-1], {})


class _Searching:
    def __init__(self, run: Run, found: Search) -> None:
        ready = ready_for_a_model(run)
        need_ready(ready)
        whole = CrossValidation(run)  # It refuses a table that cannot be scored.
        apart = _choosing_and_checking(run)
        size = len(apart.train)
        self.folds, repeats = (3, 1) if size >= 4000 else (5, 1 + (size < 1000) + (size < 300))
        self.validation = CrossValidation(whole.fold_run(run.recipe, apart), self.folds, repeats)
        self.apart, self.found = Partition(self.validation.rows, apart.test, {}), found
        found.metric = whole.metric
        found.basis = (
            f"Changes were chosen on {count(len(self.apart.train), 'training row')}, and are "
            f"scored here on {len(apart.test):,} others."
        )
        report("Scoring the current recipe")
        self.scores = self._scores(ready.recipe)
        self.tried = [ready.recipe]
        self._keep("The starting recipe" if ready is run else "Fill and encode", ready.recipe)

    def finish(self) -> None:
        found, width = self.found, len(self.validation.run.roles.features)
        most = min(MOST_TRIALS, max(5, 6000 // max(1, width)))  # Wide tables are slow.
        for place, move in enumerate(islice(moves(self.validation, self._best), most)):
            self._try(*move, 0.7 * place / most)
        if found.model == "linear":
            self._add_columns()
        for move in cuts(self.validation, self._best) if most == MOST_TRIALS else ():
            self._try(*move, 0.95)

    def _best(self) -> Recipe:
        return self.found.best.recipe

    def _try(self, title: str, edits: Edits, done: float) -> None:
        if (recipe := self._best().edit(edits)) not in self.tried:
            self._report(f"Trying: {title[0].lower()}{title[1:]}", done)
            if self._wins(recipe):
                self._keep(title, recipe)
            else:
                self.found.rejected.append(title)

    def _report(self, label: str, done: float) -> None:
        report(f"{self.found.metric} {self.found.best.score:.4f} so far. {label}", done)

    def _scores(self, recipe: Recipe) -> np.ndarray:
        return self.validation.score(recipe, [self.found.model])[self.found.model]

    def _keep(self, title: str, recipe: Recipe, column: DerivedColumn | None = None) -> None:
        (scores,) = self.validation.score_folds([(recipe, self.apart)], [self.found.model])
        self.found.kept.append(Change(title, recipe, scores[self.found.model], column))

    def _wins(self, recipe: Recipe) -> bool:
        """A change must gain more than noise, unless it leaves a better recipe that is no worse."""
        self.tried.append(recipe)
        try:
            scores = self._scores(recipe)
        except PrepError:
            return False  # An alternative that does not suit this table.
        gains = (scores - self.scores)[np.isfinite(scores - self.scores)]
        tie = TIE * (1 - np.nanmean(self.scores)) + 1e-6
        if _burden(recipe) < _burden(self._best()):
            wins = gains.mean() >= -tie / 5
        else:
            wins = gains.mean() > max(tie, 1.5 * gains.std(ddof=1) / np.sqrt(self.folds))
        if wins:
            self.scores = scores
        return wins

    def _add_columns(self) -> None:
        """As many of the invented columns, in their order, as the whole recipe gains from."""
        self._report("Inventing columns", 0.7)
        run = on_all_rows(self.validation, self._best())
        inputs = run.stage().output
        model = build_model(
            "linear", run.roles.task, inputs.shape, self.validation.classes, run.recipe.seed
        )
        y, recipes = np.asarray(run.target(inputs.index)), [run.recipe]
        with checking_only(), warnings.catch_warnings(action="ignore"):
            for term in invent(Terms(run, inputs.index), model, inputs.to_numpy("float64"), y):
                recipes.append(_with_term(recipes[-1], term, [*run.table.columns, *inputs]))
        self._report("Checking the new columns", 0.9)
        amount = len(recipes) - 1
        while amount and not self._wins(recipes[amount]):
            amount //= 2
        for recipe in recipes[1 : amount + 1]:
            column = recipe.derive[-1]
            self._keep(f"Add {quote(column.name)} = {quote(column.formula, 160)}", recipe, column)


def _with_term(recipe: Recipe, term: Term, taken: list[str]) -> Recipe:
    """It is standardised as it is, whatever the other columns get."""
    name = re.sub(r"\W+", "_", term.name.replace("_-", "_minus_")).strip("_")[:70]
    (name,) = unique_names([name], [*taken, *(each.name for each in recipe.derive)])
    recipe = with_column(recipe, DerivedColumn(name=name, formula=term.formula))
    if recipe.scale and recipe.scale.default.method == "standard":
        return recipe
    return recipe.edit({("scale", "columns", name): {"method": "standard"}})


def _burden(recipe: Recipe) -> float:
    """More to read counts against a recipe, and so does having no guard against extreme values."""
    steps = [step for _, step in recipe.active_steps()]
    overrides = sum(len(getattr(step, "columns", None) or ()) for step in steps)
    flags, guard = recipe.impute and recipe.impute.indicators, recipe.scale and recipe.scale.clip
    return len(steps) + overrides + len(recipe.derive) + bool(flags) - 1.5 * bool(guard)
