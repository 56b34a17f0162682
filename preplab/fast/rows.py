"""Picking and comparing the rows of a big table."""

import pandas as pd

from preplab.runtime.parallel import in_threads


def take_rows(table: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    """`table.loc[rows]` for rows in the table's order, a column at a time on every core."""
    if len(rows) == len(table):
        return table
    places = table.index.get_indexer(rows)
    if len(places) < 50_000:
        return table.take(places)
    columns = in_threads(
        lambda item: item[1].array.take(places), list(table.items()), "Picking rows"
    )
    return pd.DataFrame(dict(zip(table, columns, strict=True)), rows, copy=False)


def duplicate_rows(table: pd.DataFrame) -> pd.Index:
    """The rows that `drop_duplicates` drops. Most rows are ruled out by a few columns."""
    for start in range(0, min(table.shape[1], 12), 2):
        table = table[table.iloc[:, : start + 2].duplicated(keep=False)] if len(table) else table
    return table.index[table.duplicated()] if len(table) else table.index
