"""`preplab inspect`. Without a recipe it needs no scikit-learn, which is slow to import."""

from argparse import Namespace

import pandas as pd

from preplab.cli.console import as_json
from preplab.reading.options import ReadOptions, Role
from preplab.reading.source import Source
from preplab.reading.table import UNSTATED, Table, read_table
from preplab.runtime.cache import Cache
from preplab.runtime.words import count, number
from preplab.stats.profile import column_facts


def _read(arguments: Namespace) -> tuple[Table, dict[str, Role]]:
    if arguments.recipe:
        from preplab.cli.commands import open_run, read_recipe

        run = open_run(Source(arguments.data), read_recipe(arguments.recipe))
        return run.table, run.roles.by_column
    table = read_table(Source(arguments.data), ReadOptions(), {}, Cache(1))
    return table, {name: column.role(UNSTATED) for name, column in table.columns.items()}


def inspect(arguments: Namespace) -> tuple[str, list[str]]:
    table, roles = _read(arguments)
    facts = column_facts(table, roles, Cache(1))
    columns = [{k: v for k, v in each.items() if k != "bars"} for each in facts]
    notes, decisions = [note.text for note in table.notes], table.layout.summary
    if arguments.json:
        read = {name.lower(): value for name, value in decisions.items()}
        found = {"rows": len(table.frame), "read": read, "notes": notes, "columns": columns}
        return as_json(found), []
    grid = pd.DataFrame(columns).map(
        lambda v: number(v) if isinstance(v, float) else v, na_action="ignore"
    )
    lines = [
        f"{count(len(table.frame), 'row')} × {count(len(columns), 'column')}",
        *(f"{name}: {value}" for name, value in decisions.items()),
        "",
        grid.fillna("").to_string(index=False),
        *([""] if notes else []),
        *(f"- {note}" for note in notes),
    ]
    return "\n".join(lines) + "\n", []
