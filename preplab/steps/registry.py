"""The steps in the order in which they run. Nothing else lists them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from preplab.runtime.settings import Settings, alternatives
from preplab.steps.base import Step
from preplab.steps.encode import Encode
from preplab.steps.impute import Impute
from preplab.steps.outliers import AnyDetector
from preplab.steps.pca import Pca
from preplab.steps.scale import Scale
from preplab.steps.select import Select


def _step(title: str, icon: str, **starter: Any) -> Any:
    """`icon` is a Material symbol, and `starter` what the step does when first turned on."""
    extra = {"icon": icon, "starter": starter}
    return Field(None, title=title, description="A step. It is off if left out.", examples=[extra])


class Steps(Settings):
    """Each name is a step's key in a recipe, and the name of its page and of its charts' module."""

    outliers: AnyDetector | None = _step("Outliers", "scatter_plot", method="isolation_forest")
    impute: Impute | None = _step(
        "Impute",
        "format_color_fill",
        numbers={"method": "median"},
        categories={"method": "most_frequent"},
    )
    encode: Encode | None = _step("Encode", "pin", default={"method": "one_hot"})
    select: Select | None = _step("Select", "filter_alt", variance={}, vif={})
    scale: Scale | None = _step("Scale", "straighten", default={"method": "standard"})
    pca: Pca | None = _step("PCA", "compress", variance=0.95)

    def step(self, name: str) -> Step | None:
        """The settings of a step whose name is not known in advance."""
        return getattr(self, STEPS[name].name)

    def active_steps(self) -> Iterator[tuple[str, Step]]:
        return ((name, step) for name in STEPS if (step := self.step(name)) is not None)


@dataclass(frozen=True)
class StepEntry:
    name: str
    kind: type[Step]
    title: str
    icon: str
    starter: dict[str, Any]


STEPS = {
    name: StepEntry(
        name, next(alternatives(field.annotation)), str(field.title), **(field.examples or [])[0]
    )
    for name, field in Steps.model_fields.items()
}


def entry_of(kind: type[Step]) -> StepEntry:
    return next(entry for entry in STEPS.values() if entry.kind is kind)
