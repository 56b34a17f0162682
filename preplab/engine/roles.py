"""What each column is for, once the recipe's choices and the detected ones are joined."""

from dataclasses import dataclass
from typing import Any, get_args

import pandas as pd

from preplab.engine.tables import DerivedTable, column_types
from preplab.reading.numbers import is_whole
from preplab.reading.options import ColumnType, Role
from preplab.reading.table import Table
from preplab.recipe.matching import check_columns
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote
from preplab.steps.base import Path
from preplab.steps.derive import made_from, needed_for
from preplab.steps.inputs import Task


@dataclass(frozen=True)
class Roles:
    """`features` has the Pipeline's inputs in order. Text is a category unless Encode reads it."""

    by_column: dict[str, Role]
    features: dict[str, ColumnType]
    kept: list[str]
    target: str | None
    task: Task | None

    @property
    def carried(self) -> list[str]:
        """The columns that reach the output without passing through the Pipeline."""
        return [*self.kept, *filter(None, [self.target])]

    @property
    def classes(self) -> str | None:
        """The target's name, if it holds classes."""
        return self.target if self.task == "classification" else None


def may_be_classes(values: pd.Series) -> bool:
    """Whether whole numbers repeat enough to be classes."""
    top = values.head(1000)
    is_few = top.nunique() <= max(10, min(100, top.count() / 2))
    return is_few and is_whole(values)


def guess_task(values: pd.Series) -> Task:
    if values.dtype != "float64":
        return "classification"
    if not is_whole(values) or values.head(1000).nunique() > 10:
        return "regression"
    distinct = values.nunique()
    return "classification" if distinct <= max(2, min(10, values.count() / 10)) else "regression"


def assign_roles(table: DerivedTable, recipe: Recipe) -> Roles:
    types = column_types(table)
    check_columns(recipe, types)
    roles = {name: column.role(recipe.column(name)) for name, column in table.columns.items()}
    target = task = None
    if recipe.target:
        target = recipe.target.column
        task = recipe.target.task or guess_task(table.frame[target])
        _check_target(table.frame[target], task, recipe.target.encode)
        roles |= _without_the_answer(table, recipe, target, roles)
    others = {name: role for name, role in roles.items() if name != target}
    if not (recipe.encode and recipe.encode.text):
        types = {name: "category" if kind == "text" else kind for name, kind in types.items()}
    kinds = {name: types[name] for name in others if roles[name] == "feature"}
    features = {
        name: kind for kind in get_args(ColumnType) for name in kinds if kinds[name] == kind
    }
    return Roles(roles, features, [name for name in others if roles[name] == "keep"], target, task)


def sources_of(table: DerivedTable, target: str) -> list[str]:
    """The columns that a derived target is made from, and the others that are made from those."""
    needed = needed_for([target], table.derivations) - {target}
    related = {*needed, *made_from(needed, table.derivations)}
    related -= {target, *made_from([target], table.derivations)}
    return [name for name in table.columns if name in related]


def _without_the_answer(
    table: DerivedTable, recipe: Recipe, target: str, roles: dict[str, Role]
) -> dict[str, Role]:
    """What a derived target is made from starts as `drop`. No feature may be the answer itself."""
    dropped: dict[str, Role] = {
        n: "drop" for n in sources_of(table, target) if not recipe.column(n).role
    }
    in_file = needed_for([target], table.derivations) & set(table.as_read.columns)
    answers = {target, *(in_file if len(in_file) == 1 else [])}
    for name in [*sorted(answers), *made_from(answers, table.derivations)]:
        if name != target and (roles | dropped)[name] == "feature":
            raise PrepError(
                f"{quote(name)} and the target {quote(target)} are made one from the other, so "
                "as a feature it would give the answer away. Give it the role drop, or choose "
                "another target."
            )
    return dropped


def target_edits(table: DerivedTable, name: str) -> Edits:
    """Choose a target, and take the role of feature from whatever holds the answer too."""
    edits: dict[Path, Any] = {("columns", each, "role"): REMOVE for each in sources_of(table, name)}
    edits |= {("columns", each, "role"): "drop" for each in made_from([name], table.derivations)}
    return edits | {("target",): {"column": name, "task": guess_task(table.frame[name])}}


def _check_target(values: pd.Series, task: Task, encode: bool) -> None:
    name, numeric = quote(values.name), values.dtype == "float64"
    if not values.count():
        raise PrepError(f"The target {name} is empty. Choose another column.")
    if task == "regression" and not numeric:
        raise PrepError(f"The target {name} holds no numbers, so its task must be classification.")
    if task == "regression" and encode:
        raise PrepError(
            f"Only classes can be label-encoded, and the task for {name} is regression."
        )
    if task == "classification" and numeric and not is_whole(values):
        raise PrepError(
            f"The target {name} holds fractions. Make its task regression, or its type category."
        )


def written_out(recipe: Recipe, table: Table, roles: Roles) -> Recipe:
    """The recipe with every column's type and role, and the task, stated."""
    edits: dict = {("target", "task"): roles.task} if roles.target else {}
    for name, column in table.columns.items():
        edits["columns", name, "type"] = column.type
        edits["columns", name, "role"] = roles.by_column[name]
    return recipe.edit(edits)
