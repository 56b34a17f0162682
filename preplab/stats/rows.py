"""Every row of the table at one stage, with the part that it is in, and ways to find rows."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from preplab.engine.run import START, Run
from preplab.fast.rows import take_rows
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.names import unique_names
from preplab.runtime.parallel import in_threads
from preplab.runtime.words import count, plain, quote
from preplab.stats.profile import is_ordered, numbers_of
from preplab.stats.values import DAY
from preplab.steps.row_actions import RowAction

ROW_RANGE = re.compile(r"([0-9]{1,12})(?:-([0-9]{1,12}))?")
DATE = re.compile(r"[0-9]{4}(-[0-9]{2}){0,2}")


@dataclass(frozen=True)
class RowQuery:
    """What to look for: some text, row numbers such as `5, 20-30`, and the name of a part."""

    text: str = ""
    numbers: str = ""
    part: str | None = None


def removing_stages(run: Run) -> list[str]:
    """The stages at which rows can leave."""
    steps = run.recipe.active_steps()
    return [START, *(n for n, s in steps if any(isinstance(a, RowAction) for a in s.actions()))]


def parts(run: Run, stage_name: str) -> pd.Series:
    """For each row, whether it trains or tests after a stage, or why it was removed."""

    def label() -> pd.Series:
        rows = run.stage(stage_name).rows
        members = {"Training": rows.train, "Test": rows.test}
        for reason, index in rows.removed.items():
            name = f"Removed: {plain(reason)}"
            members[name] = members.get(name, index[:0]).append(index)
        codes = np.zeros(len(run.table.frame), "int32")
        for code, index in enumerate(members.values()):
            codes[index] = code
        return pd.Series(pd.Categorical.from_codes(codes, list(members)).remove_unused_categories())

    return run.cache.get(key_of(run.keys[stage_name], "parts"), label)


def every_row(run: Run, stage_name: str) -> pd.DataFrame:
    """The table after a stage. A row that was removed by then has gaps for its features."""
    table = run.table.frame
    if run.keys[stage_name] == run.keys[START]:
        return table

    def transform() -> pd.DataFrame:
        stage = run.stage(stage_name)
        pieces = [stage.output]
        if len(stage.rows.test):
            pieces.append(run.fitted_recipe(stage).features(take_rows(table, stage.rows.test)))
        features = pd.concat(pieces).reindex(table.index)
        target = table[list(filter(None, [run.roles.target]))]
        return pd.concat([table[run.roles.kept], features, target], axis=1)

    return run.cache.get(key_of(run.keys[stage_name], "every row"), transform)


def numbered(text: str, rows: int) -> np.ndarray:
    """The places of rows such as `524, 1290-1300`, in the order given."""
    found = [np.arange(0)]
    for piece in re.findall(r"[^\s,;]+", re.sub(r"\s*[-–]\s*", "-", text)):
        if not (match := ROW_RANGE.fullmatch(piece)):
            raise PrepError(f"{quote(piece)} is no row number. Write them as in `5, 20-30`.")
        first, last = sorted(int(end) for end in match.groups(match[1]))
        if last < 1 or first > rows:
            raise PrepError(
                f"There is no row {piece}. The table has {count(rows, 'row')}, numbered from 1."
            )
        found.append(np.arange(max(first, 1) - 1, min(last, rows)))
    return pd.unique(np.concatenate(found))


def _holds(column: pd.Series, text: str) -> np.ndarray:
    if not is_ordered(column):
        levels = pd.Categorical(column)
        hits = levels.categories.astype("str").str.contains(text, case=False, regex=False)
        return np.append(hits, False)[levels.codes]
    with suppress(ValueError):  # The text is no number, or no date.
        if column.dtype.kind != "M":
            return column.to_numpy() == float(text.replace(",", ""))
        if DATE.fullmatch(text):
            start = np.datetime64(text)  # Its unit is that of the text: a year, a month or a day.
            return column.to_numpy().astype(start.dtype) == start
    return np.zeros(len(column), bool)


def find_rows(table: pd.DataFrame, row_parts: pd.Series, query: RowQuery) -> np.ndarray:
    """The places of the rows that meet a query.

    Text is looked for inside levels and text, as a number in full, and as a year, month or day.
    """
    wanted = np.ones(len(table), bool)
    if query.part is not None:
        wanted &= (row_parts == query.part).to_numpy()
    if text := query.text.strip():
        columns = [column for _, column in table.items()]
        wanted &= np.logical_or.reduce(in_threads(lambda c: _holds(c, text), columns, "Searching"))
    if not query.numbers.strip():
        return np.flatnonzero(wanted)
    places = numbered(query.numbers, len(table))
    return places[wanted[places]]


def _cells(column: pd.Series) -> pa.Array:
    cells = pa.array(column)
    if pa.types.is_dictionary(cells.type):  # Or each screenful would carry all the levels along.
        return cells.dictionary_decode()
    if column.dtype.kind == "M" and not (numbers_of(column) % DAY > 0).any():
        return cells.cast(pa.date32())
    return cells


def listing(
    table: pd.DataFrame, places: np.ndarray, row_parts: pd.Series | None = None
) -> pa.Table:
    """Some rows for a grid, after each one's number and part."""
    columns = [column for _, column in table.items()]
    ours = ["Row"]
    if row_parts is not None:
        columns, ours = [row_parts, *columns], ["Row", "Part"]
    in_order = np.array_equal(places, np.arange(len(table)))
    cells = in_threads(lambda c: _cells(c if in_order else c.take(places)), columns, "Listing rows")
    numbers = table.index.to_numpy()[places] + 1
    return pa.table([numbers, *cells], [*unique_names(ours, table), *table])
