"""The target, and the rows that are held out for testing."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from pydantic import Field
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    train_test_split,
)

from preplab.codegen.printer import Printer
from preplab.portable.splitting import split_by_class, split_by_group, split_by_time
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings, option
from preplab.runtime.words import count, quote
from preplab.steps.base import Mention, Method
from preplab.steps.inputs import Task

Folds = list[tuple[pd.Index, pd.Index]]


class Target(Settings):
    column: str = Field(description="The column to predict.")
    task: Task | None = Field(None, description="Classes or amounts. Detected if left out.")
    encode: bool = option(False, "Label-encode the target", "Write its classes as 0, 1, 2, …")


@dataclass(frozen=True)
class HoldOut:
    """A function that gives training and test rows, and the column that guides it, if any."""

    function: Callable[..., Any]
    options: dict[str, Any]
    column: str | None = None

    def test_rows(self, table: pd.DataFrame) -> pd.Index:
        if self.function is not train_test_split:
            return self.function(table, self.column, **self.options)[1].index
        classes = pd.factorize(table[self.column], sort=True)[0] if self.column else None
        return train_test_split(table.index, stratify=classes, **self.options)[1]

    def code(self, printer: Printer) -> list[str]:
        """Lines that make `train` and `test` of `table`."""
        column = printer.column(self.column) if self.column else ""
        if self.function is not train_test_split:
            return [f"train, test = {printer.call(self.function, 'table', column, **self.options)}"]
        by_class = [f"stratify=table[{column}]"] if column else []
        return [
            f"parts = {printer.call(train_test_split, 'table', *by_class, **self.options)}",
            "train, test = (part.sort_index() for part in parts)",
        ]


class Split(Method):
    test_size: float = option(0.2, "Test share", "The share that is held out.", gt=0, lt=1)

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> HoldOut:
        """The call that splits the rows. `classes` names a target with classes."""
        raise NotImplementedError

    def folds(self, table: pd.DataFrame, classes: str | None, seed: int, folds: int) -> Folds:
        """Cross-validation folds that are as strict as this split."""
        raise NotImplementedError

    def mentions(self) -> list[Mention]:
        return []

    def _need_two_sides(self, total: int, noun: str) -> None:
        if math.ceil(total * self.test_size) >= total:
            raise PrepError(
                f"Holding out {self.test_size:.0%} of {count(total, noun)} leaves nothing to train "
                "on. Lower the test share, or turn the split off."
            )


def _labelled(table: pd.DataFrame, folds: Any) -> Folds:
    return [
        (table.index[train].sort_values(), table.index[test].sort_values()) for train, test in folds
    ]


class RandomSplit(Split):
    """For rows that are independent of each other. Classes keep their proportions."""

    method: Literal["random"] = "random"
    title = "At random"

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> HoldOut:
        self._need_two_sides(len(table), "row")
        sizes = (
            table[classes].value_counts().loc[lambda sizes: sizes > 0] if classes else pd.Series()
        )
        shared = sizes[sizes > 1]
        test = math.ceil(shared.sum() * self.test_size)
        if not 1 < len(shared) <= min(test, shared.sum() - test):
            return HoldOut(train_test_split, {"test_size": self.test_size, "random_state": seed})
        if len(shared) < len(sizes):
            return HoldOut(split_by_class, {"test_size": self.test_size, "seed": seed}, classes)
        return HoldOut(
            train_test_split, {"test_size": self.test_size, "random_state": seed}, classes
        )

    def folds(self, table: pd.DataFrame, classes: str | None, seed: int, folds: int) -> Folds:
        codes = pd.Series(pd.factorize(table[classes])[0] if classes else [0] * len(table))
        sizes = codes.map(codes.value_counts())
        codes = codes.where(sizes >= folds, codes.mode()[0])  # Too rare to spread over the folds.
        splitter = StratifiedKFold if classes and codes.nunique() > 1 else KFold
        return _labelled(
            table, splitter(folds, shuffle=True, random_state=seed).split(codes, codes)
        )


class GroupSplit(Split):
    """For several rows from one customer, patient or site: each group lands wholly on one side."""

    method: Literal["group"] = "group"
    title = "By group"
    column: str = option(..., "Group column", "Rows that share a value stay together.")

    def mentions(self) -> list[Mention]:
        return [Mention((), self.column)]

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> HoldOut:
        self._need_two_sides(table[self.column].nunique(dropna=False), "group")
        return HoldOut(split_by_group, {"test_size": self.test_size, "seed": seed}, self.column)

    def folds(self, table: pd.DataFrame, classes: str | None, seed: int, folds: int) -> Folds:
        groups = pd.factorize(table[self.column])[0]
        if (found := len(set(groups))) < 3:
            raise PrepError(
                f"Cross-validation needs at least 3 groups, and the training rows have {found} in "
                f"{quote(self.column)}. Choose a finer group column."
            )
        splitter = GroupKFold(min(folds, found), shuffle=True, random_state=seed)
        return _labelled(table, splitter.split(groups, groups=groups))


class TimeSplit(Split):
    """For forecasting: train on the past and test on the latest rows. Rows with no time train."""

    method: Literal["time"] = "time"
    title = "By time"
    column: str = option(..., "Time column", "A date or a number that grows with time.")

    def mentions(self) -> list[Mention]:
        return [Mention((), self.column, ("number", "date"))]

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> HoldOut:
        if table[self.column].nunique() < 2:
            raise PrepError(
                f"{quote(self.column)} has fewer than two times. Split by another column."
            )
        return HoldOut(split_by_time, {"test_size": self.test_size}, self.column)

    def folds(self, table: pd.DataFrame, classes: str | None, seed: int, folds: int) -> Folds:
        moments, distinct = pd.factorize(table[self.column], sort=True)
        if len(distinct) < 4:
            raise PrepError(
                f"Cross-validation needs at least 4 times, and the training rows have "
                f"{len(distinct)} in {quote(self.column)}. Choose a finer time column."
            )
        spans = TimeSeriesSplit(min(folds, len(distinct) - 1)).split(distinct)
        masks = [
            (moments <= past[-1], (moments >= later[0]) & (moments <= later[-1]))
            for past, later in spans
        ]
        return _labelled(table, masks)
