"""Random tables, and random recipes drawn from every registered method and its fields."""

from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from preplab.runtime.settings import alternatives
from preplab.steps.encode import DateEncoder, Encoder
from preplab.steps.impute import Impute, Imputer
from preplab.steps.outliers import Detector
from preplab.steps.pca import Pca
from preplab.steps.scale import Scaler
from preplab.steps.select import FILTERS
from tests.helpers import AWKWARD

NAMES = [
    *AWKWARD,
    "a",
    "a_b",
    "a_year",
    "PC1",
    "outlier",
    "größe (m²)",
    "=sum",
    "a_was_missing",
    "n",
]
LEVELS = ["b", "b_c", "c", "Low", "High", "Medium", "was_missing", "=1+1", "missing", *AWKWARD[:4]]
NUMBERS = {
    "bell": lambda random, rows: random.normal(5, 2, rows),
    "skewed": lambda random, rows: random.lognormal(3, 1.5, rows).round(2),
    "counts": lambda random, rows: random.poisson(1, rows).astype(float),
    "far": lambda random, rows: 1e6 + random.normal(size=rows).round(3),
    "flat": lambda random, rows: np.full(rows, 0.5),
    "mostly zero": lambda random, rows: (random.random(rows) < 0.1) * random.random(rows),
    "balanced": lambda random, rows: np.arange(rows) % 2 + 0.5,
}


@st.composite
def tables(draw):
    """A frame with the columns `id`, `group`, `y` and `label`, and the types of its features."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.sampled_from([40, 24, 90, 8]))
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, max_size=7, unique=True))
    table, kinds = pd.DataFrame({"id": np.arange(rows) + 1}), {}
    for place, name in enumerate(names):
        kinds[name] = (
            draw(st.sampled_from(["number", "category", "number", "date"])) if place else "number"
        )
        if kinds[name] == "number":
            values = NUMBERS[draw(st.sampled_from(list(NUMBERS)))](random, rows)
        elif kinds[name] == "category":
            values = random.choice(random.choice(LEVELS, random.integers(1, 7)), rows)
        else:
            unit = draw(st.sampled_from(["D", "h"]))
            values = pd.Timestamp("2021-03-01") + pd.to_timedelta(
                random.integers(0, 900, rows), unit
            )
        gaps = draw(st.sampled_from([0, 0, 0.1, 0.1, 0.5, 1]))
        table[name] = pd.Series(values).mask(random.random(rows) < gaps)
    table["group"] = random.integers(0, 6, rows)
    table["y"] = pd.Series(random.normal(size=rows)).mask(random.random(rows) < 0.03)
    table["label"] = random.choice(["no", "yes", "maybe"][: draw(st.integers(2, 3))], rows)
    return table, kinds


def values_for(annotation, default):
    if len(kinds := list(alternatives(annotation))) > 1:
        return st.one_of(values_for(kind, default) for kind in kinds)
    if get_origin(annotation) is Literal:
        return st.sampled_from(get_args(annotation))
    simple = {
        bool: st.booleans(),
        int: st.integers(2, 4),
        float: st.sampled_from(
            [1.5, 3.0] if isinstance(default, float) and default > 1 else [0.05, 0.3, 0.5]
        ),
        str: st.sampled_from(["7", "-1.5"]),
        tuple[float, float]: st.just([-1, 3]),
    }
    return simple.get(kinds[0], st.just(default))


def settings_of(kind, skip=()):
    """Any values for the fields that pages show."""
    shown = {n: f for n, f in kind.model_fields.items() if f.json_schema_extra and n not in skip}
    method = (
        {"method": st.just(kind.model_fields["method"].default)}
        if "method" in kind.model_fields
        else {}
    )
    optional = {name: values_for(field.annotation, field.default) for name, field in shown.items()}
    return st.fixed_dictionaries(method, optional=optional)


def methods(family, fills=None):
    return st.one_of(
        settings_of(kind) for kind in family.__subclasses__() if not fills or fills in kind.fills
    )


@st.composite
def recipes(draw, kinds):
    def named(kind):
        return [name for name in kinds if kinds[name] == kind]

    def some(names):
        return draw(st.lists(st.sampled_from(names), max_size=2, unique=True)) if names else []

    def often():
        return draw(st.integers(0, 4)) < 4

    roles = {"id": {"role": "keep"}, **{name: {"role": "drop"} for name in ("group", "y", "label")}}
    recipe = {"columns": roles | {name: {"type": kind} for name, kind in kinds.items()}}
    recipe["seed"], recipe["drop_duplicates"] = draw(st.integers(0, 3)), draw(st.booleans())
    for name in some(list(kinds)[1:])[:1]:
        recipe["columns"][name]["role"] = "keep"
    targets = [{"column": "y"}, {"column": "label"}, {"column": "label", "encode": True}, None]
    recipe["target"] = draw(st.sampled_from(targets))
    splits = [
        {"method": "random"},
        {"method": "group", "column": "group"},
        {"method": "time", "column": "id"},
    ]
    recipe["split"] = draw(st.sampled_from([*splits, None]))
    if draw(st.booleans()):
        recipe["outliers"] = draw(methods(Detector))
        if recipe["outliers"]["method"] == "isolation_forest":
            recipe["outliers"]["n_estimators"] = 5
    if often():
        fills = {
            n: draw(methods(Imputer, kinds[n])) for n in some(named("number") + named("category"))
        }
        recipe["impute"] = draw(settings_of(Impute)) | {
            "numbers": draw(methods(Imputer, "number")),
            "categories": draw(methods(Imputer, "category")),
            "columns": fills,
        }
    if often():
        recipe["encode"] = {
            "default": draw(methods(Encoder)),
            "dates": draw(methods(DateEncoder)),
            "columns": {name: draw(methods(Encoder)) for name in some(named("category"))},
        }
    if draw(st.booleans()):
        filters = {name: settings_of(kind) for name, kind in FILTERS.items()}
        recipe["select"] = draw(st.fixed_dictionaries({}, optional=filters)) | {
            "protect": some(list(kinds))
        }
    if often():
        overrides = {name: draw(methods(Scaler)) for name in some(named("number"))}
        recipe["scale"] = {"default": draw(methods(Scaler)), "columns": overrides}
    if draw(st.booleans()):
        size = draw(st.sampled_from(["variance", "components"]))
        recipe["pca"] = draw(settings_of(Pca, [size])) | {"passthrough": some(list(kinds))[:1]}
    return recipe


@st.composite
def jobs(draw):
    table, kinds = draw(tables())
    return table, kinds, draw(recipes(kinds))
