"""What every step and method is made of."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector

from preplab.portable.routing import OtherColumns, on, on_with_unique_names
from preplab.reading.options import ColumnType
from preplab.runtime import limits
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings
from preplab.runtime.words import count, join, quote, size

Task = Literal["classification", "regression"]
MOST_OUTPUT_COLUMNS = 20_000


@dataclass(frozen=True)
class StepInput:
    """What a step may know: the training rows as they reach it, and the recipe's shared choices."""

    table: pd.DataFrame
    types: Mapping[str, ColumnType]
    seed: int
    task: Task | None = None
    classes: int = 0
    sparse: dict[str, float] | None = None  # Shares of gaps from before rows with gaps went.

    def sources(self, kind: ColumnType) -> list[str]:
        """The file's features of one type, even those dropped here: a refit may keep them."""
        return [name for name, found in self.types.items() if found == kind]

    def of_dtype(self, dtype: str) -> list[str]:
        return list(self.table.head(0).select_dtypes(dtype))

    def only(self, names: Iterable[str]) -> Self:
        return replace(self, table=self.table[[name for name in names if name in self.table]])

    def with_outputs(self, names: Sequence[str]) -> list[str]:
        """These columns, and the dummies, date parts or splines that they have become."""
        stems = tuple(f"{name}_" for name in names if name not in self.table)
        made = [name for name in self.table if name.startswith(stems) and name not in self.types]
        return list(dict.fromkeys([*names, *made]))

    def need_target(self, what: str) -> Task:
        if self.task is None:
            raise PrepError(f"{what} needs a target. Choose one on the Data page.")
        return self.task

    def need_room(self, widths: Mapping[str, int], itemsize: int, remedy: str) -> None:
        """Refuse an output that is too large, naming the column that is most to blame."""
        total = sum(widths.values())
        needed = len(self.table) * total * itemsize
        if needed > limits.memory_budget() or total > MOST_OUTPUT_COLUMNS:
            widest = max(widths, key=widths.__getitem__)
            raise PrepError(
                f"The result would have {count(total, 'column')} and take {size(needed)}, and "
                f"{quote(widest)} alone gives {widths[widest]:,}. The limits are "
                f"{MOST_OUTPUT_COLUMNS:,} columns and {size(limits.memory_budget())}. {remedy}"
            )


def count_gaps(table: pd.DataFrame) -> dict[str, int]:
    """The gaps in each column that has any."""
    gaps = table.select_dtypes(exclude="uint8").isna()
    return gaps.loc[:, gaps.any()].sum().to_dict()


def need_complete(
    table: pd.DataFrame, what: str, remedy: str = "Fill them on the Impute page."
) -> None:
    if gaps := count_gaps(table):
        worst = sorted(gaps, key=gaps.__getitem__, reverse=True)
        evidence = join(f"{quote(name)} has {count(gaps[name], 'gap')}" for name in worst)
        raise PrepError(f"{what} needs complete rows, but {evidence}. {remedy}")


class Method(Settings):
    """One way to do a step. Its docstring is its help: when to use it.

    Subclassing a family, such as `Scaler`, is all that it takes to offer a new one.
    """

    method: str
    title: ClassVar[str]
    formula: ClassVar[str] = ""
    widens: ClassVar[bool] = False  # Whether a column becomes several, named `column_…`.

    def estimator(self, given: StepInput) -> Any:
        """An unfitted estimator for the columns in `given`, or None to leave them as they are."""
        raise NotImplementedError

    @property
    def shares_estimator(self) -> bool:
        """Whether one estimator can serve all the columns that have these settings."""
        return True


@dataclass(frozen=True)
class Operation:
    """One named step of the Pipeline. `build` may find nothing to do and return None.

    `reason` puts the evidence for dropping a column into words.
    """

    name: str
    about: str
    build: Callable[[StepInput], Any]
    reason: Callable[[Any], str] = str


class Step(Settings):
    def parts(self) -> list[Operation]:
        raise NotImplementedError

    def describe(self) -> str:
        """A few words for the sidebar. They hold none of the user's text."""
        raise NotImplementedError


def describe_methods(defaults: Iterable[Method], overrides: Mapping[str, Method]) -> str:
    titles = dict.fromkeys(method.title.lower() for method in defaults if method.method != "none")
    return ", ".join([*titles, *([count(len(overrides), "override")] if overrides else [])])


def grouped(methods: Mapping[str, Method]) -> list[tuple[Method, list[str]]]:
    """Gather the columns that have the same settings."""
    groups = defaultdict(list)
    for name, method in methods.items():
        groups[repr(method), method.shares_estimator or name].append(name)
    return [(methods[names[0]], names) for names in groups.values()]


def pick(dtype: str, without: Sequence[str] = ()) -> Any:
    """A choice of columns by dtype, made anew at each fit."""
    return (
        OtherColumns([dtype], list(without))
        if without
        else make_column_selector(dtype_include=dtype)
    )


def route(groups: Iterable[tuple[Method, Any]], given: StepInput) -> ColumnTransformer | None:
    """One transformer that gives each group of columns its method."""
    names = given.table.columns
    stems = {name[:at] for name in names for at, letter in enumerate(name) if letter == "_"}
    widening, plain, at_risk = [], [], False
    for method, columns in groups:
        present = given.only(columns if isinstance(columns, list) else columns(given.table))
        if present.table.columns.empty or (estimator := method.estimator(present)) is None:
            continue
        if not method.widens:
            plain.append((estimator, columns))
            continue
        # One estimator cannot give the same name twice, so a column that might gets its own.
        risky = [name for name in present.table if name in stems]
        at_risk |= bool(risky)
        if isinstance(columns, list) and (apart := _stems_of_each_other(risky, columns)):
            widening += [(method.estimator(present.only([name])), [name]) for name in apart]
            columns = [name for name in columns if name not in apart]
        widening.append((estimator, columns))
    if not widening + plain:
        return None
    return (on_with_unique_names if at_risk else on)(*widening, *plain)


def _stems_of_each_other(risky: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [name for name in risky if any(other.startswith(f"{name}_") for other in columns)]
