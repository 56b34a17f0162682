"""The target, and the rows that are held out for testing."""

import math
from functools import partial
from typing import Any, Literal

import pandas as pd
from pydantic import Field
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, TimeSeriesSplit

from preplab.portable.splitting import (
    hold_out_at_random,
    hold_out_by_class,
    hold_out_groups,
    hold_out_latest,
)
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings, option
from preplab.runtime.words import count, quote
from preplab.steps.base import Method, Task

Folds = list[tuple[pd.Index, pd.Index]]


class Target(Settings):
    column: str = Field(description="The column to predict.")
    task: Task | None = Field(None, description="Classes or amounts. Detected if left out.")
    encode: bool = option(False, "Label-encode the target", "Write its classes as 0, 1, 2, …")


class Split(Method):
    test_size: float = option(0.2, "Test share", "The share that is held out.", gt=0, lt=1)

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> partial:
        """The call that marks the test rows. `classes` names a target with classes."""
        raise NotImplementedError

    def folds(self, table: pd.DataFrame, classes: str | None, seed: int, folds: int) -> Folds:
        """Cross-validation folds that are as strict as this split."""
        raise NotImplementedError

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

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> partial:
        self._need_two_sides(len(table), "row")
        if classes:
            sizes = table[classes].value_counts().loc[lambda sizes: sizes > 1]
            test = math.ceil(sizes.sum() * self.test_size)
            if 1 < len(sizes) <= min(test, sizes.sum() - test):
                return partial(
                    hold_out_by_class, column=classes, test_size=self.test_size, seed=seed
                )
        return partial(hold_out_at_random, test_size=self.test_size, seed=seed)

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

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> partial:
        self._need_two_sides(table[self.column].nunique(dropna=False), "group")
        return partial(hold_out_groups, column=self.column, test_size=self.test_size, seed=seed)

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

    def hold_out(self, table: pd.DataFrame, classes: str | None, seed: int) -> partial:
        if table[self.column].nunique() < 2:
            raise PrepError(
                f"{quote(self.column)} has fewer than two times. Split by another column."
            )
        return partial(hold_out_latest, column=self.column, test_size=self.test_size)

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
