"""Rules that set rows aside. They learn nothing, and so may run before the split."""

from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd
from pydantic import Field

from preplab.codegen.printer import Printer
from preplab.fast.rows import duplicate_rows, take_rows
from preplab.formula.compiling import Compiled, compile_test
from preplab.formula.parsing import FormulaError
from preplab.runtime.settings import Settings
from preplab.runtime.words import quote
from preplab.steps.derive import Types, at_fault


class TableAction:
    """With `trains_only`, it runs after the split, and leaves the test rows alone."""

    trains_only: bool = False

    @property
    def reason(self) -> str:
        raise NotImplementedError

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        """Those of these rows that go."""
        raise NotImplementedError

    def code(self, printer: Printer, table: str) -> str:
        """The table in this variable, without them."""
        raise NotImplementedError


@dataclass(frozen=True)
class NeedTarget(TableAction):
    column: str
    reason = "no target value"

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        return rows[table[self.column].isna().to_numpy()[rows]]

    def code(self, printer: Printer, table: str) -> str:
        return f"{table}.dropna(subset={printer.column(self.column)})"


@dataclass(frozen=True)
class DropDuplicates(TableAction):
    reason = "duplicate of an earlier row"

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        return duplicate_rows(take_rows(table, rows))

    def code(self, printer: Printer, table: str) -> str:
        return f"{table}.drop_duplicates()"


class RowFilter(Settings):
    drop: str = Field(description="A test. Rows go where it is true, not where it is unknown.")
    rows: Literal["all", "train"] = Field(
        "all", description="All rows, before the split, or only training rows."
    )


@dataclass(frozen=True)
class FilterRows(TableAction):
    """A row filter that was checked. `types` are those of the columns that it reads."""

    formula: str
    trains_only: bool = False
    types: tuple = ()

    @classmethod
    def of(cls, rule: RowFilter, types: Types) -> Self:
        try:
            reads = compile_test(rule.drop, types).reads
        except FormulaError as error:
            cause = f"The filter {quote(rule.drop, 60)} {at_fault(rule.drop, error)}"
            raise FormulaError(cause, error.start, error.end) from None
        return cls(rule.drop, rule.rows == "train", tuple((name, types[name]) for name in reads))

    @property
    def reason(self) -> str:
        return f"filter {quote(self.formula, 200)}"

    @property
    def reads(self) -> list[str]:
        return [name for name, _ in self.types]

    def _test(self, table: str = "table") -> Compiled:
        return compile_test(self.formula, dict(self.types), table)

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        return rows[self._test().run(table).to_numpy()[rows]]

    def code(self, printer: Printer, table: str) -> str:
        return f"{table}[~{self._test(table).code}]"
