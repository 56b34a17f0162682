"""A target with a long tail or a rare class, or one whose formula loses rows."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from preplab.advice.findings.finding import Finding
from preplab.advice.rare_class import RARE_BELOW
from preplab.advice.training import Training
from preplab.formula.writing import name_text
from preplab.recipe.formulas import with_column
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.levels import level_counts
from preplab.runtime.names import unique_names
from preplab.runtime.words import count, join, number, quote
from preplab.stats.columns import share_text
from preplab.stats.profile import spread_of
from preplab.steps.derive import DerivedColumn, made_from
from preplab.steps.table_actions import NeedTarget

LONG_TAIL = 1.0


def _skewed_target(data: Training) -> Iterator[Finding]:
    run, target = data.run, data.run.target(data.features.index)
    if target is None or run.roles.classes or target.name not in run.table.as_read.columns:
        return
    name, spread = str(target.name), spread_of(target)
    is_coded = any(coded == name for coded, _ in data.gap_codes)
    if spread.skew < LONG_TAIL or spread.distinct <= 20 or is_coded:
        return
    # Any other row that has no logarithm is named by `_lost_targets`.
    if (least := target.min()) < 0:
        return
    function, back = ("log", "exp") if least > 0 else ("log1p", "expm1")
    if abs(logged := spread_of(getattr(np, function)(target)).skew) > spread.skew / 2:
        return
    text = (
        f"The target {quote(name)} has a long tail, so a few rows rule the fit: its skew is "
        f"{spread.skew:.1f}, and its logarithm's is {logged:z.1f}."
    )
    if trials := data.trials:
        before = trials.typical_error()
        after = trials.typical_error(getattr(np, function), getattr(np, back))
        if not after <= before:
            return
        text += (
            f" With the fix, a quick linear model's average error goes from {number(before)} to "
            f"{number(after)}."
        )

    def edits(recipe: Recipe) -> Edits:
        formula = f"{function}({name_text(name)})"
        made = next((each.name for each in recipe.derive if each.formula == formula), None)
        taken = [*run.table.columns, *(each.name for each in recipe.derive)]
        new = made or unique_names([f"log_{name}"], taken)[0]
        answers = [name, *made_from([name], run.table.derivations)]
        return {
            ("derive",): [*recipe.derive, *([] if made else [{"name": new, "formula": formula}])],
            **{("columns", each, "role"): REMOVE for each in answers},
            ("target",): {"column": new, "task": "regression"},
        }

    text += f" Undo it on predictions with `np.{back}`."
    fix = "Predict its logarithm"
    yield Finding("Skewed target", "worth fixing", "data", text, fix, edits, False, columns=[name])


def _lost_targets(data: Training) -> Iterator[Finding]:
    """These rows are set aside before the split, so reading them tells nothing of the test rows."""
    run = data.run
    target = next((each for each in run.table.derivations if each.name == run.roles.target), None)
    if target is None or (removed := run.start.rows.removed.get(NeedTarget.reason)) is None:
        return
    lost = run.table.frame.loc[removed, list(target.reads)].dropna()
    if lost.empty:
        return
    example = join(f"{quote(name)} is {quote(_shown(cell))}" for name, cell in lost.iloc[0].items())
    text = (
        f"The target's formula, {quote(target.formula)}, gives no value in "
        f"{count(len(lost), 'row')}, such as row {lost.index[0] + 1}, where {example}. No model "
        "is trained or tested on such rows. Change the formula on the Derive page."
    )
    finding = Finding(
        "Rows lose their target", "serious", "derive", text, sure=False, columns=[target.name]
    )
    source = name_text(target.reads[0])
    if target.formula == f"log({source})" and (lost > -1).all(axis=None):
        column = DerivedColumn(name=target.name, formula=f"log1p({source})")
        finding = replace(
            finding,
            fix="Use log1p",
            edits=lambda recipe: {("derive",): with_column(recipe, column, target.name).derive},
        )
    yield finding


def _shown(cell: object) -> str:
    return number(cell) if isinstance(cell, float) else str(cell)


def _rare_class(data: Training) -> Iterator[Finding]:
    if not (name := data.run.roles.classes):
        return
    counts = level_counts(data.run.target(data.features.index))
    if len(rare := counts[counts < RARE_BELOW * data.rows / len(counts)]):
        label, rows = str(rare.index[-1]).removesuffix(".0"), int(rare.iloc[-1])
        others = count(len(rare) - 1, "other class is", "other classes are")
        more = f", and {others} rare too" if len(rare) > 1 else ""
        text = (
            f"{quote(name)} is {quote(label)} in only {count(rows, 'training row')} "
            f"({share_text(rows, data.rows)}){more}. A model can be accurate and never predict it. "
            'Judge by average precision and recall, and try `class_weight="balanced"`.'
        )
        yield Finding("Rare class", "minor", "evaluate", text, sure=False, columns=[name])


CHECKS = [_skewed_target, _lost_targets, _rare_class]
