"""What a fast path is."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from preplab.fast.moments import Moments

ANY = object()


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(kind).parameters.items()}


class FastPath:
    """The stock call. A path overrides what it does quicker, and says what it `handles`.

    That has, for each class, the values that each parameter may take, or ANY. A parameter that is
    not named must have its default.
    """

    handles: ClassVar[Mapping[type, Mapping[str, Any]]] = {}

    def accepts(self, estimator: Any, table: pd.DataFrame) -> bool:
        return has_only(estimator, self.handles[type(estimator)])

    def knowing(self, moments: Moments | None) -> FastPath:
        """The path for a table whose means and products have been worked out already."""
        return self

    def fit(self, estimator: Any, table: pd.DataFrame, y: Any) -> None:
        with np.errstate(invalid="ignore", divide="ignore"):  # Empty and constant columns.
            estimator.fit(table, y)

    def transform(self, estimator: Any, table: pd.DataFrame) -> pd.DataFrame:
        return estimator.transform(table)

    def fit_transform(self, estimator: Any, table: pd.DataFrame, y: Any) -> pd.DataFrame:
        self.fit(estimator, table, y)
        return self.transform(estimator, table)


def has_only(estimator: Any, allowed: Mapping[str, Any]) -> bool:
    kind: Any = type(estimator)
    for name, default in _defaults(kind).items():
        value, choices = getattr(estimator, name), allowed.get(name, [default])
        if choices is not ANY and not any(_same(value, choice) for choice in choices):
            return False
    return True


def twin(estimator: Any, kind: type) -> Any:
    """What an estimator has learned, in a subclass that does some of its work more quickly."""
    quick = kind()
    vars(quick).update(vars(estimator))
    return quick


def _same(value: Any, choice: Any) -> bool:
    return value is choice or (type(value) is type(choice) and value == choice)


class _Stock(FastPath):
    def fit_transform(self, estimator: Any, table: pd.DataFrame, y: Any) -> pd.DataFrame:
        with np.errstate(invalid="ignore", divide="ignore"):
            return estimator.fit_transform(table, y)


STOCK = _Stock()
