"""Categories that were read as numbers, and levels with several spellings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from preplab.advice.findings.finding import Finding, setting
from preplab.advice.names import CODE_NAME, SERIAL_NAME, TIME_NAME
from preplab.advice.training import Training
from preplab.reading.numbers import is_whole
from preplab.recipe.matching import mentions
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.levels import level_counts
from preplab.runtime.words import count, listing, quote
from preplab.stats.profile import Spread
from preplab.steps.split import TimeSplit

FEWEST_SERIALS, MOST_TRIED = 20, 12


def coded_numbers(data: Training) -> list[str]:
    """Whole numbers that repeat, under the name of a code or of a serial number."""
    split = data.run.recipe.split
    time = split.column if isinstance(split, TimeSplit) else None
    return [
        name
        for name, spread in data.numbers.items()
        if (
            (CODE_NAME.search(name) and 2 < spread.distinct <= data.rows / 5)
            or (SERIAL_NAME.search(name) and not TIME_NAME.search(name) and _are_serials(spread))
        )
        and name != time
        and is_whole(data.features[name])
    ]


def _are_serials(spread: Spread) -> bool:
    """Counts crowd near 0, and serial numbers do not."""
    repeats = FEWEST_SERIALS < spread.distinct <= 0.8 * spread.count
    return repeats and spread.percentiles[0] >= 0 and spread.percentiles[50] >= FEWEST_SERIALS


def _coded_categories(data: Training) -> Iterator[Finding]:
    for place, name in enumerate(coded_numbers(data)):
        text = (
            f"{quote(name)} is named like a code and has only "
            f"{data.numbers[name].distinct:,} whole values. "
            "As a number, it would tell a model that one code is twice another."
        )
        finding = Finding(
            "Numbers that are categories",
            "worth fixing",
            "encode",
            text,
            "Make it a category",
            partial(_as_category, name),
            data.run.recipe.column(name).type is None,
            columns=[name],
        )
        if not (trials := data.trials):
            yield finding
        elif place >= MOST_TRIED:
            return  # Their turn comes as the others are mended.
        elif not (effect := trials.effect({name: trials.as_levels(trials.column(name))})).harms:
            yield finding.showing(effect)
        elif len(data.run.roles.features) > 1:
            # Either its levels are only noise, or it is an amount after all.
            aside = replace(
                finding, fix="Only carry it along", edits=setting([name], "role", "keep")
            )
            yield from aside.unless_it_harms(trials.effect({name: None}))


def _as_category(name: str, recipe: Recipe) -> Edits:
    """A step's method for it as a number would stop that step."""
    own = [each.path for each in mentions(recipe) if each.column == name and name in each.path]
    return {**dict.fromkeys(own, REMOVE), ("columns", name, "type"): "category"}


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
                columns=[name],
            )


def _merging(name: str, merge: dict[str, str]) -> Callable[[Recipe], Edits]:
    def edits(recipe: Recipe) -> Edits:
        earlier = recipe.column(name).merge
        return {
            ("columns", name, "merge"): {k: merge.get(v, v) for k, v in earlier.items()} | merge
        }

    return edits


CHECKS = [_spellings, _coded_categories]
