"""Rows of a file that are no data. The cells are still text."""

from collections.abc import Sequence

import pandas as pd


def drop_long_rows(table: pd.DataFrame, width: int) -> pd.DataFrame:
    """Skip the rows that have more values than the header has names."""
    spare = table.iloc[:, width:].apply(lambda cells: cells.fillna("").str.strip())
    return table[spare.eq("").all(axis=1)]


def drop_rows_like(table: pd.DataFrame, cells: Sequence[str]) -> pd.DataFrame:
    """Skip a row of units, or the copies of the header that joining several exports leaves."""
    copies = table
    for place, cell in enumerate(cells):
        if len(copies):
            copies = copies[copies.iloc[:, place].fillna("").str.strip() == cell]
    return table.drop(index=copies.index) if len(copies) else table


def drop_footer(table: pd.DataFrame, rows: int, starts: str) -> pd.DataFrame:
    """Skip the notes or totals below the table, if this file has them too."""
    text = "".join(str(cell).strip() for cell in table.tail(rows).iloc[0].dropna())
    return table.iloc[:-rows] if text.startswith(starts) else table
