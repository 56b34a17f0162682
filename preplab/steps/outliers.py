"""Outliers: score the training rows, then remove, flag or clip the unusual ones."""

from functools import partial
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StrictFloat, StrictInt
from sklearn.ensemble import IsolationForest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from preplab.portable.detecting import DistinctLOF, Fences, cut_at_score, cut_at_share
from preplab.portable.routing import on
from preplab.runtime.errors import PrepError
from preplab.runtime.settings import Settings, option
from preplab.steps.base import Method, Operation, StepInput

LOF_SAMPLE = 10_000
CountOrShare = Annotated[StrictInt, Field(ge=1)] | Annotated[StrictFloat, Field(gt=0, le=1)]
Share = Annotated[float, Field(gt=0, le=0.5)]
REMOVE_OR_FLAG = "Remove the training rows, or keep them and add an `outlier` column."
CONTAMINATION = "The share of training rows to call outliers."
FENCE_ACTION = f"{REMOVE_OR_FLAG} Clip pulls values in to the limits, in test and new rows too."


class PutBack(Settings):
    digest: str = Field(description="The SHA-256 of the file that the rows belong to.")
    rows: list[int] = Field(description="Rows of the table, from 1, that are no outliers.")


class Detector(Method):
    """`estimator` scores rows, and `cut` says which scores are outliers."""

    action: str
    columns: list[str] | None = option(
        None, "Columns", "The number columns to judge by. Default: all.", more=True, min_length=1
    )
    put_back: PutBack | None = Field(None, description="Rows that were put back by hand.")
    # Settings that move only the cut, so that changing one needs no new scores.
    cut_settings: ClassVar[set[str]] = {
        "action",
        "put_back",
        "contamination",
        "factor",
        "threshold",
    }

    def cut(self) -> partial:
        raise NotImplementedError

    def judged_columns(self, given: StepInput) -> list[str]:
        numbers = given.sources("number")
        chosen = [name for name in numbers if self.columns is None or name in self.columns]
        if not (filled := [name for name in chosen if given.table[name].count()]):
            raise PrepError(
                "Finding outliers needs a number feature with values in it, and there is none. "
                "Check the types and roles on the Data page, or turn this step off."
            )
        return filled

    def parts(self) -> list[Operation]:
        def clip(given: StepInput) -> Any:
            return on((self.estimator(given), self.judged_columns(given)))

        about = "Pull extreme values in to limits learned from the training rows."
        return [Operation("clip", about, clip)] if self.action == "clip" else []

    def describe(self) -> str:
        return f"{self.title}, {self.action}"


def on_a_common_footing(detector: Any) -> Pipeline:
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
        0.01,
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

    def estimator(self, given: StepInput) -> Pipeline:
        rows, columns = len(given.table), len(self.judged_columns(given))
        samples, features = self.max_samples, self.max_features
        forest = IsolationForest(
            n_estimators=self.n_estimators,
            max_samples=min(samples, rows)
            if isinstance(samples, int) or samples * rows >= 1
            else 1,
            max_features=min(features, columns),
            random_state=given.seed,
        )
        return on_a_common_footing(forest)

    def cut(self) -> partial:
        if self.contamination == "auto":
            return partial(cut_at_score, score=-0.5)
        return partial(cut_at_share, share=self.contamination)


class LocalDensity(Detector):
    """Finds rows that are lonelier than their neighbours. Good when the data forms clusters."""

    method: Literal["lof"] = "lof"
    title = "Local Outlier Factor"
    formula = r"\text{LOF}(x) = \frac{\text{density of its neighbours}}{\text{density at } x}"
    action: Literal["remove", "flag"] = option("remove", "Action", REMOVE_OR_FLAG)
    contamination: Share = option(0.01, "Contamination", CONTAMINATION)
    n_neighbors: int = option(20, "Neighbours", "How local it looks.", more=True, ge=1, le=500)

    def estimator(self, given: StepInput) -> Pipeline:
        return on_a_common_footing(DistinctLOF(self.n_neighbors, LOF_SAMPLE, given.seed))

    def cut(self) -> partial:
        return partial(cut_at_share, share=self.contamination)


class QuartileRule(Detector):
    """The box plot's rule, one column at a time. Easy to explain, but strict on skewed columns."""

    method: Literal["iqr"] = "iqr"
    title = "IQR rule"
    formula = r"x < Q_1 - k \cdot \text{IQR} \ \text{ or } \ x > Q_3 + k \cdot \text{IQR}"
    action: Literal["remove", "flag", "clip"] = option("remove", "Action", FENCE_ACTION)
    factor: float = option(1.5, "Factor", "IQRs beyond the quartiles: 3 is far out.", gt=0)

    def estimator(self, given: StepInput) -> Fences:
        return Fences("iqr", self.factor)

    def cut(self) -> partial:
        return partial(cut_at_score, score=-self.factor)


class ZScoreRule(Detector):
    """Distance from the mean, one column at a time. For bell-shaped columns."""

    method: Literal["z_score"] = "z_score"
    title = "Z-score rule"
    formula = r"|x - \mu| > k \sigma"
    action: Literal["remove", "flag", "clip"] = option("remove", "Action", FENCE_ACTION)
    threshold: float = option(3.0, "Threshold", "Standard deviations from the mean.", gt=0)

    def estimator(self, given: StepInput) -> Fences:
        return Fences("z_score", self.threshold)

    def cut(self) -> partial:
        return partial(cut_at_score, score=-self.threshold)
