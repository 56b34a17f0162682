"""Outliers: score the training rows, then remove, flag or clip the unusual ones."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, StrictFloat, StrictInt
from sklearn.ensemble import IsolationForest
from sklearn.impute import SimpleImputer
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from preplab.portable.detecting import DistinctLOF, Fences
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import ANY_METHOD, option, usually
from preplab.steps.base import Action, Mention, Method, Step
from preplab.steps.inputs import StepInput, need_sizes
from preplab.steps.operations import Operation
from preplab.steps.routes import Route
from preplab.steps.row_actions import RowAction
from preplab.steps.verdicts import FlagOperation, PutBack, Scores, Verdict, score_rows

USUAL_SHARE = 0.01
CountOrShare = Annotated[StrictInt, Field(ge=1)] | Annotated[StrictFloat, Field(gt=0, le=1)]
Share = Annotated[float, Field(gt=0, le=0.5)]
REMOVE_OR_FLAG = "Remove the training rows, or keep them and add an `outlier` column."
CONTAMINATION = "The share of training rows to call outliers."
FENCE_ACTION = f"{REMOVE_OR_FLAG} Clip pulls values in to the limits, in test and new rows too."


class Detector(Method, Step):
    """`estimator` scores rows, and `cut` says which scores are outliers."""

    purpose = "A few wild rows can bend every mean and range. Test rows are never removed."
    action: str
    columns: list[str] | None = option(
        None, "Columns", "The number columns to judge by. Default: all.", more=True, min_length=1
    )
    put_back: PutBack | None = Field(None, description="Rows that were put back by hand.")
    # Settings that move only the cut, so that changing one needs no new scores.
    cut_settings: ClassVar[set[str]] = {"put_back", "contamination", "factor", "threshold"}

    def cut(self, scores: np.ndarray) -> tuple[float, dict[str, Any]]:
        """The score below which rows are outliers, and the detector's parameters for that."""
        raise NotImplementedError

    def judged(self, data: StepInput) -> StepInput:
        chosen = [n for n in data.sources("number") if self.columns is None or n in self.columns]
        if not (filled := [name for name in chosen if data.table[name].count()]):
            raise PrepError(
                "Finding outliers needs a number feature with values in it, and there is none. "
                "Check the types and roles on the Data page, or turn this step off."
            )
        return data.only(filled)

    def _scores_key(self, data: StepInput) -> str:
        return key_of(data.key, "scores", self.model_dump(exclude={"action", *self.cut_settings}))

    def scores(self, data: StepInput) -> Scores:
        def score() -> Scores:
            judged = self.judged(data)
            return score_rows(self.estimator(judged), judged.table)

        return data.cache.get(self._scores_key(data), score)

    def groundwork(self, data: StepInput) -> tuple[str, Callable[[], object]]:
        return self._scores_key(data), partial(self.scores, data)

    def verdict(self, data: StepInput) -> Verdict:
        """The rows put back by hand mean nothing in any other file, nor when values are clipped."""
        scores, saved = self.scores(data), self.put_back
        applies = saved and self.action != "clip" and saved.digest == data.source.digest
        return Verdict.of(scores, *self.cut(scores.values.to_numpy()), saved if applies else None)

    def actions(self) -> list[Action]:
        if self.action == "remove":
            return [RowAction(lambda data: self.verdict(data).removal())]
        if self.action == "flag":
            about = "Mark the unusual rows, as judged against the training rows."
            return [FlagOperation("flag", about, lambda _: [], "beside", self.verdict)]
        about = "Pull extreme values in to limits learned from the training rows."
        return [Operation("clip", about, self._clip)]

    def _clip(self, data: StepInput) -> list[Route]:
        judged = self.judged(data)
        return [Route(self.estimator(judged), list(judged.table), "clipped")]

    def mentions(self) -> Iterator[Mention]:
        return (Mention(("columns",), name, ("number",)) for name in self.columns or [])

    def describe(self) -> str:
        return f"{self.title}, {self.action}"


def _cut_at_share(scores: np.ndarray, share: float) -> tuple[float, dict[str, Any]]:
    return float(np.percentile(scores, 100 * share)), {"contamination": share}


def on_a_common_footing(detector: Any, data: StepInput) -> Pipeline:
    need_sizes(data.table, "Finding outliers")
    # Filled, or rows with gaps would look isolated. Standardised, because the forest works in
    # single precision and distances depend on units.
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), detector)


