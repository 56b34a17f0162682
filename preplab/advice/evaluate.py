"""Did the recipe help, and did each step?"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from preplab.advice.mistakes import Mistakes, mistakes_of
from preplab.advice.rare_class import RareClass, catch_rare_class, rare_class_of
from preplab.advice.scoring import (
    MODELS,
    MOST_ROWS,
    CrossValidation,
    Estimate,
    FoldFit,
    baseline_of,
    by_model,
    for_each_fold,
)
from preplab.engine.rows import Partition
from preplab.engine.run import Run
from preplab.export.outputs import describe_outputs
from preplab.portable.sampling import sample_rows
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.runtime.words import quote
from preplab.steps.derive import needed_for
from preplab.steps.registry import STEPS

WHOLE, DERIVE = "Whole recipe", "Derive"
BASELINE = (
    "The baseline has no derived features, and only fills gaps, one-hot encodes and takes dates "
    "apart."
)


@dataclass(frozen=True)
class Evaluation:
    """`gains` has, for each step and model, the score with the step less the score without it.

    `differences` has that for the whole recipe, fold by fold. `needed` has the steps without which
    a later one, or the model, cannot run. `fits` has the folds where the recipe's models learned.
    """

    metric: str
    basis: str
    recipe: dict[str, Estimate]
    baseline: dict[str, Estimate]
    gains: dict[str, dict[str, Estimate]]
    differences: dict[str, np.ndarray]
    needed: list[str]
    mistakes: dict[str, Mistakes]
    rare: RareClass | None
    fits: tuple[FoldFit, ...]

    @property
    def best(self) -> str:
        return max(self.recipe, key=lambda name: self.recipe[name].mean)

    @property
    def step_gains(self) -> dict[str, dict[str, Estimate]]:
        return {step: gains for step, gains in self.gains.items() if step != WHOLE}

    def scores_table(self) -> pd.DataFrame:
        return _scores_table(
            self.metric,
            {name: score_text(score.mean) for name, score in self.baseline.items()},
            {name: score_text(score.mean) for name, score in self.recipe.items()},
            self.mistakes,
        )

    def intervals_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Model": title,
                f"Baseline {self.metric}": _with_margin(self.baseline[name]),
                f"Recipe {self.metric}": _with_margin(self.recipe[name]),
            }
            for name, title in MODELS.items()
        )

    def steps_table(self) -> pd.DataFrame:
        rows = [
            {"Step": step}
            | {MODELS[m]: f"{g.verdict} ({_with_margin(g, '+')})" for m, g in gains.items()}
            for step, gains in self.gains.items()
        ]
        rows += [{"Step": s} | dict.fromkeys(MODELS.values(), "needed") for s in self.needed]
        order = [WHOLE, DERIVE, *(step.title for step in STEPS.values())]
        return pd.DataFrame(sorted(rows, key=lambda row: order.index(row["Step"])))


def _scores_table(
    metric: str, baseline: dict[str, Any], recipe: dict[str, Any], mistakes: dict[str, Mistakes]
) -> pd.DataFrame:
    return pd.DataFrame(
        {"Model": title, f"Baseline {metric}": baseline[name], f"Recipe {metric}": recipe[name]}
        | mistakes[name].cells()
        for name, title in MODELS.items()
    )


def score_text(score: float) -> str:
    return f"{score:z.3f}" if abs(score) < 100 else f"{score:.2g}"


def _with_margin(estimate: Estimate, sign: str = "") -> str:
    form = ".3f" if max(abs(estimate.mean), estimate.margin) < 100 else ".2g"
    return f"{estimate.mean:{sign}z{form}} ± {estimate.margin:{form}}"


def evaluate(run: Run) -> Evaluation:
    return run.remember("evaluation", lambda: _evaluate(run))


def need_ready(run: Run) -> None:
    if obstacle := describe_outputs(run).obstacle:
        raise PrepError(f"{obstacle} Scores are of the data that Export gives, so mend that first.")


def _without_derived_features(run: Run) -> Recipe:
    """The columns that were dropped for them come back. They stay if nothing else is left."""
    recipe, in_file = run.recipe, run.table.as_read.columns
    derived = [name for name in run.roles.features if name not in in_file]
    sources = [name for name in needed_for(derived, run.table.derivations) if name in in_file]
    edits: Edits = {
        **{("columns", name, "role"): "drop" for name in derived},
        **{("columns", n, "role"): REMOVE for n in sources if recipe.column(n).role == "drop"},
    }
    if not edits:
        return recipe
    plain = recipe.edit(edits)
    return plain if run.with_recipe(plain).roles.features else recipe


def _evaluate(run: Run) -> Evaluation:
    validation, recipe, models = CrossValidation(run), run.recipe, list(MODELS)
    plain = _without_derived_features(run)
    others = {WHOLE: baseline_of(plain)} | ({DERIVE: plain} if plain != recipe else {})
    others |= {
        STEPS[name].title: recipe.edit({(name,): REMOVE}) for name, _ in recipe.active_steps()
    }
    need_ready(run)
    report("Scoring the recipe")
    fits = validation.fit(recipe, models)
    ours, needed = by_model([fit.scores(models) for fit in fits]), []
    learned = tuple(fit for fit in fits if fit.models)
    without: dict[str, Any] = {}
    for place, (title, other) in enumerate(others.items(), 1):
        report(
            "Scoring the baseline" if title == WHOLE else f"Scoring without {title}",
            place / (len(others) + 1),
        )
        try:
            without[title] = validation.score(other, models)
        except PrepError:
            if title == WHOLE:
                raise
            needed.append(title)
    return Evaluation(
        validation.metric,
        validation.basis,
        {name: validation.estimate(ours[name]) for name in models},
        {name: validation.estimate(without[WHOLE][name]) for name in models},
        {
            title: {m: validation.estimate(ours[m] - scores[m]) for m in models}
            for title, scores in without.items()
        },
        {name: ours[name] - without[WHOLE][name] for name in models},
        needed,
        {name: mistakes_of(run, learned, name) for name in models},
        _rare(validation, learned),
        learned,
    )


def _rare(validation: CrossValidation, fits: tuple[FoldFit, ...]) -> RareClass | None:
    run = validation.run
    if not run.roles.classes:
        return None
    label = rare_class_of(run.table.frame[run.roles.classes].loc[validation.rows])
    return None if label is None else catch_rare_class(label, fits)


class FinalScores(NamedTuple):
    table: pd.DataFrame
    basis: str
    mistakes: dict[str, Mistakes]
    rare: RareClass | None


def score_test_rows(run: Run) -> FinalScores:
    """The one look at the test rows."""
    return run.remember("test scores", lambda: _score_test_rows(run))


def _part(used: int, whole: int) -> str:
    return f"all {whole:,}" if used == whole else f"{used:,} of {whole:,}"


def _score_test_rows(run: Run) -> FinalScores:
    validation, test, models = CrossValidation(run), run.start.rows.test, list(MODELS)
    held = sample_rows(pd.DataFrame(index=test), 2 * MOST_ROWS, run.recipe.seed).index
    need_ready(run)
    report("Scoring the test rows")
    fold = Partition(validation.rows, held, {})
    baseline, ours = for_each_fold(
        lambda recipe: validation.fit_fold(recipe, fold, models),
        [baseline_of(_without_derived_features(run)), run.recipe],
    )
    if not ours.models:
        raise PrepError(
            f"{quote(run.roles.target)} has one value in all training rows, so a model can learn "
            "nothing. Choose another target or split."
        )
    mistakes = {name: mistakes_of(run, [ours], name) for name in models}
    return FinalScores(
        _scores_table(validation.metric, baseline.scores(models), ours.scores(models), mistakes),
        f"The recipe's models are fitted on {_part(len(ours.y), validation.available)} training "
        f"rows, and scored on {_part(len(held), len(test))} test rows.",
        mistakes,
        _rare(validation, (ours,)),
    )
