"""A fitted recipe, which turns typed rows into output rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from preplab.engine.roles import Roles
from preplab.runtime.errors import PrepError
from preplab.steps.operations import FittedOperation

Transform = Callable[[FittedOperation, pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class FittedRecipe:
    """`labels` has the codes of the target's classes. `whole` names kept columns of integers."""

    operations: tuple[FittedOperation, ...]
    roles: Roles
    labels: dict[Any, int] | None
    whole: list[str]

    def features(
        self, table: pd.DataFrame, transform: Transform = FittedOperation.transform
    ) -> pd.DataFrame:
        """What a model gets of test or new rows."""
        features, beside = table[list(self.roles.features)], []
        for each in self.operations:
            if each.operation.mode == "beside":
                beside.append(transform(each, features))
            else:
                features = transform(each, features)
        return pd.concat([*beside, features], axis=1)

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """Transform test or new rows. None is removed, and the carried columns may be absent."""
        return self.assemble(table, self.features(table))

    def assemble(self, table: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
        """Kept columns, features and the target, in that order."""
        kept = table[[name for name in self.roles.kept if name in table]]
        whole = [name for name in self.whole if name in kept and kept[name].dtype == "float64"]
        pieces = [kept.astype(dict.fromkeys(whole, "Int64")), features]
        if self.roles.target in table:
            target = table[self.roles.target]
            pieces.append(
                target.astype(object).map(self.labels).astype("Int64") if self.labels else target
            )
        result = pd.concat(pieces, axis=1)
        if result.columns.empty:
            raise PrepError("Every column is dropped. Give one another role on the Data page.")
        return result
