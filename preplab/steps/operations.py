"""Actions on columns. Each is one step of the scikit-learn Pipeline, and removes no row."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import pandas as pd
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from preplab import fast
from preplab.codegen.printer import Printer
from preplab.fast.encoders import output_widths
from preplab.portable.picking import renamed
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.words import quote
from preplab.steps.inputs import StepInput, need_complete
from preplab.steps.routes import DROP, PASS, Route, steps_of

UNSEEN_GAPS = (
    "They are in test or new rows. Turn on Impute for these columns, so that they are filled."
)

# Unseen levels are expected in test and new rows, and the New data page counts them.
warnings.filterwarnings("ignore", "Found unknown categories", UserWarning)
warnings.filterwarnings("ignore", "Bins whose width|Feature \\d+ is constant", UserWarning)
warnings.filterwarnings("ignore", r"\[IterativeImputer\]", ConvergenceWarning)


@dataclass(frozen=True, eq=False)
class FittedRoute:
    """A route whose estimator is fitted. `made` has the outputs of each of its columns."""

    route: Route
    outputs: list[str]
    made: dict[str, list[str]]

    @property
    def estimator(self) -> Any:
        return self.route.estimator

    @property
    def columns(self) -> list[str]:
        return self.route.columns

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.estimator in (DROP, PASS):
            return table[self.outputs]
        if self.route.needs_complete:
            need_complete(table[self.columns], self.route.needs_complete, UNSEEN_GAPS)
        return _levels_as_categories(fast.transform(self.estimator, table[self.columns]))


@dataclass(frozen=True)
class Operation:
    """`build` gives the routes, or none if there is nothing to do.

    By `mode`, their outputs replace their columns and come first; or are added at the end; or go
    beside the features, where no later operation sees them. In these two cases they must be what
    the columns as read would give. With `as_read` it changes no table that PrepLab has read, and is
    only there for tables that reach the exported Pipeline in other ways.
    """

    name: str
    about: str
    build: Callable[[StepInput], Sequence[Route]]
    mode: Literal["replace", "add", "beside", "as_read"] = "replace"

    def run(
        self, data: StepInput, routes: Sequence[Route] | None = None
    ) -> tuple[FittedOperation, pd.DataFrame] | None:
        """Fit these routes, or else those that it builds, and give the training output."""
        if not (routes := self.build(data) if routes is None else routes):
            return None
        rows = data.table.head(1) if self.mode == "as_read" else data.table
        fits = [_fit(route, rows, data.y) for route in routes]
        fitted = FittedOperation(
            self, _with_free_names(self, fits, data), list(data.table), len(data.table)
        )
        if self.mode == "as_read":
            return fitted, data.table
        pieces = [
            piece.set_axis(route.outputs, axis=1)
            for route, (_, piece) in zip(fitted.routes, fits, strict=True)
        ]
        result = fitted.join(pieces, data.table)
        if result.columns.empty:
            name, reason = list(fitted.dropped.items())[-1]
            raise PrepError(
                f"This would drop every column. The last to go is {quote(name)}, because {reason}. "
                "Loosen the setting, or protect a column."
            )
        return fitted, result


@dataclass(frozen=True)
class FittedOperation:
    """`step` is the name of its step, and `key` changes whenever what it has learned does.

    `amend` gives lines for the script that correct the training rows' `features` by hand.
    """

    operation: Operation
    routes: list[FittedRoute]
    inputs: list[str]
    rows: int
    step: str = ""
    key: str = ""
    amend: Callable[[Printer], list[str]] | None = None

    @property
    def name(self) -> str:
        return self.operation.name

    @cached_property
    def made(self) -> dict[str, list[str]]:
        """What each column that it touched is afterwards."""
        if self.operation.mode in ("beside", "as_read"):
            return {}
        made = {name: outputs for route in self.routes for name, outputs in route.made.items()}
        return {n: [n, *made[n]] for n in made} if self.operation.mode == "add" else made

    @cached_property
    def changed(self) -> set[str]:
        """The columns whose values it changes or adds to, and not only chooses or reads."""
        changing = [
            each for each in self.routes if each.outputs and each.made.keys() <= self.made.keys()
        ]
        return {
            name
            for each in changing
            if not hasattr(each.estimator, "get_support")
            for name in getattr(each.estimator, "columns", None) or each.columns
        }

    @cached_property
    def dropped(self) -> dict[str, str]:
        """The columns that it dropped, with the reasons, in the order of dropping."""
        reasons = {}
        for each in self.routes:
            selector = steps_of(each.estimator)[:1]
            order = [*getattr(selector and selector[0], "dropped_", []), *each.made]
            for name in order:
                if not each.made[name] and each.route.reason:
                    reasons[name] = each.route.reason(selector[0], name)
        return reasons

    def refit(self, data: StepInput) -> tuple[FittedOperation, pd.DataFrame] | None:
        """The same choices, learned again from other rows."""
        routes = [
            replace(each.route, estimator=clone(each.estimator, safe=False), moments=None)
            for each in self.routes
        ]
        return self.operation.run(data, routes)

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        if self.operation.mode == "as_read":
            return table
        return self.join([route.transform(table) for route in self.routes], table)

    def join(self, pieces: list[pd.DataFrame], table: pd.DataFrame) -> pd.DataFrame:
        if self.operation.mode == "add":
            pieces = [table, *pieces]
        elif self.operation.mode == "replace":
            pieces = [*pieces, table.drop(columns=list(self.made))]
        return pd.concat(pieces, axis=1)


def _fit(route: Route, table: pd.DataFrame, y: Any) -> tuple[FittedRoute, pd.DataFrame]:
    if route.estimator in (DROP, PASS):
        result = table[route.columns if route.estimator == PASS else []]
    else:
        result = fast.fit_transform(route.estimator, table[route.columns], y, route.moments)
    outputs = list(result)
    return FittedRoute(route, outputs, _made(route, outputs)), _levels_as_categories(result)


def _made(route: Route, outputs: list[str]) -> dict[str, list[str]]:
    kept = set(outputs)
    if route.mixes:
        return dict.fromkeys(route.columns, outputs)
    if kept <= set(route.columns):
        return {name: [name] if name in kept else [] for name in route.columns}
    made, start = {}, 0
    for name, width in zip(route.columns, output_widths(steps_of(route.estimator)[0]), strict=True):
        made[name], start = outputs[start : start + width], start + width
    return made


def _with_free_names(
    operation: Operation, fits: list[tuple[FittedRoute, pd.DataFrame]], data: StepInput
) -> list[FittedRoute]:
    """Number a new column whose name is taken. Columns that were there keep theirs."""
    routes = [route for route, _ in fits]
    changing = [route for route in routes if not set(route.outputs) <= set(route.columns)]
    gone = {name for route in changing for name in route.columns if operation.mode == "replace"}
    wanted = [name for route in changing for name in route.outputs]
    free = iter(unique_names(wanted[::-1], data.taken | set(data.table) - gone)[::-1])
    result = []
    for each in routes:
        names = [next(free) for _ in each.outputs] if each in changing else each.outputs
        if new := {old: name for old, name in zip(each.outputs, names, strict=True) if old != name}:
            rename = FunctionTransformer(feature_names_out=partial(renamed, new))
            fast.fit_transform(rename, pd.DataFrame(columns=each.outputs))
            estimator = make_pipeline(*steps_of(each.estimator), rename)
            made = {name: [new.get(n, n) for n in own] for name, own in each.made.items()}
            each = FittedRoute(replace(each.route, estimator=estimator), names, made)
        result.append(each)
    return result


def _levels_as_categories(table: pd.DataFrame) -> pd.DataFrame:
    """scikit-learn gives levels back as Python objects, which are slow and untyped."""
    levels = [name for name, dtype in table.dtypes.items() if dtype == "object"]
    if not levels:
        return table
    return table.astype(dict.fromkeys(levels, "str")).astype(dict.fromkeys(levels, "category"))
