"""A complete, cautious recipe for a table, with a reason for each choice."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from preplab.advice.findings import findings
from preplab.advice.findings.orders import long_ranking
from preplab.advice.findings.splits import flattering_split
from preplab.advice.training import SAMPLE, Training
from preplab.engine.readiness import obstacles
from preplab.engine.run import Run
from preplab.export.outputs import describe_outputs
from preplab.portable.sampling import sample_rows
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.levels import level_counts
from preplab.runtime.words import count, join, listing
from preplab.steps.base import Method, Path
from preplab.steps.registry import STEPS
from preplab.steps.text_encoders import lists_several

FEWEST_TWINS = 4  # Fewer do not repay a filter in the script.
SAME = 0.999999  # The correlation of twins, less rounding.


@dataclass(frozen=True)
class Suggestion:
    recipe: Recipe
    reasons: list[str]


@dataclass(frozen=True)
class Advice:
    """One step's settings, or None for off. It `is_needed` if models may depend on it."""

    settings: dict[str, Any] | None
    reasons: list[str]
    is_needed: bool = False


def suggest_recipe(run: Run) -> Suggestion:
    """Keeps whatever the user has chosen, unless it cannot run, and adds what is missing."""
    recipe, reasons = run.recipe, []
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
    run = _with_honest_split(run.with_recipe(recipe), reasons)
    run = run.with_recipe(_with_safe_fixes(run, reasons))
    data = Training(run)
    for name in STEPS:
        advice = ADVICE[name](data.under(run)) if name in ADVICE else Advice(None, [])
        run = _with_step(run, name, advice, reasons)
    if left := obstacles(run.stage().output):
        reasons.append(f"With your own settings, most models will refuse the data: {left[0]}.")
    return Suggestion(run.recipe, reasons)


def _with_honest_split(run: Run, reasons: list[str]) -> Run:
    """It comes first, so that all else is judged on the rows that will train."""
    finding = next(flattering_split(Training(run)), None)
    if not (finding and finding.sure):
        return run
    reasons.append(f"{finding.fix}. {finding.text}")
    return run.with_recipe(run.recipe.edit(finding.edits(run.recipe)))


def _with_safe_fixes(run: Run, reasons: list[str]) -> Recipe:
    recipe = run.recipe
    for finding in findings(run):
        edits = finding.edits(recipe)
        overrules = any(isinstance(run.recipe.at(path), str) for path in edits)
        if finding.sure and not overrules:
            recipe = recipe.edit(edits)
            reasons.append(f"{finding.fix}. {finding.text}")
        elif finding.sure or finding.severity == "serious":
            left = "Left as you set it" if overrules else "Left for you to judge"
            reasons.append(f"{left}: {finding.text}")
        elif not finding.fix:
            reasons.append(f"For your model: {finding.text}")
    return recipe


def _with_step(run: Run, name: str, advice: Advice, reasons: list[str]) -> Run:
    """A suggestion that cannot run either is refused here, with the cause."""
    own, title = run.recipe.step(name), STEPS[name].title
    if own is not None:
        recipe, filled = _completed(run.recipe, name, advice)
        try:
            run.with_recipe(recipe).stage(name)
        except PrepError as error:
            reasons.append(f"Replaced your {title} settings, which cannot run. {error}")
        else:
            added = f", but replaced {join(filled)}" if filled else ""
            reasons.append(f"Kept your {title} settings{added}.")
            return run.with_recipe(recipe)
    reasons += advice.reasons
    run = run.with_recipe(run.recipe.edit({(name,): advice.settings}))
    run.stage(name)
    return run


def _completed(recipe: Recipe, name: str, advice: Advice) -> tuple[Recipe, list[str]]:
    """The advice's methods, where a step that is on leaves whole kinds of column as they are."""
    own, advised = recipe.step(name), recipe.edit({(name,): advice.settings}).step(name)
    edits: dict[Path, Any] = {}
    changes = []
    if own is None or advised is None or not (advice.is_needed or getattr(own, "columns", None)):
        return recipe, []
    for key, mine in own:
        theirs = getattr(advised, key)
        if isinstance(mine, Method) and mine.method == "none" and theirs.method != "none":
            edits[name, key] = theirs
            changes.append(f"“{mine.title}” with “{theirs.title}”")
            if key == "default":  # With the exceptions that the advice makes to it.
                edits[name, "columns"] = dict(advised)["columns"] | dict(own)["columns"]
    return recipe.edit(edits), list(dict.fromkeys(changes))


