"""The training rows at one stage, as Explore and the profile see them."""

from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from preplab.engine.run import START, Run
from preplab.engine.stage import Stage
from preplab.fast.rows import take_rows
from preplab.reading.columns import Column
from preplab.reading.options import ColumnType
from preplab.runtime.cache import Cache, key_of
from preplab.stats.profile import is_ordered


@dataclass(frozen=True)
class Snapshot:
    """As read it has every column of the table, and after a step those that a download would have.

    `features` names the columns that a model gets. `classes` says whether the target holds classes.
    """

    key: str
    cache: Cache
    frame: pd.DataFrame
    types: dict[str, ColumnType]
    roles: dict[str, str]
    features: list[str]
    target: str | None
    classes: bool
    seed: int

    @property
    def modelled(self) -> list[str]:
        """The target and the features."""
        return [*filter(None, [self.target]), *self.features]

    def remember[Result](self, what: object, compute: Callable[[], Result]) -> Result:
        """Shares its memory with the stage, so a column is summarised once for all pages."""
        return self.cache.get(key_of(self.key, what), compute)


def _type_of(column: pd.Series, as_read: Column | None) -> ColumnType:
    """Of a column that has been through a step."""
    if column.dtype.kind == "M":
        return "date"
    if is_ordered(column):
        return "number"
    return "text" if as_read and as_read.type == "text" else "category"


def _training_rows(run: Run, stage: Stage, as_read: bool) -> pd.DataFrame:
    table = run.table.frame
    if not as_read:
        kept = take_rows(table[run.roles.kept], stage.rows.train)
        target = run.target(stage.rows.train)
        return pd.concat([kept, stage.output, target], axis=1)
    if len(stage.rows.train) == len(table):
        return table
    numbers = stage.features.select_dtypes("float64")  # The stage has picked their rows already.
    others = take_rows(table.drop(columns=numbers.columns), stage.rows.train)
    return pd.concat([numbers, others], axis=1)[table.columns]


def snapshot(run: Run, stage_name: str = START) -> Snapshot:
    def take() -> Snapshot:
        stage, roles = run.stage(stage_name), run.roles
        as_read = stage.key == run.keys[START]
        frame = _training_rows(run, stage, as_read)
        made = set() if as_read else set(stage.output)
        read = run.table.columns
        types = {n: _type_of(frame[n], read.get(n)) if n in made else read[n].type for n in frame}
        named: dict[str, str] = {n: "feature" if n in made else roles.by_column[n] for n in frame}
        if roles.target:
            named[roles.target] = "target"
        features = [name for name in frame if named[name] == "feature"]
        about = (roles.target, bool(roles.classes), run.recipe.seed)
        return Snapshot(stage.key, run.cache, frame, types, named, features, *about)

    return run.cache.get(key_of(run.keys[stage_name], "snapshot"), take)
