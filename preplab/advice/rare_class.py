"""How much of a rare class the models catch, with and without class weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.metrics import average_precision_score

from preplab.advice.mistakes import class_name, percent
from preplab.advice.scoring import MODELS, FoldFit, for_each_fold, predict
from preplab.runtime.progress import report

# Of an even share, so under 20% with two classes.
RARE_BELOW, FEWEST_CASES = 0.4, 5


@dataclass(frozen=True)
class Catch:
    """The counts are of all folds together, and `average_precision` is their mean."""

    caught: int
    false_alarms: int
    average_precision: float


@dataclass(frozen=True)
class RareClass:
    """`cases` of the scored `rows` are of this class. `weighted` lacks models that take none."""

    name: str
    cases: int
    rows: int
    plain: dict[str, Catch]
    weighted: dict[str, Catch]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "Model": title,
                "Class weights": weights,
                "Recall": percent(catch.caught / self.cases),
                "Caught": f"{catch.caught:,} of {self.cases:,}",
                "False alarms": f"{catch.false_alarms:,}",
                "Average precision": f"{catch.average_precision:.3f}",
            }
            for name, title in MODELS.items()
            for weights, catches in (("without", self.plain), ("with", self.weighted))
            if (catch := catches.get(name))
        )


def rare_class_of(target: pd.Series) -> Any:
    """The rarest class with enough rows to judge by, or None if that is not rare."""
    sizes = target.value_counts().loc[lambda sizes: sizes >= FEWEST_CASES]
    if len(sizes) < 2 or sizes.min() >= RARE_BELOW * sizes.mean():
        return None
    return sizes.idxmin()


def catch_rare_class(label: Any, fits: Sequence[FoldFit]) -> RareClass | None:
    if not (cases := sum(int((fit.truth == label).sum()) for fit in fits)):
        return None
    report("Scoring with class weights")
    weighted = for_each_fold(_with_weights, fits)
    return RareClass(
        class_name(label),
        cases,
        sum(len(fit.rows) for fit in fits),
        {m: _catch(label, fits, m, [fit.predicted[m] for fit in fits]) for m in fits[0].models},
        {m: _catch(label, fits, m, [fold[m] for fold in weighted]) for m in weighted[0]},
    )


def _with_weights(fit: FoldFit) -> dict[str, np.ndarray]:
    return {
        name: predict(
            clone(model).set_params(class_weight="balanced").fit(fit.train, fit.y), fit.test
        )
        for name, model in fit.models.items()
        if "class_weight" in model.get_params()
    }


def _catch(label: Any, fits: Sequence[FoldFit], model: str, chances: list[np.ndarray]) -> Catch:
    caught, false_alarms, precisions = 0, 0, []
    for fit, fold in zip(fits, chances, strict=True):
        is_its_column, is_case = fit.models[model].classes_ == label, fit.truth == label
        is_flagged = is_its_column[fold.argmax(axis=1)]
        caught += int((is_flagged & is_case).sum())
        false_alarms += int((is_flagged & ~is_case).sum())
        if is_case.any():
            precisions.append(average_precision_score(is_case, fold @ is_its_column))
    return Catch(caught, false_alarms, float(np.mean(precisions)))
