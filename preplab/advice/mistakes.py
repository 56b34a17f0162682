"""How far a model is off on rows that it did not learn from, and on which most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from preplab.advice.scoring import FoldFit
from preplab.advice.target_units import TargetUnits, target_units
from preplab.engine.run import Run
from preplab.runtime.words import number

MOST_LISTED = 10


def percent(share: float) -> str:
    return f"{share:.1%}" if abs(share) < 10 else f"{number(100 * share)}%"


def class_name(label: object) -> str:
    return f"{label:.0f}" if isinstance(label, float) else str(label)


@dataclass(frozen=True)
class AmountMistakes:
    """`rows` has the `actual` and `predicted` target, and the `guess` that needs no model."""

    model: str
    rows: pd.DataFrame
    units: TargetUnits

    @cached_property
    def in_units(self) -> pd.DataFrame:
        restored = self.units.restore(self.rows.to_numpy())
        return pd.DataFrame(restored, self.rows.index, self.rows.columns)

    def _misses(self, column: str = "predicted") -> pd.Series:
        return self.in_units[column] - self.in_units["actual"]

    @property
    def average_error(self) -> float:
        return float(self._misses().abs().mean())

    @property
    def guessing_error(self) -> float:
        return float(self._misses("guess").abs().mean())

    @property
    def median_error(self) -> str:
        if self.units.is_relative:
            return percent((self._misses() / self.in_units["actual"]).abs().median())
        return number(self._misses().abs().median())

    @property
    def _squares(self) -> pd.Series:
        """On the scale that the model learns and is scored on."""
        return (self.rows["predicted"] - self.rows["actual"]) ** 2

    @property
    def worst(self) -> pd.Index:
        return self._squares.nlargest(MOST_LISTED).index

    @property
    def worst_share(self) -> float:
        """Of the squared error."""
        total = self._squares.sum()
        return float(self._squares[self.worst].sum() / total) if total else 0.0

    def cells(self) -> dict[str, str]:
        return {"Average error": number(self.average_error)}

    def worst_table(self) -> pd.DataFrame:
        rows, misses = self.in_units.loc[self.worst], self._misses()[self.worst]
        sizes = (
            (misses / rows["actual"]).abs().map(percent)
            if self.units.is_relative
            else misses.abs().map(number)
        )
        return pd.DataFrame(
            {
                "Row": rows.index + 1,
                "Actual": rows["actual"].map(number),
                "Predicted": rows["predicted"].map(number),
                "Off by": sizes + np.where(misses > 0, " too high", " too low"),
            }
        )


@dataclass(frozen=True)
class ClassMistakes:
    """As for amounts, and with the `chance` that the model gave the actual class."""

    model: str
    rows: pd.DataFrame

    @property
    def wrong(self) -> pd.DataFrame:
        return self.rows[self.rows["predicted"] != self.rows["actual"]]

    @property
    def accuracy(self) -> float:
        return 1 - len(self.wrong) / len(self.rows)

    @property
    def guessing_accuracy(self) -> float:
        return float((self.rows["guess"] == self.rows["actual"]).mean())

    @property
    def worst(self) -> pd.Index:
        return self.wrong["chance"].nsmallest(MOST_LISTED).index

    def cells(self) -> dict[str, str]:
        return {"Rows right": percent(self.accuracy)}

    def worst_table(self) -> pd.DataFrame:
        rows = self.rows.loc[self.worst]
        return pd.DataFrame(
            {
                "Row": rows.index + 1,
                "Actual": rows["actual"].map(class_name),
                "Predicted": rows["predicted"].map(class_name),
                "Chance of actual": rows["chance"].map(percent),
            }
        )


Mistakes = AmountMistakes | ClassMistakes


def mistakes_of(run: Run, fits: Sequence[FoldFit], model: str) -> Mistakes:
    said = _classes if run.roles.classes else _amounts
    rows = pd.concat(
        pd.DataFrame({"actual": fit.truth, **said(fit, model)}, fit.rows) for fit in fits
    ).sort_index()
    if run.roles.classes:
        return ClassMistakes(model, rows)
    return AmountMistakes(model, rows, target_units(run))


def _amounts(fit: FoldFit, model: str) -> dict[str, Any]:
    return {"predicted": fit.predicted[model], "guess": np.median(fit.y)}


def _classes(fit: FoldFit, model: str) -> dict[str, Any]:
    classes, chances = fit.models[model].classes_, fit.predicted[model]
    return {
        "predicted": classes[chances.argmax(axis=1)],
        "guess": pd.Series(fit.y).mode()[0],
        "chance": (chances * (fit.truth[:, None] == classes)).sum(axis=1),
    }
