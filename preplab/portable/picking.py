"""Finding and naming columns inside a Pipeline."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd


def present(names: Collection[str], table: pd.DataFrame) -> list[str]:
    """Those of these columns that the earlier steps left, which depends on the rows."""
    return [name for name in table if name in names]


def except_for(names: Collection[str], selector: Any, table: pd.DataFrame) -> list[str]:
    """The columns that a selector picks, apart from those that are treated in another way."""
    return [name for name in selector(table) if name not in names]


def renamed(new_names: Mapping[str, str], step: Any, names: Sequence[str]) -> list[str]:
    """Other names for new columns whose own are taken."""
    return [new_names.get(name, name) for name in names]
