"""Derive: new columns by formula. Row by row, and learning nothing, they precede the split."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from preplab.formula.compiling import Compiled, compile_column
from preplab.formula.parsing import FormulaError
from preplab.reading.options import ColumnOptions, ColumnType
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings
from preplab.runtime.words import quote

MOST_DERIVED_COLUMNS = 500
Types = Mapping[str, ColumnType]
NATURAL_TYPES: dict[str, ColumnType] = {"number": "number", "text": "category", "date": "date"}


class DerivedColumn(Settings):
    name: str = Field(pattern=r"^\S(.*\S)?$", max_length=200, description="The new column's name.")
    formula: str = Field(description="How to work it out. It may use earlier derived columns.")


@dataclass(frozen=True)
class Derivation:
    """A derived column that was checked. Unless stated, the `type` of text is only provisional."""

    name: str
    formula: str
    type: ColumnType
    compiled: Compiled

    @classmethod
    def of(cls, column: DerivedColumn, types: Types, stated: ColumnOptions) -> Self:
        name = quote(column.name)
        if column.name in types:
            raise PrepError(f"There already is a column {name}. Give the new one another name.")
        try:
            compiled = compile_column(column.formula, types)
        except FormulaError as error:
            cause = f"The formula for {name} {at_fault(column.formula, error)}"
            raise FormulaError(cause, error.start, error.end) from None
        kind = stated.type or NATURAL_TYPES[compiled.kind]
        return cls(column.name, column.formula, kind, _as_stated(compiled, kind, stated, name))

    @property
    def reads(self) -> tuple[str, ...]:
        return self.compiled.reads

    def values(self, table: pd.DataFrame) -> pd.Series:
        values = self.compiled.run(table).rename(self.name)
        if values.dtype.kind == "M":
            return values.dt.as_unit("us")
        if values.dtype.kind == "f" and np.isinf(values.to_numpy()).any():
            raise PrepError(
                f"The formula for {quote(self.name)} gives numbers too large to hold. "
                "Divide its parts by a constant."
            )
        return values.astype("category") if self.type == "category" else values


def at_fault(formula: str, error: FormulaError) -> str:
    """The end of a sentence about a formula."""
    part = formula[error.start : error.end]
    return f"fails at {quote(part, 40)}. {error}" if part.strip() else f"fails. {error}"


def _as_stated(compiled: Compiled, kind: ColumnType, stated: ColumnOptions, name: str) -> Compiled:
    """With the type, gap markers and spellings that the recipe gives the column."""
    calls, is_text = "", kind in ("category", "text")
    if compiled.kind == "number" and is_text:
        calls = ".astype(str).str.removesuffix('.0')"
    elif compiled.kind != ("text" if is_text else kind):
        raise PrepError(
            f"The formula for {name} gives {NATURAL_TYPES[compiled.kind]} values, so its type "
            f"cannot be {kind}. Change the type back, or change the formula."
        )
    if stated.missing and kind != "date":
        marks = pd.Series(stated.missing)
        gaps = marks if is_text else pd.to_numeric(marks, errors="coerce").loc[np.isfinite]
        calls += f".replace({gaps.tolist()!r}, np.nan)"
    if stated.merge and kind == "category":
        calls += f".replace({stated.merge!r})"
    code = f"({compiled.code}){calls}" if calls else compiled.code
    return Compiled(code, compiled.kind, compiled.reads)


def derivations(
    columns: Sequence[DerivedColumn], types: Types, stated: Mapping[str, ColumnOptions]
) -> list[Derivation]:
    known, checked = dict(types), []
    for column in columns:
        checked.append(Derivation.of(column, known, stated.get(column.name, ColumnOptions())))
        known[column.name] = checked[-1].type
    return checked


def needed_for(names: Iterable[str], checked: Sequence[Derivation]) -> set[str]:
    """These columns, and all that they are made from."""
    needed = set(names)
    for each in reversed(checked):
        if each.name in needed:
            needed.update(each.reads)
    return needed


def made_from(names: Iterable[str], checked: Sequence[Derivation]) -> list[str]:
    """The derived columns that read any of these, even through another."""
    reached, found = set(names), []
    for each in checked:
        if reached.intersection(each.reads):
            reached.add(each.name)
            found.append(each.name)
    return found


def with_derived(table: pd.DataFrame, checked: Sequence[Derivation]) -> pd.DataFrame:
    """A table with each derived column whose inputs it has."""
    table = table.copy(deep=False)
    for each in checked:
        if all(name in table for name in each.reads):
            table[each.name] = each.values(table)
    return table
