"""Cross-validation in which the whole recipe is refitted inside every fold."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from preplab.engine.fitted_recipe import FittedRecipe
from preplab.engine.readiness import obstacles
from preplab.engine.rows import Partition
from preplab.engine.run import Run
from preplab.portable.sampling import sample_rows
from preplab.recipe.schema import Recipe
from preplab.runtime import limits
from preplab.runtime.cache import Cache, key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import checking_only
from preplab.runtime.words import count, quote
from preplab.steps.operations import FittedOperation
from preplab.steps.split import RandomSplit

MODELS = {
    "linear": "Linear model",
    "neighbours": "Nearest neighbours",
    "boosting": "Gradient boosting",
}
UNCLEAR = "no clear difference"
MOST_ROWS, MOST_CELLS, MOST_CLASSES, FEWEST_ROWS = 10_000, 1_000_000, 50, 20


def build_model(
    name: str, task: str | None, shape: tuple[int, int], classes: int, seed: int
) -> Any:
    neighbours = min(10, shape[0])
    if task == "regression":
        return {
            "linear": RidgeCV(np.logspace(-3, 4, 15)),
            "neighbours": KNeighborsRegressor(neighbours),
            "boosting": HistGradientBoostingRegressor(max_iter=60, max_bins=63, random_state=seed),
        }[name]
    # Newton's method needs no scaling, so scores compare the data and not the solver's patience.
    solver = "newton-cholesky" if shape[1] * (classes if classes > 2 else 1) <= 500 else "lbfgs"
    return {
        "linear": LogisticRegression(solver=solver, max_iter=200),
        "neighbours": KNeighborsClassifier(neighbours),
        "boosting": HistGradientBoostingClassifier(max_iter=60, max_bins=63, random_state=seed),
    }[name]


def predict(model: Any, rows: np.ndarray) -> np.ndarray:
    """Amounts, or a column of chances for each class."""
    return model.predict_proba(rows) if hasattr(model, "classes_") else model.predict(rows)


def score_predictions(model: Any, predicted: np.ndarray, truth: np.ndarray) -> float:
    if len(set(truth)) < 2:
        return np.nan
    if not hasattr(model, "classes_"):
        return float(r2_score(truth, predicted))
    seen = [(place, label) for place, label in enumerate(model.classes_) if label in truth]
    return float(np.mean([roc_auc_score(truth == c, predicted[:, at]) for at, c in seen] or np.nan))


@contextmanager
def ignoring_model_warnings() -> Iterator[None]:
    """The filters belong to the process, so this goes round the threads, not in them."""
    with warnings.catch_warnings():
        for unscaled_or_rare in (ConvergenceWarning, RuntimeWarning, UserWarning):
            warnings.simplefilter("ignore", unscaled_or_rare)
        yield


def for_each_fold[Item, Result](
    work: Callable[[Item], Result], folds: Sequence[Item]
) -> list[Result]:
    with checking_only(), ignoring_model_warnings():
        return in_threads(work, folds, "Scoring")


def baseline_of(recipe: Recipe) -> Recipe:
    """The least that a model needs, on the same rows and columns."""
    fill = {"numbers": {"method": "mean"}, "categories": {"method": "own_level"}}
    return recipe.without_steps().edit({("impute",): fill}).with_step("encode")


def as_matrices(*parts: pd.DataFrame) -> list[np.ndarray]:
    if found := obstacles(*parts):
        raise PrepError(f"A model would refuse this data: {'; '.join(found)}.")
    return [part.to_numpy(dtype="float64") for part in parts]


@dataclass(frozen=True)
class FoldFit:
    """What was learned in a fold, and said of its held-out `rows`.

    It has no models if the rows to learn from have only one value of the target.
    """

    recipe: FittedRecipe
    rows: pd.Index
    train: np.ndarray
    y: np.ndarray
    test: np.ndarray
    truth: np.ndarray
    models: dict[str, Any]
    predicted: dict[str, np.ndarray]

    def scores(self, models: list[str]) -> dict[str, float]:
        if not self.models:
            return dict.fromkeys(models, np.nan)
        return {m: score_predictions(self.models[m], self.predicted[m], self.truth) for m in models}


def by_model(scores: list[dict[str, float]]) -> dict[str, np.ndarray]:
    """Each fold's scores, as each model's."""
    result = {name: np.array([fold[name] for fold in scores]) for name in scores[0]}
    if any(np.isfinite(values).sum() < 2 for values in result.values()):
        raise PrepError("The target hardly varies within the folds, so no score can be given.")
    return result


class CrossValidation:
    """Fixed folds of the training rows, on which any recipe for the table can be scored."""

    def __init__(self, run: Run, folds: int = 5, repeats: int = 1) -> None:
        self.run, self.cache = run, Cache(min(limits.memory_budget() // 8, 2**29))
        partition, roles = run.split_rows(), run.roles
        self.metric = "R²" if run.input(run.start).need_target("Scoring") == "regression" else "AUC"
        most = max(1000, min(MOST_ROWS, MOST_CELLS // max(1, len(roles.features))))
        self.rows = sample_rows(pd.DataFrame(index=partition.train), most, run.recipe.seed).index
        self.available, table = len(partition.train), run.table.frame.loc[self.rows]
        self.classes = table[roles.target].nunique() if roles.classes else 0
        if len(self.rows) < FEWEST_ROWS:
            raise PrepError(
                f"Scoring needs {FEWEST_ROWS} training rows, and there are {len(self.rows)}."
            )
        if self.classes > MOST_CLASSES:
            raise PrepError(
                f"{quote(roles.target)} has {self.classes:,} classes, and scoring handles "
                f"{MOST_CLASSES}. If it is an amount, make the task regression."
            )
        split = run.recipe.split or RandomSplit()
        seeds = range(run.recipe.seed, run.recipe.seed + (1 if split.method == "time" else repeats))
        pairs = [pair for seed in seeds for pair in split.folds(table, roles.classes, seed, folds)]
        self.folds = [Partition(train, test, {}) for train, test in pairs]

    @property
    def basis(self) -> str:
        rows = count(self.available, "training row")
        if len(self.rows) < self.available:
            rows = f"a seeded sample of {len(self.rows):,} of the {rows}"
        way = (self.run.recipe.split or RandomSplit()).title.lower()
        return f"{rows}, split {way} into {len(self.folds)} folds"

    def estimate(self, values: np.ndarray) -> Estimate:
        return Estimate.of(values, float(np.mean([len(f.test) / len(f.train) for f in self.folds])))

    def score(self, recipe: Recipe, models: list[str]) -> dict[str, np.ndarray]:
        """Each model's score in each fold."""
        return by_model(self.score_folds([(recipe, fold) for fold in self.folds], models))

    def fit(self, recipe: Recipe, models: list[str]) -> list[FoldFit]:
        """The fits that `score` rests on."""
        return for_each_fold(lambda fold: self.fit_fold(recipe, fold, models), self.folds)

    def prepared(
        self, recipe: Recipe, fold: Partition
    ) -> tuple[FittedRecipe, pd.Index, list[np.ndarray]]:
        """A fold's fitted recipe, the rows that a model learns from, and its two inputs."""

        def remembered(operation: FittedOperation, table: pd.DataFrame) -> pd.DataFrame:
            key = key_of(operation.key, "held out", hash(fold.test.to_numpy().tobytes()))
            return self.cache.get(key, lambda: operation.transform(table))

        run = self.fold_run(recipe, fold)
        stage, rows = run.stage(), run.table.frame.loc[fold.test]
        fitted = run.fitted_recipe(stage)
        held_out = fitted.features(rows, remembered)
        return fitted, stage.features.index, as_matrices(stage.output, held_out)

    def fold_run(self, recipe: Recipe, fold: Partition) -> Run:
        return Run(self.run.source, self.run.table, recipe, self.cache, fold)

    def score_folds(
        self, tasks: list[tuple[Recipe, Partition]], models: list[str]
    ) -> list[dict[str, float]]:
        return for_each_fold(lambda task: self.fit_fold(*task, models).scores(models), tasks)

    def fit_fold(self, recipe: Recipe, fold: Partition, models: list[str]) -> FoldFit:
        run, (fitted, rows, (train, test)) = self.run, self.prepared(recipe, fold)
        y, truth = (np.asarray(run.target(part)) for part in (rows, fold.test))
        settings = (run.roles.task, train.shape, self.classes, recipe.seed)
        can_learn = len(set(y)) > 1
        fits = {name: build_model(name, *settings).fit(train, y) for name in models if can_learn}
        predicted = {name: predict(model, test) for name, model in fits.items()}
        return FoldFit(fitted, fold.test, train, y, test, truth, fits, predicted)


@dataclass(frozen=True)
class Estimate:
    """A mean over folds, and half the width of its 95% interval."""

    mean: float
    margin: float

    @classmethod
    def of(cls, values: np.ndarray, held_out_ratio: float) -> Estimate:
        """`held_out_ratio` is the scored rows for each row that was learned from."""
        # Folds share training rows, so the plain error is too small (Nadeau and Bengio, 2003).
        values = values[np.isfinite(values)]
        if (folds := len(values)) < 2:
            return cls(float(values.sum()), np.inf)
        error = values.std(ddof=1) * np.sqrt(1 / folds + held_out_ratio)
        return cls(float(values.mean()), float(stats.t.ppf(0.975, folds - 1) * error))

    @property
    def verdict(self) -> str:
        """For a difference in score. One under 0.001 is too small to matter, however sure."""
        if abs(self.mean) <= max(self.margin, 0.001):
            return UNCLEAR
        return "helps" if self.mean > 0 else "hurts"
