"""A fault in a table, with its evidence and the edit that mends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from preplab.advice.trials import Effect
from preplab.recipe.schema import Edits, Recipe

Severity = Literal["serious", "worth fixing", "minor"]


@dataclass(frozen=True)
class Finding:
    """A `sure` fix is safe to make unasked. `mended` sees a fix made in a later step.

    `columns` are those that it concerns. If no recipe can mend it, it has no `fix`.
    """

    kind: str
    severity: Severity
    page: str
    text: str
    fix: str | None = None
    edits: Callable[[Recipe], Edits] = lambda _: {}
    sure: bool = True
    mended: Callable[[Recipe], bool] = lambda _: False
    columns: Sequence[str] = ()

    def showing(self, effect: Effect | None) -> Self:
        return replace(self, text=f"{self.text} {effect}") if effect else self

    def unless_it_harms(self, effect: Effect | None) -> list[Self]:
        """The finding with its fix's effect, if that could be tried."""
        return [] if effect and effect.harms else [self.showing(effect)]


def setting(names: list[str], key: str, value: object) -> Callable[[Recipe], Edits]:
    return lambda _: {("columns", name, key): value for name in names}