class Forest(Detector):
    """Finds rows that are odd across many columns at once. A good first choice."""

    method: Literal["isolation_forest"] = "isolation_forest"
    title = "Isolation Forest"
    formula = r"s(x) = 2^{-E[h(x)]/c(n)},\ h = \text{random cuts to isolate } x"
    action: Literal["remove", "flag"] = option("remove", "Action", REMOVE_OR_FLAG)
    contamination: Share | Literal["auto"] = option(
        USUAL_SHARE,
        "Contamination",
        f"{CONTAMINATION} `auto` is no estimate, but a fixed cut at score 0.5.",
    )
    n_estimators: int = option(100, "Trees", "More give steadier scores.", more=True, ge=1, le=2000)
    max_samples: CountOrShare = option(256, "Samples", "The rows that each tree sees.", more=True)
    max_features: CountOrShare = option(
        1.0,
        "Features",
        "The columns drawn for each tree, not for each cut. A count of 1 is "
        "one; a share of 1.0 is all.",
        more=True,
    )

    def estimator(self, data: StepInput) -> Pipeline:
        rows, columns = data.table.shape
        samples, features = self.max_samples, self.max_features
        forest = IsolationForest(
            n_estimators=self.n_estimators,
            max_samples=min(samples, rows)
            if isinstance(samples, int) or samples * rows >= 1
            else 1,
            max_features=min(features, columns),
            random_state=data.seed,
        )
        if forest.max_samples == min(256, rows) and isinstance(samples, int):
            forest.set_params(max_samples="auto")  # The same, and right for fewer rows too.
        return on_a_common_footing(forest, data)

    def cut(self, scores: np.ndarray) -> tuple[float, dict[str, Any]]:
        if self.contamination != "auto":
            return _cut_at_share(scores, self.contamination)
        if scores.max() < -0.5:  # Every row is beyond the fixed cut, so it says nothing.
            return _cut_at_share(scores, USUAL_SHARE)
        return -0.5, {"contamination": "auto"}


class LocalDensity(Detector):
    """Finds rows that are lonelier than their neighbours. Good when the data forms clusters."""

    method: Literal["lof"] = "lof"
    title = "Local Outlier Factor"
    formula = r"\text{LOF}(x) = \frac{\text{density of its neighbours}}{\text{density at } x}"
    action: Literal["remove", "flag"] = option("remove", "Action", REMOVE_OR_FLAG)
    contamination: Share = option(USUAL_SHARE, "Contamination", CONTAMINATION)
    n_neighbors: int = option(20, "Neighbours", "How local it looks.", more=True, ge=1, le=500)
    sample: int = option(
        10_000,
        "Rows to learn from",
        "Every row is compared with these. Fewer are quicker, but a cluster that has fewer of them "
        "than there are neighbours looks like outliers.",
        more=True,
        ge=2,
        le=100_000,
    )

    def estimator(self, data: StepInput) -> Pipeline:
        table, neighbours, sample = data.table, self.n_neighbors, self.sample
        is_small = neighbours < len(table) <= sample
        # The stock class cannot score the rows that it learned from together with new ones.
        if (
            self.action == "remove"
            and is_small
            and not table.fillna(table.median()).duplicated().any()
        ):
            return on_a_common_footing(LocalOutlierFactor(neighbours), data)
        return on_a_common_footing(DistinctLOF(neighbours, "auto", sample, data.seed), data)

    def _scores_key(self, data: StepInput) -> str:
        is_small = len(data.table) <= self.sample
        return key_of(super()._scores_key(data), is_small and self.action)

    def cut(self, scores: np.ndarray) -> tuple[float, dict[str, Any]]:
        return _cut_at_share(scores, self.contamination)


class QuartileRule(Detector):
    """The box plot's rule, one column at a time. Easy to explain, but strict on skewed columns."""

    method: Literal["iqr"] = "iqr"
    title = "IQR rule"
    formula = r"x < Q_1 - k \cdot \text{IQR} \ \text{ or } \ x > Q_3 + k \cdot \text{IQR}"
    action: Literal["remove", "flag", "clip"] = option("remove", "Action", FENCE_ACTION)
    factor: float = option(1.5, "Factor", "IQRs beyond the quartiles: 3 is far out.", gt=0)

    def estimator(self, data: StepInput) -> Fences:
        return Fences("iqr", self.factor)

    def cut(self, scores: np.ndarray) -> tuple[float, dict[str, Any]]:
        return -self.factor, {"factor": self.factor}


class ZScoreRule(Detector):
    """Distance from the mean, one column at a time. For bell-shaped columns."""

    method: Literal["z_score"] = "z_score"
    title = "Z-score rule"
    formula = r"|x - \mu| > k \sigma"
    action: Literal["remove", "flag", "clip"] = option("remove", "Action", FENCE_ACTION)
    threshold: float = option(3.0, "Threshold", "Standard deviations from the mean.", gt=0)

    def estimator(self, data: StepInput) -> Fences:
        need_sizes(data.table, "The z-score")
        return Fences("z_score", self.threshold)

    def cut(self, scores: np.ndarray) -> tuple[float, dict[str, Any]]:
        return -self.threshold, {"factor": self.threshold}


AnyDetector = Annotated[Detector, ANY_METHOD, usually("isolation_forest")]