def ready_for_a_model(run: Run) -> Run:
    """The run with only those suggested steps without which a model would refuse its data."""
    if not describe_outputs(run).obstacles:
        return run
    data = Training(run)
    for name in ("impute", "encode"):
        run = _with_step(run, name, ADVICE[name](data), [])
    return run


def _impute(data: Training) -> Advice:
    reasons = []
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
    settings = {
        "numbers": {"method": "median"},
        "categories": {"method": "own_level" if holed["category"] else "most_frequent"},
        "indicators": bool(holed["number"]),
        "indicators_for": "numbers",
    }
    return Advice(settings, reasons, is_needed=True)


def _encode(data: Training) -> Advice:
    reasons = []
    texts = {name: level_counts(data.sample[name].dropna()) for name in data.named("text")}
    multi = [name for name, rows in (data.levels | texts).items() if lists_several(rows)]
    ranked = [name for name in long_ranking(data).orders if name not in multi]
    sizes = {name: len(rows) for name, rows in data.levels.items() if name not in multi + ranked}
    many = [name for name, size in sizes.items() if size >= data.many_levels]
    inputs = data.run.input(data.run.start)
    method = (
        "target"
        if inputs.task and inputs.classes != 1 and inputs.classes <= 10 and data.rows >= 50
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
    if ranked:
        reasons.append(f"Encode {listing(ranked, 3)} as ranks: the many levels have an order.")
    if multi:
        reasons.append(f"Give each choice in {listing(multi, 3)} a dummy: a cell lists several.")
    if prose := [name for name in texts if name not in multi]:
        reasons.append(f"Turn the text in {listing(prose, 3)} into a few numbers, by TF-IDF.")
    if dates := data.named("date"):
        reasons.append(f"Turn {listing(dates, 3)} into year, month, day and weekday.")
    methods = dict.fromkeys(many, method) | dict.fromkeys(ranked, "ordinal")
    methods |= dict.fromkeys(multi, "multi")
    columns = {name: {"method": each} for name, each in methods.items()}
    return Advice({"default": {"method": "one_hot"}, "columns": columns}, reasons, is_needed=True)


def _select(data: Training) -> Advice:
    table = data.run.before("select").features
    if (twins := _count_twins(table, data.run.recipe.seed)) < FEWEST_TWINS or obstacles(table):
        reason = "Drop only constant columns, since others may each carry something."
        return Advice({"variance": {}}, [reason])
    reason = (
        f"Drop constant columns, and those that only repeat another: {twins:,} are exact twins."
    )
    return Advice({"variance": {}, "correlation": {"threshold": SAME}}, [reason])


def _count_twins(table: pd.DataFrame, seed: int) -> int:
    """Dummies and indicators that are equal in every row."""
    flags = table.select_dtypes("uint8")
    alike = defaultdict(list)
    for name, column in sample_rows(flags, SAMPLE, seed).items():
        alike[column.to_numpy().tobytes()].append(name)
    suspects = [flags[name] for names in alike.values() if len(names) > 1 for name in names]
    varied = [hash(column.to_numpy().tobytes()) for column in suspects if column.std() > 0]
    return len(varied) - len(set(varied))


def _always(settings: dict[str, Any] | None, reason: str) -> Callable[[Training], Advice]:
    return lambda _: Advice(settings, [reason])


ADVICE = {
    "outliers": _always(
        None, "Keep all rows: unusual ones are often real, and nothing says that these are not."
    ),
    "impute": _impute,
    "encode": _encode,
    "select": _select,
    "scale": _always(
        {"default": {"method": "standard"}},
        "Standardise the number columns, so that none rules by its units.",
    ),
    "pca": _always(
        None, "No PCA: it costs the columns their meaning, and nothing says that it would help."
    ),
}
