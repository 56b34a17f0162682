"""The table that a recipe works on: the file's columns, then the derived ones."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from preplab.reading.columns import Column, is_free_text
from preplab.reading.options import ColumnType
from preplab.reading.source import Source
from preplab.reading.table import Table, read_table, table_key
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import Cache, key_of
from preplab.steps.derive import Derivation, derivations


@dataclass(frozen=True)
class DerivedTable(Table):
    as_read: Table
    derivations: tuple[Derivation, ...]


def file_key(source: Source, recipe: Recipe) -> str:
    return table_key(source, recipe.read, recipe.file_columns)


def read_file(source: Source, recipe: Recipe, cache: Cache) -> Table:
    return read_table(source, recipe.read, recipe.file_columns, cache)


def column_types(table: Table) -> dict[str, ColumnType]:
    return {name: column.type for name, column in table.columns.items()}


def derive(table: Table, recipe: Recipe, cache: Cache) -> DerivedTable:
    """Each column is remembered on its own, so that adding one works out no other."""
    checked = derivations(recipe.derive, column_types(table), recipe.columns)
    frame, columns, settled = table.frame.copy(deep=False), dict(table.columns), []
    keys: dict[str, str] = {}
    for each in checked:
        is_stated = recipe.column(each.name).type is not None
        key = keys[each.name] = key_of(
            table.key, each, is_stated, [keys.get(name) for name in each.reads]
        )
        each, values = cache.get(key, partial(_typed, each, frame, is_stated))
        frame[each.name] = values
        columns[each.name] = Column.undetected(each.name, each.type)
        settled.append(each)
    fields: dict[str, Any] = vars(table) | {
        "key": key_of(table.key, keys),
        "frame": frame,
        "columns": columns,
    }
    return DerivedTable(**fields, as_read=table, derivations=tuple(settled))


def _typed(each: Derivation, frame: pd.DataFrame, is_stated: bool) -> tuple[Derivation, pd.Series]:
    values = each.values(frame)
    if each.type == "category" and not is_stated:
        levels = pd.Series(values.cat.categories, dtype="str")
        if is_free_text(each.name, levels, values.count()):
            return replace(each, type="text"), values.astype("str")
    return each, values
