"""Gaps in disguise, and gaps that mean something."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from preplab.advice.findings.columns import HOLLOW
from preplab.advice.findings.finding import Finding
from preplab.advice.training import GapCode, Training
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import count, listing, number, quote
from preplab.steps.impute import Impute


def _gap_codes(data: Training) -> Iterator[Finding]:
    alike: dict[tuple[str, bool], dict[str, GapCode]] = defaultdict(dict)
    for name, code in data.gap_codes:
        alike[code.mark, code.sure][name] = code
    for (mark, sure), codes in alike.items():
        names, first = list(codes), next(iter(codes.values()))
        evidence = (
            f"{quote(names[0])} is {mark} in {count(first.rows, 'row')}, and all its other values "
            f"lie from {number(first.low)} to {number(first.high)}."
        )
        fix = f"Read {mark} as a gap"
        if others := names[1:]:
            evidence += f" It stands apart in {listing(others)} too."
            fix += f" in {count(len(names), 'column')}"
        text, edits = f"{evidence} That looks like a code for a gap.", _adding(names, mark)
        yield Finding(
            "Code for a gap", "worth fixing", "impute", text, fix, edits, sure, columns=names
        )


def _adding(names: list[str], mark: str) -> Callable[[Recipe], Edits]:
    return lambda recipe: {
        ("columns", name, "missing"): [*recipe.column(name).missing, mark] for name in names
    }


def _telling_gaps(data: Training) -> Iterator[Finding]:
    if names := [name for name in data.levels if 0.25 <= data.gaps[name] / data.rows < HOLLOW]:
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

        effect = None
        if trials := data.trials:
            columns = {name: trials.table[name] for name in names if name in trials.table}
            commonest = {n: cells.fillna(data.levels[n].index[0]) for n, cells in columns.items()}
            effect = trials.effect({}, {n: trials.as_levels(c) for n, c in commonest.items()})
        yield from Finding(
            "Gaps that mean something",
            "worth fixing",
            "impute",
            text,
            "Make gaps a level",
            edits,
            False,
            mended,
            columns=names,
        ).unless_it_harms(effect)


CHECKS = [_gap_codes, _telling_gaps]
