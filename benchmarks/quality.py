"""Error (1 − AUC or 1 − R²) of one linear model on held-out rows, the mean of 3 splits."""

import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from skrub import tabular_pipeline

from benchmarks.common import Rows, timed
from preplab.advice.scoring import build_model, score_model
from preplab.advice.search import search
from preplab.advice.suggest import suggest_recipe
from preplab.engine.run import Run
from preplab.projects.samples import SAMPLES
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe

SEEDS = (1, 2, 3)


def _statsmodels(name: str) -> pd.DataFrame:
    return import_module(f"statsmodels.datasets.{name}").load_pandas().data


def _scikit_learn(name: str) -> pd.DataFrame:
    return getattr(import_module("sklearn.datasets"), f"load_{name}")(as_frame=True).frame


def _plotly(name: str) -> pd.DataFrame:
    return getattr(import_module("plotly.data"), name)()


TABLES: dict[str, tuple[Callable[[], pd.DataFrame], str]] = {
    "penguins": (SAMPLES[0].load, "body_mass_g"),
    "breast cancer": (SAMPLES[2].load, "diagnosis"),
    "diabetes": (partial(_scikit_learn, "diabetes"), "target"),
    "anes96": (partial(_statsmodels, "anes96"), "vote"),
    "fair": (partial(_statsmodels, "fair"), "affairs"),
    "randhie": (partial(_statsmodels, "randhie"), "mdvis"),
    "modechoice": (partial(_statsmodels, "modechoice"), "choice"),
    "grunfeld": (partial(_statsmodels, "grunfeld"), "invest"),
    "gapminder": (partial(_plotly, "gapminder"), "lifeExp"),
    "tips": (partial(_plotly, "tips"), "tip"),
}


def _plain_preparation() -> Any:
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (one_hot, make_column_selector(dtype_exclude=["number", "datetime"])),
    )


def _errors(path: Path, target: str, seed: int) -> list[float]:
    """All three get the same typed features, the same rows and the same model."""
    split = {"method": "random", "test_size": 0.25}
    run = Run.open(Source(path), Recipe.of(seed=seed, target={"column": target}, split=split))
    rows, frame = run.start.rows, run.table.frame
    features = frame[list(run.roles.features)]
    features = features.astype(dict.fromkeys(features.select_dtypes("category"), "str"))
    y, truth = np.asarray(run.target(rows.train)), np.asarray(run.target(rows.test))
    model = build_model("linear", run.roles.task, (len(y), 1), 2, seed)
    peers = [make_pipeline(_plain_preparation(), clone(model)), tabular_pipeline(clone(model))]
    scores = [
        score_model(peer, features.loc[rows.train], y, features.loc[rows.test], truth)
        for peer in peers
    ]
    # Dropping duplicates would change the split, so the search is held to the peers' rows.
    start = run.with_recipe(suggest_recipe(run).recipe.edit({("drop_duplicates",): False}))
    seconds, found = timed(lambda: search(start))
    best = start.with_recipe(found.best.recipe)
    train = best.stage().output
    test = best.fitted_recipe().features(best.table.frame.loc[rows.test])
    scores.append(
        score_model(clone(model), train, np.asarray(best.target(train.index)), test, truth)
    )
    return [*(1 - score for score in scores), seconds, len(rows.train)]


def measure(named: list[list[str]]) -> Rows:
    gains = []
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        tables = {Path(file).name: (Path(file), target) for file, target in named}
        for title, (load, target) in {} if named else TABLES.items():
            tables[title] = (Path(scratch) / title, target)
            load().to_csv(tables[title][0], index=False)
        for title, (path, target) in tables.items():
            plain, skrub, ours, seconds, rows = np.mean(
                [_errors(path, target, s) for s in SEEDS], axis=0
            )
            gains.append(1 - ours / skrub)
            yield {
                "Table": title,
                "Training rows": f"{rows:,.0f}",
                "Plain": f"{plain:.4f}",
                "skrub": f"{skrub:.4f}",
                "Search": f"{ours:.4f}",
                "Less error than skrub": f"{gains[-1]:.1%}",
                "Search time": f"{seconds:.0f} s",
            }
    yield dict(enumerate(["**Mean**", "", "", "", "", f"**{np.mean(gains):.1%}**", ""]))  # type: ignore[arg-type]
