"""Scoring the training rows with a detector, and removing or flagging those beyond the cut."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import pandas as pd
from pydantic import Field
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

from preplab.codegen.formatting import function
from preplab.codegen.printer import Code, Printer
from preplab.fast.detectors import fit_detector
from preplab.portable.detecting import OutlierFlag, put_back
from preplab.runtime.names import unique_names
from preplab.runtime.settings import Settings
from preplab.steps.inputs import StepInput
from preplab.steps.operations import FittedOperation, FittedRoute, Operation
from preplab.steps.routes import Route, steps_of
from preplab.steps.row_actions import Removal

FOOTING = "# Filled, or rows with gaps would look isolated. Scaled, so that units do not matter."


class PutBack(Settings):
    digest: str = Field(description="The SHA-256 of the file that the rows belong to.")
    rows: list[int] = Field(description="Rows of the table, from 1, that are no outliers.")

    def code(self, printer: Printer) -> str:
        digest = printer.constant("PUT_BACK_FILE", repr(self.digest))
        return printer.call(put_back, "path", digest, printer.constant("PUT_BACK", repr(self.rows)))


@dataclass(frozen=True)
class Scores:
    """A fitted detector, and how it scored the training rows. Lower is more unusual."""

    detector: Any
    columns: list[str]
    values: pd.Series


def score_rows(detector: Any, table: pd.DataFrame) -> Scores:
    return Scores(detector, list(table), pd.Series(fit_detector(detector, table), table.index))


@dataclass(frozen=True)
class Verdict:
    """The training rows beyond the cut, less those that the user has `overruled`.

    `detector` is fitted, and its `predict` makes the same cut.
    """

    scores: Scores
    cut: float
    detector: Any
    flagged: pd.Index
    overruled: pd.Index
    put_back: PutBack | None

    @classmethod
    def of(cls, scores: Scores, cut: float, parameters: dict, put_back: PutBack | None) -> Self:
        *footing, last = steps_of(scores.detector)
        last = copy.copy(last).set_params(**parameters)
        if hasattr(last, "offset_"):
            last.offset_ = cut
        detector = make_pipeline(*footing, last) if footing else last
        beyond = scores.values.index[scores.values.to_numpy() < cut]
        overruled = (beyond + 1).isin(put_back.rows if put_back else [])
        return cls(scores, cut, detector, beyond[~overruled], beyond[overruled], put_back)

    def removal(self) -> Removal:
        about = "Drop the unusual training rows. Test rows are never removed."
        detector = clone(self.detector)
        code = partial(_removing_code, detector, self.scores.columns, self.put_back, about)
        return Removal(self.flagged, "outlier", about, code, steps_of(detector)[-1])


def _removing_code(
    detector: Any, columns: list[str], put_back: PutBack | None, about: str, printer: Printer
) -> Code:
    *footing, last = map(printer.code, steps_of(detector))
    lines = [f"detector = {last}"]
    if footing:
        chain = printer.call(make_pipeline, *footing, "model")
        lines = [f"model = {last}", FOOTING, f"detector = {chain}"]
    usual = f"detector.fit_predict(train[{printer.columns(columns, 'JUDGED')}]) == 1"
    if not put_back:
        removing = function("remove_outliers(train)", about, [*lines, f"return train[{usual}]"])
        return Code(["train = remove_outliers(train)"], [removing])
    lines.append(f"return train[({usual}) | train.index.isin(spared)]")
    removing = function("remove_outliers(train, spared)", about, lines)
    return Code([f"train = remove_outliers(train, {put_back.code(printer)})"], [removing])


@dataclass(frozen=True)
class FlagOperation(Operation):
    """Takes the flags from a verdict, whose scores are remembered, instead of fitting anew."""

    verdict: Callable[[StepInput], Verdict] | None = None

    def run(
        self, data: StepInput, routes: Sequence[Route] | None = None
    ) -> tuple[FittedOperation, pd.DataFrame]:
        assert self.verdict is not None
        verdict, (name,) = self.verdict(data), unique_names(["outlier"], {*data.taken, *data.types})
        flag = OutlierFlag(clone(verdict.detector), name).set_output(transform="pandas")
        flag.detector_, columns = verdict.detector, verdict.scores.columns
        route = Route(flag, columns, "judged", joint=True, mixes=True)
        fitted = FittedRoute(route, [name], {column: [name] for column in columns})
        amend = verdict.put_back and partial(_unflagging_code, name, verdict.put_back)
        flags = data.table.index.isin(verdict.flagged).astype("uint8")
        return (
            FittedOperation(self, [fitted], list(data.table), len(data.table), amend=amend or None),
            pd.DataFrame({name: flags}, data.table.index),
        )


def _unflagging_code(name: str, put_back: PutBack, printer: Printer) -> list[str]:
    return [f"features.loc[features.index.isin({put_back.code(printer)}), {name!r}] = 0"]
