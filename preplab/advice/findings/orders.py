"""Levels with a natural order, which one column of ranks can stand for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from preplab.advice.findings.finding import Finding
from preplab.advice.quick import standardised
from preplab.advice.training import Training
from preplab.advice.trials import Effect
from preplab.recipe.schema import Edits, Recipe
from preplab.runtime.words import listing, quote
from preplab.steps.ordering import natural_order

MANY_RANKS, MOST_RANKS = 13, 100  # Fewer levels read well as dummies.
ENCODE_BY_ORDER = "Encode by that order"


@dataclass(frozen=True)
class Ranking:
    """The order of each column that loses nothing as ranks, and the effect of ranking them all."""

    orders: dict[str, list[str]]
    effect: Effect | None

    @property
    def text(self) -> str:
        name, *others = self.orders
        order = self.orders[name]
        shown = [*map(quote, order[:3]), "…", quote(order[-1])] if order[5:] else map(quote, order)
        verb = "does" if len(others) == 1 else "do"
        more = f", as {verb} {listing(others, 12)}" if others else ""
        effect = f" {self.effect}" if self.effect else ""
        return f"{quote(name)} has a natural order ({' < '.join(shown)}){more}.{effect}"

    def edits(self, recipe: Recipe) -> Edits:
        """No order is written out, since another split can bring a level that it would lack."""
        ranked = {("encode", "columns", name): {"method": "ordinal"} for name in self.orders}
        return {("encode",): recipe.with_step("encode").encode, **ranked}


def ranking(data: Training, levels: Mapping[str, list[str]]) -> Ranking:
    def ranks(name: str) -> np.ndarray:
        assert data.trials
        cells = data.trials.column(name).astype("str")
        return standardised(pd.Index(orders[name]).get_indexer(cells))

    def tried() -> Ranking:
        if not (orders and data.trials):
            return Ranking(orders, None)
        names, effect = data.trials.harmless(list(orders), ranks)
        return Ranking({name: orders[name] for name in names}, effect)

    orders = {
        name: order
        for name, found in levels.items()
        # Plain numbers were made a category just so that they would have no order.
        if len(found) > 2 and not all(map(str.isdigit, found)) and (order := natural_order(found))
    }
    return data.remember(("ranking", orders), tried)


def long_ranking(data: Training) -> Ranking:
    """Of the categories with many levels, such as grades from A1 to G5."""
    long = {n: rows for n, rows in data.levels.items() if MANY_RANKS <= len(rows) <= MOST_RANKS}
    return ranking(data, {name: list(rows.index) for name, rows in long.items()})


def _is_ranked(names: list[str], recipe: Recipe) -> bool:
    step = recipe.encode
    return step is not None and all(step.method_for(name).method == "ordinal" for name in names)


def _ordered_levels(data: Training) -> Iterator[Finding]:
    if names := list((found := long_ranking(data)).orders):
        yield Finding(
            "Levels with an order",
            "minor",
            "encode",
            found.text,
            ENCODE_BY_ORDER,
            found.edits,
            False,
            partial(_is_ranked, names),
            columns=names,
        )


CHECKS = [_ordered_levels]
