"""Actions on the whole table. They learn nothing, and so may run before the split."""

from dataclasses import dataclass

import pandas as pd

from preplab.codegen.printer import Printer
from preplab.fast.rows import duplicate_rows, take_rows


class TableAction:
    reason: str

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        """Those of these rows that go."""
        raise NotImplementedError

    def code(self, printer: Printer) -> str:
        """What follows a table in pandas to leave them out."""
        raise NotImplementedError


@dataclass(frozen=True)
class NeedTarget(TableAction):
    column: str
    reason = "no target value"

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        return rows[table[self.column].isna().to_numpy()[rows]]

    def code(self, printer: Printer) -> str:
        return f".dropna(subset={printer.column(self.column)})"


@dataclass(frozen=True)
class DropDuplicates(TableAction):
    reason = "duplicate of an earlier row"

    def find(self, table: pd.DataFrame, rows: pd.Index) -> pd.Index:
        return duplicate_rows(take_rows(table, rows))

    def code(self, printer: Printer) -> str:
        return ".drop_duplicates()"
