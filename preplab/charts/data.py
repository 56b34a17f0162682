"""The Data page's account of the whole file."""

import pandas as pd

from preplab.engine.run import Run
from preplab.reading.options import ROLE_TITLES
from preplab.runtime.words import count
from preplab.stats.profile import column_facts


def role_title(run: Run, name: str) -> str:
    return ROLE_TITLES["target" if name == run.roles.target else run.roles.by_column[name]]


def columns_table(run: Run) -> pd.DataFrame:
    rows = [
        {
            "Column": facts["name"],
            "Type": facts["type"],
            "Role": role_title(run, facts["name"]),
            "Gaps": facts["missing"],
            "Distinct": facts["distinct"],
            "Shape": facts["bars"],
            "Gap markers": "; ".join(run.recipe.column(facts["name"]).missing),
        }
        for facts in column_facts(run.table, run.roles.by_column, run.cache)
    ]
    return pd.DataFrame(rows)


def size(run: Run) -> str:
    return f"**{count(len(run.table.frame), 'row')} × {count(len(run.table.columns), 'column')}**"


def outcome(run: Run) -> str:
    rows = run.start.rows
    parts = [f"{len(rows.train):,} train", f"{len(rows.test):,} test"] if len(rows.test) else []
    for reason, index in rows.removed.items():
        amount = f"{len(index):,} set aside"
        is_most = len(index) > len(run.table.frame) / 2
        parts.append(f":orange[**{amount}**] ({reason})" if is_most else f"{amount} ({reason})")
    return " · ".join([size(run), *parts])
