"""Columns that add nothing, or whose shape would mislead a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from preplab import fast
from preplab.advice.findings.finding import Finding, setting
from preplab.advice.findings.levels import coded_numbers
from preplab.advice.quick import codes_of
from preplab.advice.training import Training
from preplab.advice.trials import Effect, Trials
from preplab.fast.moments import is_constant
from preplab.portable.selecting import VIFSelector
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import listing, number
from preplab.steps.impute import Median
from preplab.steps.inputs import DIVISIBLE, SQUARABLE
from preplab.steps.scale import Power

FEWEST_ROWS_A_LEVEL = 10  # With fewer, two categories can match by chance.
HOLLOW = 0.95  # The share of gaps from which a column is nearly empty.


def _duplicate_columns(data: Training) -> Iterator[Finding]:
    labels = {
        name
        for name in [*data.levels, *coded_numbers(data)]
        if data.sample[name].nunique() <= len(data.sample) / FEWEST_ROWS_A_LEVEL
    }

    def values(column: pd.Series) -> np.ndarray:
        if column.name in labels:  # A code and its name say the same.
            return codes_of(column)
        return pd.util.hash_pandas_object(column, index=False).to_numpy()

    firsts: dict[bytes, str] = {}
    copies, head = {}, data.sample.head(500)
    for name in sorted(head, key=lambda name: name in labels and name in data.numbers):
        first = firsts.setdefault(values(head[name]).tobytes(), name)
        if first == name or data.features[name].nunique() < 2:
            continue
        if np.array_equal(values(data.features[name]), values(data.features[first])):
            copies[name] = first
    if copies:
        relabelled = ", whatever the levels are called" if labels & set(copies) else ""
        text = (
            f"{listing(copies)}: the same in every row as "
            f"{listing(dict.fromkeys(copies.values()))}{relabelled}."
        )
        yield Finding(
            "Duplicate columns",
            "worth fixing",
            "select",
            text,
            "Drop the copies",
            setting(list(copies), "role", "drop"),
            columns=list(copies),
        )


def _without(data: Training, names: list[str]) -> Effect | None:
    return data.trials.effect(dict.fromkeys(names)) if data.trials else None


def _hollow_columns(data: Training) -> Iterator[Finding]:
    shares = data.gaps / data.rows
    if hollow := list(shares.index[shares >= HOLLOW]):
        text = (
            f"{listing(hollow)}: at least "
            f"{np.floor(shares[hollow].min() * 100):.0f}% of the values are gaps."
        )
        yield from Finding(
            "Nearly empty",
            "minor",
            "impute",
            text,
            "Leave out",
            setting(hollow, "role", "drop"),
            False,
            lambda recipe: bool(recipe.impute and (recipe.impute.max_gap_share or 1) < HOLLOW),
            columns=hollow,
        ).unless_it_harms(_without(data, hollow))
    flat = [name for name in data.numbers if is_constant(data.features[name])]
    flat += [name for name, counts in data.levels.items() if len(counts) == 1]
    if flat := [name for name in flat if not data.gaps[name]]:
        text = f"{listing(flat)}: the same value in every training row, so nothing to learn from."
        yield Finding(
            "Constant",
            "minor",
            "select",
            text,
            "Leave out",
            setting(flat, "role", "drop"),
            True,
            lambda recipe: bool(recipe.select and recipe.select.variance),
            columns=flat,
        )


def _skew(data: Training) -> Iterator[Finding]:
    # Their tail is a code, which has its own finding.
    coded = {*(name for name, _ in data.gap_codes), *coded_numbers(data)}
    skews = {
        name: spread.skew
        for name, spread in data.numbers.items()
        if name not in coded
        and abs(spread.skew) > 3
        and spread.distinct > 20
        and DIVISIBLE[0] <= abs(spread.percentiles).max() <= DIVISIBLE[1]
        and spread.percentiles[25] < spread.percentiles[75]
    }
    names, effect = sorted(skews, key=lambda name: -abs(skews[name])), None
    if names and data.trials:
        names, effect = data.trials.harmless(names, partial(_powered, data, data.trials))
    if names:
        text = (
            f"{listing(names)}: a long tail, with skew up to "
            f"{abs(skews[names[0]]):.1f}. A few rows "
            "would rule a linear model or a distance."
        )

        def mended(recipe: Recipe) -> bool:
            methods = (
                {recipe.scale.method_for(name).method for name in names} if recipe.scale else {""}
            )
            return methods <= {"log", "power", "quantile"}

        edits = {("scale", "columns", name): {"method": "power"} for name in names}
        yield Finding(
            "Heavy skew",
            "minor",
            "scale",
            text,
            "Use the power transform",
            lambda _: edits,
            False,
            mended,
            columns=names,
        ).showing(effect)


def _powered(data: Training, trials: Trials, name: str) -> np.ndarray:
    column = trials.column(name)
    if column.nunique() < 3:
        return trials.as_measure(column.to_numpy())
    power = Power().estimator(data.input(data.features[[name]]))
    powered = power.fit_transform(column.fillna(column.median()).to_frame())
    return np.column_stack([powered, column.isna()])


def _collinearity(data: Training) -> Iterator[Finding]:
    numbers = data.sample[list(data.numbers)[:500]]
    numbers = numbers.loc[:, numbers.abs().max().between(*SQUARABLE)]
    numbers /= numbers.abs().max()  # Products of tiny variances would vanish.
    if not 2 <= numbers.shape[1] < len(numbers):
        return
    if dropped := fast.fit(VIFSelector(10), numbers.fillna(numbers.median())).dropped_:
        worst = max(dropped.values())
        text = (
            f"{listing(dropped)}: other columns predict {'it' if len(dropped) == 1 else 'these'} "
            f"({'exactly' if np.isinf(worst) else f'VIF up to {number(worst)}'}), which makes a "
            "regression's coefficients unstable."
        )

        def edits(recipe: Recipe) -> Edits:
            # VIF needs complete rows, and a later fix can make gaps where there are none now.
            fill = recipe.with_step("impute").impute
            if fill and fill.numbers.method == "none":
                fill = fill.model_copy(update={"numbers": Median()})
            return {("impute",): fill, ("select", "vif"): {}}

        yield from Finding(
            "Collinear columns",
            "minor",
            "select",
            text,
            "Turn on VIF",
            edits,
            False,
            lambda recipe: bool((recipe.select and recipe.select.vif) or recipe.pca),
            columns=list(dropped),
        ).unless_it_harms(_without(data, list(dropped)))


CHECKS = [_duplicate_columns, _hollow_columns, _skew, _collinearity]
