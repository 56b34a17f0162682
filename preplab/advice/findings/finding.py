"""A fault in a table, with its evidence and the edit that mends it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from preplab.recipe.schema import Edits, Recipe

Severity = Literal["serious", "worth fixing", "minor"]


@dataclass(frozen=True)
class Finding:
    """A `sure` fix is safe to make unasked. `mended` sees a fix made in a later step.

    `columns` are those that it concerns.
    """

    kind: str
    severity: Severity
    page: str
    text: str
    fix: str
    edits: Callable[[Recipe], Edits]
    sure: bool = True
    mended: Callable[[Recipe], bool] = lambda _: False
    columns: Sequence[str] = ()


def setting(names: list[str], key: str, value: object) -> Callable[[Recipe], Edits]:
    return lambda _: {("columns", name, key): value for name in names}
