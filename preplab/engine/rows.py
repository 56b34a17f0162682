"""Which rows train, which test, and why the others are out."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from preplab.engine.roles import Roles
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.steps.derive import Types
from preplab.steps.split import HoldOut
from preplab.steps.table_actions import DropDuplicates, FilterRows, NeedTarget, TableAction


@dataclass(frozen=True)
class Partition:
    """The table's rows by their place in it. `removed` has the rows that are out, by reason."""

    train: pd.Index
    test: pd.Index
    removed: dict[str, pd.Index]
    hold_out: HoldOut | None = None

    def without(self, rows: pd.Index, reason: str) -> Partition:
        if rows.empty:
            return self
        if len(rows) == len(self.train):
            raise PrepError(
                f"Every one of the {len(rows):,} training rows would be removed ({reason}). "
                "Loosen that setting, or turn it off."
            )
        kept = np.ones(self.train[-1] + 1, dtype=bool)
        kept[rows] = False
        return Partition(
            self.train[kept[self.train]],
            self.test,
            {**self.removed, reason: rows.union(self.removed.get(reason, rows))},
            self.hold_out,
        )


def table_actions(recipe: Recipe, types: Types) -> list[TableAction]:
    return [
        *(FilterRows.of(rule, types) for rule in recipe.filter),
        *([NeedTarget(recipe.target.column)] if recipe.target else []),
        *([DropDuplicates()] if recipe.drop_duplicates else []),
    ]


def filtered(rows: Partition, frame: pd.DataFrame, actions: Iterable[TableAction]) -> Partition:
    for action in actions:
        rows = rows.without(action.find(frame, rows.train), action.reason)
    return rows


def partition(
    frame: pd.DataFrame, recipe: Recipe, roles: Roles, actions: Iterable[TableAction]
) -> Partition:
    """The split, of the rows that these actions leave."""
    rows = filtered(Partition(frame.index, frame.index[:0], {}), frame, actions)
    if not recipe.split:
        return rows
    needed = [roles.classes, *(mention.column for mention in recipe.split.mentions())]
    table = frame[list(dict.fromkeys(filter(None, needed)))].loc[rows.train]
    hold_out = recipe.split.hold_out(table, roles.classes, recipe.seed)
    held = np.zeros(len(frame), dtype=bool)
    held[hold_out.test_rows(table)] = True
    return Partition(rows.train[~held[rows.train]], frame.index[held], rows.removed, hold_out)
