"""Gaps in disguise, and gaps that mean something."""

from collections.abc import Callable, Iterator

from preplab.advice.findings.finding import Finding
from preplab.advice.training import Training
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import count, listing, number, quote
from preplab.steps.impute import Impute


def _gap_codes(data: Training) -> Iterator[Finding]:
    for name, code in data.gap_codes:
        text = (
            f"{quote(name)} is {code.mark} in {count(code.rows, 'row')}, and all its other values "
            f"lie from {number(code.low)} to {number(code.high)}. That looks like a code for a gap."
        )
        fix, edits = f"Read {code.mark} as a gap", _adding(name, code.mark)
        yield Finding(
            "Code for a gap", "worth fixing", "impute", text, fix, edits, code.sure, columns=[name]
        )


def _adding(name: str, mark: str) -> Callable[[Recipe], Edits]:
    return lambda recipe: {("columns", name, "missing"): [*recipe.column(name).missing, mark]}


def _telling_gaps(data: Training) -> Iterator[Finding]:
    if names := [name for name in data.levels if 0.25 <= data.gaps[name] / data.rows < 1]:
        text = (
            f"{listing(names)}: gaps in over a quarter of the rows, which often means that there "
            "is no such thing. The commonest level would make one up."
        )

        def edits(recipe: Recipe) -> Edits:
            fill: dict = {("impute",): recipe.with_step("impute").impute}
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
            columns=names,
        )


CHECKS = [_gap_codes, _telling_gaps]
