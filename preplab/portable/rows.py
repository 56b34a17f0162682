"""Rows of a file that are no data, or not whole. The cells are still text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd


def drop_long_rows(table: pd.DataFrame, width: int) -> pd.DataFrame:
    """Skip the rows that have more values than the header has names."""
    spare = table.iloc[:, width:].apply(lambda cells: cells.fillna("").str.strip())
    return table[spare.eq("").all(axis=1)]


def drop_rows_like(table: pd.DataFrame, cells: Sequence[str]) -> pd.DataFrame:
    """Skip a row of units, or the copies of the header that joining several exports leaves."""
    copies = np.ones(len(table), dtype=bool)
    for place, cell in enumerate(cells):
        if copies.any():
            copies[copies] = table.iloc[:, place][copies].fillna("").str.strip() == cell
    return table[~copies] if copies.any() else table


def drop_footer(table: pd.DataFrame, rows: int, starts: str) -> pd.DataFrame:
    """Skip the notes or totals below the table, if this file has them too."""
    text = "".join(str(cell).strip() for cell in table.tail(rows).iloc[0].dropna())
    return table.iloc[:-rows] if text.startswith(starts) else table


def drop_labelled(table: pd.DataFrame, column: int, labels: Sequence[str]) -> pd.DataFrame:
    """Skip the subtotals, which have one of these labels in this column."""
    return table[~table.iloc[:, column].str.strip().isin(labels)]


def drop_titles(table: pd.DataFrame, column: int, labels: Sequence[str]) -> pd.DataFrame:
    """Skip the rows that hold one of these labels and nothing else."""
    labelled = table[table.iloc[:, column].str.strip().isin(labels)]
    return table.drop(index=labelled.index[labelled.count(axis=1) == 1])


def drop_second_table(table: pd.DataFrame, starts: Sequence[str]) -> pd.DataFrame:
    """Keep the rows above the first one that has these cells."""
    found = table.index.difference(drop_rows_like(table, starts).index)
    return table[table.index < found[0]] if len(found) else table


def fill_merged(sheet: pd.DataFrame, ranges: Sequence[Any]) -> pd.DataFrame:
    """A merged cell keeps its value in its first row. Give it to the others too."""
    merged = {left for (_, left), _ in ranges if left in sheet}
    sources = {column: np.arange(len(sheet)) for column in merged}
    for (top, left), (bottom, _) in ranges:
        if left in sources:
            start, stop = sheet.index.searchsorted([top, bottom + 1])
            sources[left][start:stop] = start
    sheet = sheet.copy(deep=False)
    for column, rows in sources.items():
        sheet[column] = sheet[column].array.take(rows)
    return sheet
