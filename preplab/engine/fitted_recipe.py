"""A fitted recipe, which turns typed rows into output rows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from preplab.engine import fast
from preplab.engine.roles import Roles
from preplab.engine.rows import Scores
from preplab.portable.names import unique_names
from preplab.runtime.errors import PrepError


@dataclass(frozen=True)
class FittedRecipe:
    """`flagger` is a detector and its cut. `whole` names identifiers, written as integers."""

    pipeline: Pipeline
    roles: Roles
    flagger: tuple[Scores, float] | None
    labels: dict[Any, int] | None
    whole: list[str]

    @property
    def carried(self) -> list[str]:
        """The columns that reach the output without passing through the Pipeline."""
        return [*self.roles.kept, *filter(None, [self.roles.target])]

    @property
    def flag_name(self) -> str:
        return unique_names(["outlier"], taken=self.roles.by_column)[0]

    def feature_names(self, names: Any) -> list[str]:
        """The Pipeline's output names, numbered where a carried column has the same."""
        return unique_names(
            names, taken=[*self.carried, *([self.flag_name] if self.flagger else [])]
        )

    def apply(self, table: pd.DataFrame) -> pd.DataFrame:
        """Transform test or new rows. None is removed, and the carried columns may be absent."""
        flags = self.flagger and self.flagger[0].of(table) < self.flagger[1]
        features = fast.transform(self.pipeline, table[list(self.roles.features)])
        return self.assemble(table, features, flags)

    def assemble(self, table: pd.DataFrame, features: pd.DataFrame, flags: Any) -> pd.DataFrame:
        """Kept columns, the outlier flag, features and the target, in that order."""
        kept = table[[name for name in self.roles.kept if name in table]]
        kept = kept.astype(
            {n: "Int64" for n in self.whole if n in kept and kept[n].dtype == "float64"}
        )
        if self.flagger:
            kept[self.flag_name] = flags.astype("uint8")
        pieces = [kept, features.set_axis(self.feature_names(features.columns), axis=1)]
        if self.roles.target in table:
            target = table[self.roles.target]
            pieces.append(
                target.astype(object).map(self.labels).astype("Int64") if self.labels else target
            )
        result = pd.concat(pieces, axis=1)
        if result.columns.empty:
            raise PrepError("Every column is dropped. Give one another role on the Data page.")
        return result
