"""Random tables, and random recipes drawn from every registered method, field and function."""

from string import Formatter
from typing import Literal, get_args, get_origin

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from preplab.formula.writing import name_text
from preplab.runtime.settings import alternatives
from preplab.steps.category_encoders import Encoder
from preplab.steps.date_encoders import DateEncoder
from preplab.steps.impute import Impute, Imputer
from preplab.steps.outliers import Detector
from preplab.steps.pca import Pca
from preplab.steps.scale import Scale, Scaler
from preplab.steps.select import FILTERS
from preplab.steps.text_encoders import Tfidf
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
WORDS = ["good", "bad", "very", "café", "Mr.", "12", "tea;", "jam;", "=1", "it's", "the"]
NUMBERS = {
    "bell": lambda random, rows: random.normal(5, 2, rows),
    "skewed": lambda random, rows: random.lognormal(3, 1.5, rows).round(2),
    "counts": lambda random, rows: random.poisson(1, rows).astype(float),
    "far": lambda random, rows: 1e6 + random.normal(size=rows).round(3),
    "flat": lambda random, rows: np.full(rows, 0.5),
    "mostly zero": lambda random, rows: (random.random(rows) < 0.1) * random.random(rows),
    "balanced": lambda random, rows: np.arange(rows) % 2 + 0.5,
}
PLACES = {"x": ["number"], "z": ["number"], "c": ["category", "text"], "d": ["date"]}
TESTS = ["{x} > 3", "is_missing({x}) or {z} <= 1", "{c} in ['b', 'Low']", "contains({c}, 'o')"]
TESTS += ["not 0 < {x} < 5", "{d} > date('2022-01-01')", "{c} != 'c' and {x} >= {z}"]
FORMULAS = {
    "number": [
        *TESTS,
        *("{x} / {z} - 1", "log({x}) * {z}", "-{x} ** 2 // 3 % 5", "sqrt(abs({x}))"),
        *("where({x} > 1, {z}, 0)", "max({x}, {z}, 2)", "round(min({x}, 9), 1)"),
        *("fill({x}, log1p({z}))", "length({c})", r"number(extract({c}, '\d+'))"),
        *("days({d}, date('2021-01-01'))", "exp({x})"),
    ],
    "category": [
        *(
            "cut({x}, [1, 5])",
            "where({x} > 1, 'big', 'small')",
            "lower({c})",
            "split({c}, ' ', -1)",
        ),
        "replace({c}, {{'b': 'Low', 'c': 'Low'}})",
    ],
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
            draw(st.sampled_from(["number", "category", "number", "date", "text"]))
            if place
            else "number"
        )
        if kinds[name] == "number":
            values = NUMBERS[draw(st.sampled_from(list(NUMBERS)))](random, rows)
        elif kinds[name] == "category":
            values = random.choice(random.choice(LEVELS, random.integers(1, 7)), rows)
        elif kinds[name] == "text":
            values = [" ".join(random.choice(WORDS, random.integers(2, 8))) for _ in range(rows)]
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
def formulas(draw, kinds, templates):
    """A template's type, and its text with columns of the right types in its places."""
    columns = {
        place: name_text(draw(st.sampled_from(names)))
        for place, wanted in PLACES.items()
        if (names := [name for name in kinds if kinds[name] in wanted])
    }
    usable = [
        (kind, text.format_map(columns))
        for kind, texts in templates.items()
        for text in texts
        if {field for _, field, _, _ in Formatter().parse(text) if field} <= set(columns)
    ]
    return draw(st.sampled_from(usable))


@st.composite
def recipes(draw, kinds):
    in_file, kinds, derived = kinds, dict(kinds), []
    for name in ["made", "made `2`"][: draw(st.sampled_from([0, 1, 2]))]:
        kinds[name], formula = draw(formulas(kinds, FORMULAS))
        derived.append({"name": name, "formula": formula})
    rules = [
        {"drop": f"({test}) and id % 3 == 0", "rows": draw(st.sampled_from(["all", "train"]))}
        for _, test in draw(st.lists(formulas(kinds, {"test": TESTS}), max_size=2))
    ]

    def named(kind):
        return [name for name in kinds if kinds[name] == kind]

    def some(names):
        return draw(st.lists(st.sampled_from(names), max_size=2, unique=True)) if names else []

    def often():
        return draw(st.integers(0, 4)) < 4

    roles = {"id": {"role": "keep"}, **{name: {"role": "drop"} for name in ("group", "y", "label")}}
    stated = {name: {"type": kind, "role": "feature"} for name, kind in in_file.items()}
    stated |= {name: {"role": "feature"} for name in kinds if name not in in_file}
    recipe = {"columns": roles | stated, "derive": derived, "filter": rules}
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
            "text": draw(st.one_of(settings_of(Tfidf), methods(Encoder), st.none())),
            "columns": {n: draw(methods(Encoder)) for n in some(named("category") + named("text"))},
        }
    if draw(st.booleans()):
        filters = {name: settings_of(kind) for name, kind in FILTERS.items()}
        recipe["select"] = draw(st.fixed_dictionaries({}, optional=filters)) | {
            "protect": some(list(kinds))
        }
    if often():
        overrides = {name: draw(methods(Scaler)) for name in some(named("number"))}
        recipe["scale"] = draw(settings_of(Scale)) | {
            "default": draw(methods(Scaler)),
            "columns": overrides,
        }
    if draw(st.booleans()):
        size = draw(st.sampled_from(["variance", "components"]))
        recipe["pca"] = draw(settings_of(Pca, [size])) | {"passthrough": some(list(kinds))[:1]}
    return recipe


@st.composite
def jobs(draw):
    table, kinds = draw(tables())
    return table, kinds, draw(recipes(kinds))
