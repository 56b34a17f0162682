"""Features that would flatter a model: they hold the answer, or name the row."""

from collections.abc import Iterator

from preplab.advice.findings.finding import Finding, setting
from preplab.advice.training import Training
from preplab.runtime.words import listing, quote


def _leaks(data: Training) -> Iterator[Finding]:
    found = data.giveaways
    groups = [[name] for name in found] if len(found) <= 2 else [list(found)]
    for names in groups:
        each = "alone predicts" if len(names) == 1 else "each predict"
        text = (
            f"{listing(names)} {each} the target almost perfectly ({found[names[0]]}). If that is "
            "known only after the outcome, a model will score well and then fail in use."
        )
        yield Finding(
            "Gives the target away",
            "serious",
            "data",
            text,
            "Leave out",
            setting(names, "role", "drop"),
            bool(data.leaks),
            columns=names,
        )


def _identifiers(data: Training) -> Iterator[Finding]:
    for name in data.identifiers:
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
