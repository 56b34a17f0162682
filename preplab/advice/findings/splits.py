"""A random split that makes a model look better than it will be."""

from collections.abc import Iterator
from functools import partial

from preplab.advice.findings.finding import Finding
from preplab.advice.flattery import Flattery, flatteries
from preplab.advice.training import Training
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import quote
from preplab.steps.split import RandomSplit


def flattering_split(data: Training) -> Iterator[Finding]:
    for found in flatteries(data):
        name = quote(found.column)
        held_out, cause = {
            "time": (f"the latest rows by {name}", "lets a model see the future"),
            "group": (f"unseen values of {name}", "puts each of them on both sides"),
        }[found.method]
        yield Finding(
            "A random split flatters",
            "serious",
            "data",
            f"A quick forest gets {found.metric} {found.at_random:.3f} on rows held out at random, "
            f"but {found.honest:.3f} on {held_out}. A random split {cause}.",
            f"Split by {found.method}",
            partial(_splitting, found, len(data.run.roles.features) > 1),
            # Choosing a target turns on the default split, so only another one is a choice.
            sure=data.run.recipe.split in (None, RandomSplit()),
            columns=[found.column],
        )


def _splitting(found: Flattery, has_other_features: bool, recipe: Recipe) -> Edits:
    share = (recipe.split or RandomSplit()).test_size
    edits: dict = {("split",): {"method": found.method, "column": found.column, "test_size": share}}
    if found.method == "group" and has_other_features and not recipe.column(found.column).role:
        edits["columns", found.column, "role"] = "keep"  # Nothing learned of it fits a new group.
    return edits


CHECKS = [flattering_split]
