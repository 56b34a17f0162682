"""A complete, cautious recipe for a table, with a reason for each choice."""

from dataclasses import dataclass
from typing import Any

from preplab.advice.findings import findings
from preplab.advice.training import Training
from preplab.engine.run import Run
from preplab.recipe.schema import Recipe
from preplab.runtime.words import count, listing

MOST_DUMMIES = 500


@dataclass(frozen=True)
class Suggestion:
    recipe: Recipe
    reasons: list[str]


def suggest_recipe(run: Run) -> Suggestion:
    """Keeps the user's reading options, types, roles, target and split, and replaces the steps."""
    recipe, reasons = run.recipe.without_steps(), []
    if target := run.roles.target:
        recipe = recipe.edit({("target", "task"): run.roles.task})
        if not recipe.split:
            recipe = recipe.edit({("split",): {"method": "random"}})
            reasons.append(
                "Hold out 20% of the rows, so that a model can be tested on unseen ones."
            )
        if run.table.columns[target].type == "category":
            recipe = recipe.edit({("target", "encode"): True})
            reasons.append("Write the target's classes as 0, 1, 2, …, which every model accepts.")
    for finding in findings(run.with_recipe(recipe)):
        if finding.sure:
            recipe = recipe.edit(finding.edits(recipe))
        if finding.sure or finding.severity == "serious":
            reasons.append(
                f"{finding.fix if finding.sure else 'Left for you to judge'}: {finding.text}"
            )
    data = Training(run.with_recipe(recipe))
    reasons.append(
        "Keep all rows: unusual ones are often real, and nothing says that these are not."
    )
    steps = {
        "impute": _impute(data, reasons),
        "encode": _encode(data, reasons),
        "select": {"variance": {}},
        "scale": {"default": {"method": "standard"}},
    }
    reasons += [
        "Drop only constant columns, since others may each carry something.",
        "Standardise the measures, so that no column rules by its units.",
        "No PCA: it costs the columns their meaning, and nothing says that it would help.",
    ]
    recipe = recipe.edit({(name,): settings for name, settings in steps.items()})
    run.with_recipe(recipe).stage()  # A suggestion that cannot run is refused here, with the cause.
    return Suggestion(recipe, reasons)


def _impute(data: Training, reasons: list[str]) -> dict[str, Any]:
    holed = {kind: [n for n in data.named(kind) if data.gaps[n]] for kind in ("number", "category")}
    if holed["number"]:
        reasons.append(
            f"Fill the gaps in {listing(holed['number'], 3)} with the median, which extreme values "
            "do not move, and add indicators, since a gap can itself be telling."
        )
    if holed["category"]:
        reasons.append(f"Make gaps a level of their own in {listing(holed['category'], 3)}.")
    if not any(holed.values()):
        reasons.append("Fill with the median or commonest level, in case new rows have gaps.")
    return {
        "numbers": {"method": "median"},
        "categories": {"method": "own_level" if holed["category"] else "most_frequent"},
        "indicators": bool(holed["number"]),
    }


def _encode(data: Training, reasons: list[str]) -> dict[str, Any]:
    sizes = {name: len(counts) for name, counts in data.levels.items()}
    most = next(
        (n for n in (50, 15, 5) if sum(s for s in sizes.values() if s < n) <= MOST_DUMMIES), 3
    )
    many = [name for name, size in sizes.items() if size >= most]
    given = data.run.given(data.features)
    method = (
        "target"
        if given.task and given.classes != 1 and given.classes <= 10 and data.rows >= 50
        else "frequency"
    )
    if few := [name for name in sizes if name not in many]:
        reasons.append(
            f"One-hot encode {count(len(few), 'category', 'categories')}: it assumes no order."
        )
    if many:
        reasons.append(
            f"Use {method} encoding for {listing(many, 3)}: too many levels for one-hot."
        )
    if dates := data.named("date"):
        reasons.append(f"Turn {listing(dates, 3)} into year, month, day and weekday.")
    return {"default": {"method": "one_hot"}, "columns": {n: {"method": method} for n in many}}
