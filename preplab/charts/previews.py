"""What a step that is off would do."""

from typing import Any

from preplab.engine.run import StepRun
from preplab.steps.base import Step


class Preview[Settings: Step](StepRun[Settings]):
    """A step in a copy of the recipe in which it is on."""

    @classmethod
    def of(cls, step: StepRun[Settings], settings: Any) -> Preview[Settings]:
        recipe = step.run.recipe.edit({(step.name,): settings})
        return cls(step.run.with_recipe(recipe), step.name)


def tense(step: StepRun, did: str, would: str) -> str:
    """The words for what a step has done, or for what its preview would do."""
    return would if isinstance(step, Preview) else did
