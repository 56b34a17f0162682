"""The alternatives that a search tries, in order. Each is an edit of the best recipe so far."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from preplab.advice.scoring import CrossValidation
from preplab.engine.rows import Partition
from preplab.engine.run import Run
from preplab.recipe.schema import REMOVE, Edits, Recipe
from preplab.runtime.levels import levels_of
from preplab.runtime.words import listing
from preplab.steps.base import Step
from preplab.steps.ordering import natural_order
from preplab.steps.registry import STEPS
from preplab.steps.scale import Scale
from preplab.steps.select import Select

Move = tuple[str, Edits]
MOST_SPLINES = 40
SCALERS = {
    "log scaling": {"method": "log", "standardize": True},
    "quantile scaling": {"method": "quantile", "output": "normal"},
    "min-max scaling": {"method": "min_max", "range": [-1, 1]},
    "standard scaling": {"method": "standard"},
}
SPLINES = {
    "smooth": {"method": "spline", "n_knots": 4},
    "fine": {"method": "spline", "n_knots": 12, "degree": 2},
    "quantile": {"method": "spline", "n_knots": 6, "degree": 1, "knots": "quantile"},
    "very fine": {"method": "spline", "n_knots": 24, "degree": 1},
}


def moves(validation: CrossValidation, best: Callable[[], Recipe]) -> Iterator[Move]:
    """`best` is asked anew before each group of moves, so that they build on what has won."""
    run = validation.run
    table = run.table.frame.loc[validation.rows, list(run.roles.features)]
    kinds = {
        k: table[[n for n in table if run.roles.features[n] == k]]
        for k in ("number", "category", "date")
    }
    yield "Hold new values to the training range", {("scale", "clip"): True}
    for title, scaler in SCALERS.items():
        yield f"Use {title}", {("scale", "default"): scaler}
    yield from _encodings(kinds["category"], kinds["date"])
    yield from _fills(kinds["number"], kinds["category"], best())
    yield from _splines(validation, best)
    yield "Clip far-out values", {("outliers",): {"method": "iqr", "action": "clip", "factor": 3}}
    yield "Remove outliers", {("outliers",): STEPS["outliers"].starter}
    # Slow to fit, so late: every later trial would pay for it again.
    yield "Use the power transform", {("scale", "default"): {"method": "power"}}


def cuts(validation: CrossValidation, best: Callable[[], Recipe]) -> Iterator[Move]:
    """Moves towards fewer columns and steps. None may drop or mix an invented column."""
    if best().derive == validation.run.recipe.derive:
        width = on_all_rows(validation, best()).step(Select).before.features.shape[1]
        if 8 <= width <= 150:
            yield f"Keep the best {width // 2} columns", {("select", "best_k"): {"k": width // 2}}
        yield "Use PCA", {("pca",): {"variance": 0.95}}
    for step in ("pca", "select", "outliers"):
        if not _does_no_harm(validation.run.recipe.step(step)):
            yield f"Turn off {STEPS[step].title}", {(step,): REMOVE}


def _does_no_harm(step: Step | None) -> bool:
    """It is off, or drops only constant columns and copies."""
    if isinstance(step, Select):
        is_gentle = not step.correlation or step.correlation.threshold > 0.99
        return is_gentle and not (
            step.vif or step.best_k or (step.variance and step.variance.threshold)
        )
    return step is None


def on_all_rows(validation: CrossValidation, recipe: Recipe) -> Run:
    return validation.fold_run(recipe, Partition(validation.rows, validation.rows[:0], {}))


def _encodings(categories: pd.DataFrame, dates: pd.DataFrame) -> Iterator[Move]:
    levels = {name: levels_of(column) for name, column in categories.items()}
    if levels:
        yield (
            "Group rare levels",
            {("encode", "default"): {"method": "one_hot", "min_frequency": 10}},
        )
    choices = {
        "Target-encode": ({"method": "target"}, [n for n in levels if len(levels[n]) > 10]),
        "One-hot encode": (
            {"method": "one_hot", "max_categories": 200},
            [name for name in levels if 50 <= len(levels[name]) <= 200][:3],
        ),
        "Rank": (
            {"method": "ordinal"},
            [n for n in levels if 2 < len(levels[n]) < 30 and natural_order(levels[n])],
        ),
    }
    for verb, (method, names) in choices.items():
        if names:
            edits = {("encode", "columns", name): method for name in names}
            yield f"{verb} {listing(names, 4)}", edits
    if dates.shape[1]:
        yield "Use cyclic date parts", {("encode", "dates"): {"method": "parts", "cyclic": True}}


def _fills(numbers: pd.DataFrame, categories: pd.DataFrame, recipe: Recipe) -> Iterator[Move]:
    if recipe.impute is None:
        return
    if numbers.isna().any(axis=None):
        marked = recipe.impute.indicators
        yield (
            f"{'Drop' if marked else 'Add'} gap indicators",
            {("impute", "indicators"): not marked},
        )
        if 1 < numbers.shape[1] <= 100:
            yield (
                "Fill by regression",
                {("impute", "numbers"): {"method": "iterative", "max_iter": 3}},
            )
    if categories.isna().any(axis=None):
        yield (
            "Fill with the commonest level",
            {("impute", "categories"): {"method": "most_frequent"}},
        )
        yield "Make gaps a level", {("impute", "categories"): {"method": "own_level"}}


def _splines(validation: CrossValidation, best: Callable[[], Recipe]) -> Iterator[Move]:
    def give(names: list[str], shape: str) -> Move:
        edits = {("scale", "columns", name): SPLINES[shape] for name in names}
        return f"Give {shape} splines to {listing(names, 4)}", edits

    measures, curved = _curved_columns(validation, best())
    if curved:
        yield give(curved, "smooth")
        yield give(curved, "quantile")
        yield give(curved, "fine")
    if len(curved) < len(measures) <= MOST_SPLINES:
        yield give([name for name in measures if name not in curved], "smooth")
    if curved := _curved_columns(validation, best())[1][:3]:  # Whatever bends even now.
        yield give(curved, "fine")
        yield give(curved, "very fine")


def _curved_columns(validation: CrossValidation, recipe: Recipe) -> tuple[list[str], list[str]]:
    """The measures, and those along which a linear fit's errors wander, the clearest first."""
    scale = on_all_rows(validation, recipe).step(Scale)
    measures = scale.before.features.select_dtypes("float64")
    measures = measures.loc[:, (measures.nunique() > 2) & measures.notna().all()]
    inputs = scale.after.features.select_dtypes("number").fillna(0)
    if measures.empty or inputs.empty:
        return [], []
    target = validation.run.target(inputs.index)
    y = (
        pd.get_dummies(target).to_numpy(float)
        if validation.classes
        else np.asarray(target)[:, None]
    )
    scaled = ((inputs - inputs.mean()) / inputs.std().replace(0, 1)).to_numpy()
    errors = y - Ridge(10).fit(scaled, y).predict(scaled).reshape(y.shape)
    signal = {}
    for name, column in measures.items():
        bins = pd.DataFrame(errors).groupby((column.rank() * 20 // len(column)).to_numpy())
        between = (bins.mean().pow(2).sum(axis=1) * bins.size()).sum() / max(1, bins.ngroups - 1)
        signal[name] = between / max((errors**2).sum(axis=1).mean(), 1e-300)  # About 1 by chance.
    curved = sorted((name for name in signal if signal[name] > 2), key=lambda name: -signal[name])
    return list(measures), curved[: MOST_SPLINES // 2]
