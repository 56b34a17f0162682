"""What every step and method is made of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

from preplab.reading.options import ColumnType
from preplab.runtime.settings import Settings
from preplab.runtime.words import count
from preplab.steps.inputs import StepInput
from preplab.steps.operations import Operation
from preplab.steps.routes import Route
from preplab.steps.row_actions import RowAction

Action = RowAction | Operation
Path = tuple[str, ...]


@dataclass(frozen=True)
class Mention:
    """A column's name in some settings. It may be one that an earlier step has `made`."""

    path: Path
    column: str
    types: tuple[ColumnType, ...] = get_args(ColumnType)
    made: bool = False


class Step(Settings):
    """A step's settings, which say what it does.

    `purpose` says why a table may need the step, and `changes` what to chart to see its effect.
    `only_for` has the settings that matter to one type of column alone.
    """

    purpose: ClassVar[str]
    changes: ClassVar[Literal["values", "gaps", "columns", "variance"]] = "values"
    only_for: ClassVar[Mapping[str, ColumnType]] = {}

    def actions(self) -> Sequence[Action]:
        raise NotImplementedError

    def describe(self) -> str:
        """A few words for the sidebar. They hold none of the user's text."""
        raise NotImplementedError

    def mentions(self) -> Iterator[Mention]:
        """The columns that these settings name, with paths from the step down."""
        return iter(())

    def groundwork(self, data: StepInput) -> tuple[str, Callable[[], object]] | None:
        """Slow work that outlasts a change of some settings, and its key."""
        return None


class Method(Settings):
    """One way to do a step. Its docstring is its help: when to use it.

    Subclassing a family, such as `Scaler`, is all that it takes to offer a new one.
    """

    method: str
    title: ClassVar[str]
    formula: ClassVar[str] = ""
    comment: ClassVar[str] = ""  # For the script, where the code does not speak for itself.

    def estimator(self, data: StepInput) -> Any:
        """An unfitted estimator for the columns in `data`, or None to leave them as they are."""
        raise NotImplementedError

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        """The columns in `data`, with their estimator. `pick` finds them again at a refit."""
        if data.table.columns.empty or (estimator := self.estimator(data)) is None:
            return []
        return [Route(estimator, list(data.table), self.method, pick, self.comment)]


def describe_methods(defaults: Iterable[Method], overrides: Mapping[str, Method]) -> str:
    titles = dict.fromkeys(method.title.lower() for method in defaults if method.method != "none")
    return ", ".join([*titles, *([count(len(overrides), "override")] if overrides else [])])


def grouped[AnyMethod: Method](
    methods: Mapping[str, AnyMethod],
) -> list[tuple[AnyMethod, list[str]]]:
    """Gather the columns that have the same settings."""
    groups = defaultdict(list)
    for name, method in methods.items():
        groups[repr(method)].append(name)
    return [(methods[names[0]], names) for names in groups.values()]
