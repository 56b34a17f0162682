"""Features that would flatter a model: they hold the answer, or name the row."""

from collections.abc import Iterator

from preplab.advice.findings.finding import Finding, setting
from preplab.advice.findings.giveaways import giveaways
from preplab.advice.training import Training
from preplab.reading.numbers import is_whole
from preplab.runtime.words import listing, quote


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
            setting(names, "role", "drop"),
            sure,
            columns=names,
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
            setting([name], "role", "keep"),
            columns=[name],
        )


CHECKS = [_leaks, _identifiers]
