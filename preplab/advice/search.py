"""Finds a better recipe by measuring one change at a time."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from preplab.advice.evaluate import need_ready
from preplab.advice.moves import moves
from preplab.advice.scoring import MODELS, CrossValidation
from preplab.advice.suggest import ready_for_a_model
from preplab.engine.run import Run
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report

MOST_TRIALS = 30
TIE = 0.005  # Of the remaining error. A smaller gain is a tie, however steady.


@dataclass(frozen=True)
class Trial:
    change: str
    recipe: Recipe
    scores: np.ndarray
    kept: bool

    @property
    def score(self) -> float:
        return float(np.nanmean(self.scores))


@dataclass(frozen=True)
class Search:
    """The trials in order. Each changes the last one that was kept."""

    model: str
    metric: str
    basis: str
    trials: list[Trial]

    @property
    def best(self) -> Trial:
        return [trial for trial in self.trials if trial.kept][-1]

    @property
    def reasons(self) -> list[str]:
        start = (
            f"Tried {len(self.trials) - 1} changes for the "
            f"{MODELS[self.model].lower()}, on {self.basis}."
        )
        return [
            start,
            *(f"{t.change}: {self.metric} {t.score:.4f}." for t in self.trials if t.kept),
        ]

    def changes(self, recipe: Recipe) -> str:
        """What sets the best recipe apart from the one that the search was given."""
        kept = [trial.change for trial in self.trials if trial.kept and trial.recipe != recipe]
        return "; ".join(change[0].lower() + change[1:] for change in kept)

    def leaderboard(self) -> pd.DataFrame:
        rows = [
            {
                "Trial": place,
                "Change": trial.change,
                self.metric: trial.score,
                "Outcome": "best"
                if trial is self.best
                else "kept"
                if trial.kept
                else "no clear gain",
            }
            for place, trial in enumerate(self.trials)
        ]
        return pd.DataFrame(rows).sort_values(self.metric, ascending=False, kind="stable")


def search(run: Run, model: str = "linear") -> Search:
    return run.remember(("search", model), lambda: _search(run, model))


def _search(run: Run, model: str) -> Search:
    ready = ready_for_a_model(run)
    need_ready(ready)
    validation = CrossValidation(run, folds=5 if len(run.start.features) < 4000 else 3)
    report("Scoring the current recipe")
    change = "The starting recipe" if ready is run else "Fill and encode, as a model needs"
    start = Trial(change, ready.recipe, validation.score(ready.recipe, [model])[model], True)
    found = Search(model, validation.metric, validation.basis, [start])
    most = min(
        MOST_TRIALS, max(5, 6000 // max(1, len(run.roles.features)))
    )  # Wide tables are slow.
    for place, (change, edits) in enumerate(
        islice(moves(validation, lambda: found.best.recipe), most)
    ):
        recipe = found.best.recipe.edit(edits)
        if any(recipe == trial.recipe for trial in found.trials):
            continue
        report(f"Trying: {change.lower()}", place / most)
        try:
            scores = validation.score(recipe, [model])[model]
        except PrepError:
            continue  # An alternative that does not suit this table.
        found.trials.append(Trial(change, recipe, scores, _wins(recipe, scores, found.best)))
    return found


def _wins(recipe: Recipe, scores: np.ndarray, best: Trial) -> bool:
    """A change must gain more than noise, unless it leaves a simpler recipe that is no worse."""
    gains = (scores - best.scores)[np.isfinite(scores - best.scores)]
    tie = TIE * (1 - best.score) + 1e-6
    if _complexity(recipe) < _complexity(best.recipe):
        return gains.mean() >= -tie / 5
    return gains.mean() > max(tie, gains.std(ddof=1) / np.sqrt(len(gains)))


def _complexity(recipe: Recipe) -> int:
    steps = [step for _, step in recipe.active_steps()]
    overrides = sum(len(getattr(step, "columns", None) or ()) for step in steps)
    return len(steps) + overrides + bool(recipe.impute and recipe.impute.indicators)
