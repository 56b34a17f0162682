"""Fitting one step of the Pipeline, and recording what it did to the columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.compose import ColumnTransformer

from preplab.engine import fast
from preplab.portable.filling import ModelFill
from preplab.portable.projecting import PrincipalComponents
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote
from preplab.steps.base import Operation


@dataclass(frozen=True)
class Fitted:
    """A fitted step. `made` has the outputs of each column that it changed or added to."""

    stage: str
    part: Operation
    estimator: Any
    made: dict[str, list[str]]
    dropped: dict[str, str]
    rows: int

    @property
    def routes(self) -> list[tuple[Any, list[str], list[str]]]:
        """Each estimator inside, with its inputs and outputs."""
        return [route for route in _routes(self.estimator) if route[0] is not None]


def _routes(estimator: Any) -> list[tuple[Any, list[str], list[str]]]:
    if isinstance(estimator, ColumnTransformer):
        return fast.routes(estimator)
    return [(estimator, list(estimator.feature_names_in_), list(estimator.get_feature_names_out()))]


def fit_part(
    stage: str, part: Operation, estimator: Any, table: pd.DataFrame, y: pd.Series | None
) -> tuple[Fitted, pd.DataFrame]:
    result = fast.fit_transform(estimator.set_output(transform="pandas"), table, y)
    dropped = {name: part.reason(why) for name, why in getattr(estimator, "dropped_", {}).items()}
    made = _outputs_by_input(estimator)
    dropped |= {name: "it has one level, whose dummy is dropped" for name in made if not made[name]}
    if result.columns.empty and dropped:
        name, reason = list(dropped.items())[-1]
        raise PrepError(
            f"This would drop every column. The last to go is {quote(name)}, because {reason}. "
            "Loosen the setting, or protect a column."
        )
    return Fitted(stage, part, estimator, made, dropped, len(table)), result


def _outputs_by_input(estimator: Any) -> dict[str, list[str]]:
    if not isinstance(estimator, ColumnTransformer):
        added = getattr(estimator, "sources_", {})
        return {source: [source, name] for name, source in added.items()}
    made: dict[str, list[str]] = {}
    for step, inputs, outputs in _routes(estimator):
        if isinstance(step, PrincipalComponents):
            made |= dict.fromkeys(inputs, outputs)
        elif isinstance(step, ModelFill):  # It reads every number column, but fills only its own.
            made |= {name: [name] for name in step.columns or inputs if name in inputs}
        elif step is not None:
            start = 0
            for name, width in zip(inputs, fast.output_widths(step), strict=True):
                made[name], start = outputs[start : start + width], start + width
    return made
