"""Rows that repeat."""

from collections.abc import Iterator

import pandas as pd

from preplab.advice.findings.finding import Finding
from preplab.advice.training import Training
from preplab.fast.rows import duplicate_rows, take_rows
from preplab.runtime.levels import level_counts
from preplab.runtime.words import count

MOST_COLUMNS_TRIED = 12


def _duplicate_rows(data: Training) -> Iterator[Finding]:
    table = take_rows(data.run.table.frame, data.features.index)
    if rows := len(duplicate_rows(table)):
        sure = _beyond_chance(table, rows)
        harm = "Each copy counts again in whatever is learned."
        if data.run.recipe.split:
            harm = "Copies on both sides of the split make a model look better than it is."
        text = (
            f"{count(rows, 'training row')} {'repeats' if rows == 1 else 'repeat'} an earlier one "
            f"exactly. {harm}"
        )
        yield Finding(
            "Duplicate rows",
            "worth fixing" if sure else "minor",
            "data",
            text,
            "Drop them",
            lambda _: {("drop_duplicates",): True},
            sure,
        )


def _beyond_chance(table: pd.DataFrame, copies: int) -> bool:
    """Among coarse columns, equal rows are honest coincidences, and then near misses abound too."""
    counts = {name: level_counts(column) for name, column in table.items()}
    if max(map(len, counts.values())) > (len(table) - copies) / 2:
        return True
    agree = pd.Series({name: ((c / len(table)) ** 2).sum() for name, c in counts.items()})
    if len(table) ** 2 / 2 * agree.prod() > copies / 5 or copies > len(table) * 0.75:
        return False
    by_chance = sum(
        (len(duplicate_rows(table.drop(columns=name))) - copies) * chance / (1 - chance)
        for name, chance in agree[agree < 1].nsmallest(MOST_COLUMNS_TRIED).items()
    )
    return by_chance < copies / 5


CHECKS = [_duplicate_rows]
