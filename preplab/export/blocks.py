"""One operation as a step of a Pipeline: as source, and as the fitted estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from preplab.codegen.formatting import commented
from preplab.codegen.printer import Printer
from preplab.portable.picking import present
from preplab.runtime.names import unique_names
from preplab.steps.operations import FittedOperation
from preplab.steps.routes import DROP, PASS, Route, steps_of

EVERY_COLUMN = make_column_selector()


@dataclass(frozen=True)
class Block:
    """Chains of routes side by side. The first route of each says which columns it gets.

    With `passes_others`, the remaining columns follow. A block that `is_whole` has one chain, which
    gets every column.
    """

    name: str
    about: str
    chains: list[list[Route]]
    passes_others: bool
    is_whole: bool

    @classmethod
    def of(cls, fitted: FittedOperation) -> Self:
        mode, routes = fitted.operation.mode, [each.route for each in fitted.routes]
        others = len(fitted.inputs) - sum(len(route.columns) for route in routes)
        if mode == "add":
            routes.insert(0, Route(PASS, fitted.inputs, "all", EVERY_COLUMN))
        is_whole = mode == "replace" and len(routes) == 1 and not others
        chains = [[route] for route in routes]
        return cls(fitted.name, fitted.operation.about, chains, mode == "replace", is_whole)

    @property
    def main_step(self) -> int | None:
        """Where in its chain a decomposition stands, between its centring and its names."""
        steps = steps_of(self.chains[0][0].estimator)
        return next((at for at, step in enumerate(steps) if hasattr(step, "components_")), None)

    def joined(self, other: Block) -> Block | None:
        """Two blocks as one, if each has a single chain for the same kind of columns."""
        (first, *more), (second, *others) = self.chains, other.chains
        if more or others or self.is_whole or other.is_whole or first[0].pick is None:
            return None
        if first[0].pick is not second[0].pick or second[0].mixes:
            return None
        about = f"{self.about} {other.about}"
        return replace(
            self, name=f"{self.name}_and_{other.name}", about=about, chains=[first + second]
        )

    def lines(self, printer: Printer, refitted: bool) -> tuple[list[str], list[str]]:
        """Assignments, and the variables to put in a Pipeline.

        A block that may be `refitted` on other rows cannot count on which columns reach it.
        """
        if self.is_whole:
            return self._alone(self.chains[0][0], printer)
        pairs = []
        for chain in self.chains:
            estimator = chain_code(chain, printer, comments=False)
            columns = _columns_code(chain[0], printer, refitted)
            pairs.append((f"({estimator}, {columns})", chain[0].comment))
        return [f"{self.name} = {side_by_side(pairs, printer, self.passes_others)}"], [self.name]

    def _alone(self, route: Route, printer: Printer) -> tuple[list[str], list[str]]:
        steps, codes = steps_of(route.estimator), route.estimator_code(printer)
        if self.main_step is None:
            return [f"{self.name} = {chain_code([route], printer)}"], [self.name]
        # PCA stands in the Pipeline itself, where people look for it.
        names = [*(["centre"] if self.main_step else []), self.name, "names", "free_names"][
            : len(steps)
        ]
        comment = [f"# {route.comment}"] if route.comment else []
        return [*comment, *(f"{n} = {code}" for n, code in zip(names, codes, strict=True))], names

    def fitted(self, sample: pd.DataFrame) -> Any:
        """The estimator with what the engine learned. `sample` has a row of its input."""
        routes = [route for (route,) in self.chains]
        if self.is_whole:
            return routes[0].estimator
        names = unique_names(route.label for route in routes)
        transformer = ColumnTransformer(
            [(n, _frozen(r.estimator), _picker(r)) for n, r in zip(names, routes, strict=True)],
            remainder=PASS if self.passes_others else DROP,
            verbose_feature_names_out=False,
        )
        transformer.set_output(transform="pandas").fit(sample)
        for entries in (transformer.transformers, transformer.transformers_):
            for at, (name, step, columns) in enumerate(entries):
                if isinstance(step, FrozenEstimator):
                    entries[at] = (name, step.estimator, columns)
        return transformer


def _frozen(estimator: Any) -> Any:
    return estimator if estimator in (DROP, PASS) else FrozenEstimator(estimator)


def _picker(route: Route) -> Any:
    return route.pick or partial(present, route.columns)


def _columns_code(route: Route, printer: Printer, refitted: bool) -> str:
    if route.pick:
        return printer.code(route.pick)
    label = route.label.upper()
    if route.joint:  # It may depend on their order.
        names = printer.columns(route.columns, label)
    else:
        names = printer.any_order(route.columns, label)
    return printer.call(partial, printer.name_of(present), names) if refitted else names


def chain_code(routes: Sequence[Route], printer: Printer, comments: bool = True) -> str:
    """The routes' estimators, one after the other."""
    items = [
        (code, route.comment if comments and not place else "")
        for route in routes
        for place, code in enumerate(route.estimator_code(printer))
    ]
    if len(items) > 1:
        return printer.call(make_pipeline, commented(items))
    return items[0][0] if items else repr(PASS)


def side_by_side(pairs: list[tuple[str, str]], printer: Printer, passes_others: bool) -> str:
    """A ColumnTransformer of these pairs of estimator and columns, each with its comment."""
    options = [
        *([f"remainder={PASS!r}"] if passes_others else []),
        "verbose_feature_names_out=False",
    ]
    return printer.call(make_column_transformer, commented([*pairs, *((o, "") for o in options)]))
