"""Faults in a table, each with its evidence and the edit that mends it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from preplab.advice.leaks import giveaways
from preplab.advice.training import Training
from preplab.engine import fast
from preplab.engine.rows import duplicate_rows
from preplab.engine.run import Run
from preplab.portable.selecting import VIFSelector, is_constant
from preplab.reading.columns import ID_NAME
from preplab.reading.numbers import is_whole
from preplab.recipe.schema import STARTERS, Edits, Recipe
from preplab.runtime.progress import report
from preplab.runtime.words import count, listing, number, quote
from preplab.steps.encode import level_counts
from preplab.steps.impute import Impute

CODE_NAME = re.compile(r"(?i)(?:code|type|class|category|zone|region|zip|group|status|kind)s?$")
Severity = Literal["serious", "worth fixing", "minor"]


@dataclass(frozen=True)
class Finding:
    """A `sure` fix is safe to make unasked. `mended` sees a fix made in a later step."""

    kind: str
    severity: Severity
    page: str
    text: str
    fix: str
    edits: Callable[[Recipe], Edits]
    sure: bool = True
    mended: Callable[[Recipe], bool] = lambda _: False


def _setting(names: list[str], key: str, value: object) -> Callable[[Recipe], Edits]:
    return lambda _: {("columns", name, key): value for name in names}


def _leaks(data: Training) -> Iterator[Finding]:
    found = giveaways(data.run, data.sample)
    # Many such columns mean an easy target, as with yearly figures, more likely than a leak.
    groups = [[name] for name in found] if len(found) <= 2 else [list(found)]
    for names in groups:
        each = "alone predicts" if len(names) == 1 else "each predict"
        text = (
            f"{listing(names)} {each} the target almost perfectly ({found[names[0]]}). If that is "
            "known only after the outcome, a model will score well and then fail in use."
        )
        sure = len(found) <= 2 and len(found) < len(data.run.roles.features)
        yield Finding(
            "Gives the target away",
            "serious",
            "data",
            text,
            "Leave out",
            _setting(names, "role", "drop"),
            sure,
        )


def _identifiers(data: Training) -> Iterator[Finding]:
    unique = [
        name for name, counts in data.levels.items() if len(counts) >= 0.9 * counts.sum() >= 18
    ]
    for name, spread in data.numbers.items():
        dense = spread.percentiles[-1] - spread.percentiles[0] < len(data.run.table.frame) * 1.1
        named = data.run.table.columns[name].identifier
        if (
            spread.distinct >= 0.98 * data.rows >= 20
            and (dense or named)
            and is_whole(data.features[name])
        ):
            unique.append(name)
    for name in unique:
        text = (
            f"{quote(name)} differs in nearly every row, like an identifier. A "
            "model can only memorise it."
        )
        yield Finding(
            "Identifier as a feature",
            "serious",
            "data",
            text,
            "Only carry it along",
            _setting([name], "role", "keep"),
        )


def _gap_codes(data: Training) -> Iterator[Finding]:
    for name, code in data.gap_codes:
        text = (
            f"{quote(name)} is {code.mark} in {count(code.rows, 'row')}, and all its other values "
            f"lie from {number(code.low)} to {number(code.high)}. That looks like a code for a gap."
        )
        fix, edits = f"Read {code.mark} as a gap", _adding(name, code.mark)
        yield Finding("Code for a gap", "worth fixing", "impute", text, fix, edits, code.sure)


def _adding(name: str, mark: str) -> Callable[[Recipe], Edits]:
    path = ("columns", name, "missing")
    return lambda recipe: {path: [*(recipe.at(path) or []), mark]}


def _coded_categories(data: Training) -> Iterator[Finding]:
    for name, spread in data.numbers.items():
        named = CODE_NAME.search(name) or ID_NAME.search(name)
        if named and 2 < spread.distinct <= data.rows / 5 and is_whole(data.features[name]):
            text = (
                f"{quote(name)} is named like a code and has only "
                f"{spread.distinct:,} whole values. "
                "As a number, it would tell a model that one code is twice another."
            )
            stated = data.run.recipe.at(("columns", name, "type")) is not None
            yield Finding(
                "Numbers that are categories",
                "worth fixing",
                "encode",
                text,
                "Make it a category",
                _setting([name], "type", "category"),
                not stated,
            )


def _spelled_alike(level: str) -> str:
    text = unicodedata.normalize("NFKC", level).casefold().rstrip(".")
    return re.sub(r"(?<=[^\W\d])[\s_-]+(?=[^\W\d])", "", text)


def _spellings(data: Training) -> Iterator[Finding]:
    levels, target = dict(data.levels), data.run.target(data.features.index)
    if target is not None and target.dtype != "float64":
        levels[str(target.name)] = level_counts(target)
    for name, counts in levels.items():
        groups = defaultdict(list)
        for level in counts.index[:10_000]:
            groups[_spelled_alike(level)].append(level)
        if twins := [group for group in groups.values() if len(group) > 1]:
            merge = {level: group[0] for group in twins for level in group[1:]}
            more = f", and {count(len(twins) - 1, 'more such level')}" if len(twins) > 1 else ""
            text = f"{quote(name)} has {listing(twins[0])}{more}, which would count as different."
            yield Finding(
                "One level, several spellings",
                "worth fixing",
                "encode",
                text,
                "Merge them",
                _merging(name, merge),
            )


def _merging(name: str, merge: dict[str, str]) -> Callable[[Recipe], Edits]:
    def edits(recipe: Recipe) -> Edits:
        earlier = recipe.at(("columns", name, "merge")) or {}
        return {
            ("columns", name, "merge"): {k: merge.get(v, v) for k, v in earlier.items()} | merge
        }

    return edits


def _duplicate_rows(data: Training) -> Iterator[Finding]:
    rows = len(duplicate_rows(fast.take_rows(data.run.table.frame, data.features.index)))
    if rows:
        # Among a few coarse columns, equal rows are honest coincidences.
        sizes = [*(s.distinct for s in data.numbers.values()), *map(len, data.levels.values())]
        sure = max(sizes, default=0) > (data.rows - rows) / 2
        text = (
            f"{count(rows, 'training row')} "
            f"{'repeats' if rows == 1 else 'repeat'} an earlier one exactly. "
            "Copies on both sides of the split make a model look better than it is."
        )
        yield Finding(
            "Duplicate rows",
            "worth fixing" if sure else "minor",
            "data",
            text,
            "Drop them",
            lambda _: {("drop_duplicates",): True},
            sure,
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
            _setting(hollow, "role", "drop"),
            False,
            lambda recipe: (recipe.at(("impute", "max_gap_share")) or 1) < 0.95,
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
            _setting(flat, "role", "drop"),
            True,
            lambda recipe: bool(recipe.at(("select", "variance"))),
        )


def _telling_gaps(data: Training) -> Iterator[Finding]:
    if names := [name for name in data.levels if 0.25 <= data.gaps[name] / data.rows < 1]:
        text = (
            f"{listing(names)}: gaps in over a quarter of the rows, which often means that there "
            "is no such thing. The commonest level would make one up."
        )

        def edits(recipe: Recipe) -> Edits:
            fill: dict = {} if recipe.impute else {("impute",): STARTERS["impute"]}
            return fill | {("impute", "columns", name): {"method": "own_level"} for name in names}

        def mended(recipe: Recipe) -> bool:
            step = recipe.impute or Impute()
            return all(
                step.method_for(n, "category").method in ("own_level", "constant") for n in names
            )

        yield Finding(
            "Gaps that mean something",
            "worth fixing",
            "impute",
            text,
            "Make gaps a level",
            edits,
            False,
            mended,
        )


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
            _setting(list(copies), "role", "drop"),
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
        )


def _collinearity(data: Training) -> Iterator[Finding]:
    numbers = data.sample[list(data.numbers)[:500]].dropna(axis=1, how="all")
    if not 2 <= numbers.shape[1] < len(numbers):
        return
    if dropped := VIFSelector(10).fit(numbers.fillna(numbers.median())).dropped_:
        worst = max(dropped.values())
        text = (
            f"{listing(dropped)}: other columns predict {'it' if len(dropped) == 1 else 'these'} "
            f"({'exactly' if np.isinf(worst) else f'VIF up to {number(worst)}'}), which makes a "
            "regression's coefficients unstable."
        )
        has_gaps = bool(data.gaps.any())

        def edits(recipe: Recipe) -> Edits:
            fill = {("impute",): STARTERS["impute"]} if has_gaps and not recipe.impute else {}
            return {**fill, ("select", "vif"): {}}

        yield Finding(
            "Collinear columns",
            "minor",
            "select",
            text,
            "Turn on VIF",
            edits,
            False,
            lambda recipe: bool(recipe.at(("select", "vif")) or recipe.pca),
        )


CHECKS = [
    *(_leaks, _identifiers, _gap_codes, _spellings, _duplicate_rows, _coded_categories),
    *(_telling_gaps, _duplicate_columns, _hollow_columns, _skew, _collinearity),
]


def findings(run: Run) -> list[Finding]:
    """What the recipe has not mended yet, the most serious first."""

    def check() -> list[Finding]:
        data = Training(run)
        found: list[Finding] = []
        for place, each in enumerate(CHECKS):
            report("Checking the table", place / len(CHECKS))
            found += each(data)
        return sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))

    return [
        found for found in run.remember("data", "findings", check) if not found.mended(run.recipe)
    ]
