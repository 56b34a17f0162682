"""Did the recipe help, and did each step?"""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from preplab.advice.scoring import MODELS, MOST_ROWS, CrossValidation, Estimate, baseline_of
from preplab.engine.rows import Partition
from preplab.engine.run import Run
from preplab.export.outputs import describe_outputs
from preplab.portable.sampling import sample_rows
from preplab.recipe.schema import REMOVE
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import report
from preplab.steps.registry import STEPS

WHOLE = "Whole recipe"


@dataclass(frozen=True)
class Evaluation:
    """`gains` has, for each step and model, the score with the step less the score without it.

    `needed` has the steps without which a later one, or the model, cannot run.
    """

    metric: str
    basis: str
    recipe: dict[str, Estimate]
    baseline: dict[str, Estimate]
    gains: dict[str, dict[str, Estimate]]
    needed: list[str]

    def scores_table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Model": title,
                f"Baseline {self.metric}": _with_margin(self.baseline[name]),
                f"Recipe {self.metric}": _with_margin(self.recipe[name]),
                "The recipe": self.gains[WHOLE][name].verdict,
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
        order = [WHOLE, *(step.title for step in STEPS.values())]
        return pd.DataFrame(sorted(rows, key=lambda row: order.index(row["Step"])))


def _with_margin(estimate: Estimate, sign: str = "") -> str:
    form = ".3f" if max(abs(estimate.mean), estimate.margin) < 100 else ".2g"
    return f"{estimate.mean:{sign}z{form}} ± {estimate.margin:{form}}"


def evaluate(run: Run) -> Evaluation:
    return run.remember("evaluation", lambda: _evaluate(run))


def need_ready(run: Run) -> None:
    if obstacle := describe_outputs(run).obstacle:
        raise PrepError(f"{obstacle} Scores are of the data that Export gives, so mend that first.")


def _evaluate(run: Run) -> Evaluation:
    validation, recipe, models = CrossValidation(run), run.recipe, list(MODELS)
    others = {WHOLE: baseline_of(recipe)}
    others |= {
        STEPS[name].title: recipe.edit({(name,): REMOVE}) for name, _ in recipe.active_steps()
    }
    need_ready(run)
    report("Scoring the recipe")
    ours, needed = validation.score(recipe, models), []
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
        needed,
    )


def score_test_rows(run: Run) -> tuple[pd.DataFrame, str]:
    """The one look at the test rows, and the rows that it rests on."""

    def score() -> tuple[pd.DataFrame, str]:
        validation, test = CrossValidation(run), run.start.rows.test
        held = sample_rows(pd.DataFrame(index=test), 2 * MOST_ROWS, run.recipe.seed).index
        need_ready(run)
        report("Scoring the test rows")
        recipes = {
            f"Baseline {validation.metric}": baseline_of(run.recipe),
            f"Recipe {validation.metric}": run.recipe,
        }
        tasks = [(recipe, Partition(validation.rows, held, {})) for recipe in recipes.values()]
        scores = dict(zip(recipes, validation.score_folds(tasks, list(MODELS)), strict=True))
        fitted = len(validation.fold_run(*tasks[-1]).stage().features)
        basis = (
            f"The recipe's models are fitted on {fitted:,} of {validation.available:,} training "
            f"rows, and scored on {len(held):,} of {len(test):,} test rows."
        )
        return pd.DataFrame(scores).rename(MODELS).rename_axis("Model").reset_index(), basis

    return run.remember("test scores", score)
