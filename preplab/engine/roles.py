"""What each column is for, once the recipe's choices and the detected ones are joined."""

from dataclasses import dataclass

import pandas as pd

from preplab.reading.numbers import is_whole
from preplab.reading.options import ColumnType, Role
from preplab.reading.table import Table
from preplab.recipe.matching import check_columns
from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError
from preplab.runtime.words import quote
from preplab.steps.inputs import Task

FEATURE_ORDER: tuple[ColumnType, ...] = ("number", "category", "date")


@dataclass(frozen=True)
class Roles:
    """`features` has the Pipeline's inputs in order. Text among them counts as a category."""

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


def column_types(table: Table) -> dict[str, ColumnType]:
    return {name: column.type for name, column in table.columns.items()}


def fits_both_tasks(values: pd.Series) -> bool:
    return values.dtype == "float64" and is_whole(values) and values.head(1000).nunique() <= 100


def guess_task(values: pd.Series) -> Task:
    if values.dtype != "float64":
        return "classification"
    if not is_whole(values) or values.head(1000).nunique() > 10:
        return "regression"
    distinct = values.nunique()
    return "classification" if distinct <= max(2, min(10, values.count() / 10)) else "regression"


def assign_roles(table: Table, recipe: Recipe) -> Roles:
    types = column_types(table)
    check_columns(recipe, types)
    roles = {n: column.role(recipe.column(n)) for n, column in table.columns.items()}
    target = task = None
    if recipe.target:
        target = recipe.target.column
        task = recipe.target.task or guess_task(table.frame[target])
        _check_target(table.frame[target], task, recipe.target.encode)
    others = {name: role for name, role in roles.items() if name != target}
    kinds = {
        n: "category" if types[n] == "text" else types[n] for n in others if roles[n] == "feature"
    }
    features = {name: kind for kind in FEATURE_ORDER for name in kinds if kinds[name] == kind}
    return Roles(roles, features, [name for name in others if roles[name] == "keep"], target, task)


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
