"""Columns that add nothing, or whose shape would mislead a model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from preplab import fast
from preplab.advice.findings.finding import Finding, setting
from preplab.advice.training import Training
from preplab.fast.moments import is_constant
from preplab.portable.selecting import VIFSelector
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import listing, number
from preplab.steps.encode import is_prose
from preplab.steps.inputs import SQUARABLE


def _duplicate_columns(data: Training) -> Iterator[Finding]:
    firsts: dict[bytes, str] = {}
    copies = {}
    for name, column in data.sample.head(500).items():
        first = firsts.setdefault(pd.util.hash_pandas_object(column).to_numpy().tobytes(), name)
        if first != name and data.features[name].nunique() > 1:
            pair = (data.features[each].astype(object) for each in (name, first))
            if pd.Series.equals(*pair):
                copies[name] = first
    if copies:
        text = (
            f"{listing(copies)}: the same in every row as "
            f"{listing(dict.fromkeys(copies.values()))}."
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


def _hollow_columns(data: Training) -> Iterator[Finding]:
    shares = data.gaps / data.rows
    if hollow := list(shares.index[shares >= 0.95]):
        text = (
            f"{listing(hollow)}: at least "
            f"{np.floor(shares[hollow].min() * 100):.0f}% of the values are gaps."
        )
        yield Finding(
            "Nearly empty",
            "minor",
            "impute",
            text,
            "Leave out",
            setting(hollow, "role", "drop"),
            False,
            lambda recipe: bool(recipe.impute and (recipe.impute.max_gap_share or 1) < 0.95),
            columns=hollow,
        )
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
    coded = {
        name for name, *_ in data.gap_codes
    }  # Their tail is the code, which has its own finding.
    skews = {
        name: spread.skew
        for name, spread in data.numbers.items()
        if name not in coded
        and abs(spread.skew) > 3
        and spread.distinct > 20
        and spread.percentiles[25] < spread.percentiles[75]
    }
    if names := sorted(skews, key=lambda name: -abs(skews[name])):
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
        )


def _collinearity(data: Training) -> Iterator[Finding]:
    numbers = data.sample[list(data.numbers)[:500]]
    numbers = numbers.loc[:, numbers.abs().max().between(*SQUARABLE)]
    if not 2 <= numbers.shape[1] < len(numbers):
        return
    if dropped := fast.fit(VIFSelector(10), numbers.fillna(numbers.median())).dropped_:
        worst = max(dropped.values())
        text = (
            f"{listing(dropped)}: other columns predict {'it' if len(dropped) == 1 else 'these'} "
            f"({'exactly' if np.isinf(worst) else f'VIF up to {number(worst)}'}), which makes a "
            "regression's coefficients unstable."
        )
        has_gaps = bool(data.gaps.any())

        def edits(recipe: Recipe) -> Edits:
            fill = {("impute",): recipe.with_step("impute").impute} if has_gaps else {}
            return {**fill, ("select", "vif"): {}}

        yield Finding(
            "Collinear columns",
            "minor",
            "select",
            text,
            "Turn on VIF",
            edits,
            False,
            lambda recipe: bool((recipe.select and recipe.select.vif) or recipe.pca),
            columns=list(dropped),
        )


def _unused_text(data: Training) -> Iterator[Finding]:
    run, rows = data.run, data.sample.index[:500]
    names = [
        name
        for name in run.roles.kept
        if run.table.columns[name].type == "text"
        and not run.recipe.column(name).role
        and is_prose(run.table.frame[name].loc[rows])
    ]
    if names:
        yield Finding(
            "Unused text",
            "minor" if run.roles.features else "serious",
            "encode",
            f"{listing(names)}: free text, which is carried along but reaches no model.",
            "Use the text",
            setting(names, "role", "feature"),
            sure=not run.roles.features,
            columns=names,
        )


CHECKS = [_duplicate_columns, _hollow_columns, _skew, _collinearity, _unused_text]
