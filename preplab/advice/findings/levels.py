"""Categories that were read as numbers, and levels with several spellings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator

from preplab.advice.findings.finding import Finding, setting
from preplab.advice.training import Training
from preplab.fast.levels import level_counts
from preplab.reading.numbers import is_whole
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import count, listing, quote

CODE_NAME = re.compile(
    r"(?i)(?:code|type|class|category|zone|region|zip|group|status|kind)s?$"
    r"|(?:^|[\W_])(?:id|key)$|(?-i:[a-z](?:Id|ID|Key))$"
)


def _coded_categories(data: Training) -> Iterator[Finding]:
    for name, spread in data.numbers.items():
        named = CODE_NAME.search(name)
        if named and 2 < spread.distinct <= data.rows / 5 and is_whole(data.features[name]):
            text = (
                f"{quote(name)} is named like a code and has only "
                f"{spread.distinct:,} whole values. "
                "As a number, it would tell a model that one code is twice another."
            )
            stated = data.run.recipe.column(name).type is not None
            yield Finding(
                "Numbers that are categories",
                "worth fixing",
                "encode",
                text,
                "Make it a category",
                setting([name], "type", "category"),
                not stated,
                columns=[name],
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
