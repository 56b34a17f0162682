"""Writes what the docs take from the code: `python -m tests.reference`."""

import json
import re
from typing import Literal, get_args, get_origin

from preplab.export.script import script
from preplab.formula.functions import FUNCTIONS
from preplab.reading.options import ColumnOptions, ReadOptions
from preplab.recipe.schema import Recipe
from preplab.runtime.settings import Settings, alternatives
from preplab.steps.base import Method
from preplab.steps.category_encoders import Encoder
from preplab.steps.date_encoders import DateEncoder
from preplab.steps.derive import DerivedColumn
from preplab.steps.encode import Encode
from preplab.steps.impute import Impute, Imputer
from preplab.steps.outliers import Detector, PutBack
from preplab.steps.pca import Pca
from preplab.steps.registry import STEPS
from preplab.steps.scale import Scale, Scaler
from preplab.steps.select import FILTERS, Select
from preplab.steps.split import Split, Target
from preplab.steps.table_actions import RowFilter
from tests.helpers import ROOT, run, shop

PAGE = ROOT / "docs" / "recipe.md"
SCRIPT_PAGE = ROOT / "docs" / "script.md"
FORMULAS_PAGE = ROOT / "docs" / "formulas.md"
MARK = "<!-- The rest is written by `python -m tests.reference`. -->\n"
SECTIONS = {
    "Top level": (Recipe, {}),
    "read": (ReadOptions, {}),
    "columns": (ColumnOptions, {}),
    "derive": (DerivedColumn, {}),
    "filter": (RowFilter, {}),
    "target": (Target, {}),
    "split": (Split, {"Methods": Split}),
    "outliers": (Detector, {"Methods": Detector, "`put_back`": PutBack}),
    "impute": (Impute, {"Methods": Imputer}),
    "encode": (Encode, {"Methods": Encoder, "Methods for dates": DateEncoder}),
    "select": (Select, {f"`{name}`": kind for name, kind in FILTERS.items()}),
    "scale": (Scale, {"Methods": Scaler}),
    "pca": (Pca, {}),
}


def cells(name, field):
    if field.is_required():
        default = "required"
    elif isinstance(field.default, Settings):
        default = f"`{getattr(field.default, 'method', '{}')}`"
    else:
        default = f"`{json.dumps(field.default)}`"
    kinds = [
        get_args(kind)[0] if get_origin(kind) is list else kind
        for kind in alternatives(field.annotation)
    ]
    words = [
        f"`{json.dumps(word)}`"
        for kind in kinds
        if get_origin(kind) is Literal
        for word in get_args(kind)
    ]
    title = f"{field.title}. " if field.title else ""
    takes = f" Takes {', '.join(words)}." if words else ""
    return f"`{name}` | {default} | {title}{field.description}{takes}"


def keys_table(kind):
    rows = [f"| {cells(n, f)} |" for n, f in kind.model_fields.items() if f.description]
    return ["| Key | Default | Meaning |", "|---|---|---|", *rows, ""]


def methods_table(family):
    rows = []
    for kind in family.__subclasses__():
        own = [
            cells(n, f)
            for n, f in kind.model_fields.items()
            if f.description and n in kind.__annotations__
        ]
        rows += [f"| `{kind.model_fields['method'].default}` | {row} |" for row in own or ["| |"]]
    return ["| `method` | Key | Default | Meaning |", "|---|---|---|---|", *rows, ""]


def reference():
    lines = []
    for title, (kind, inner) in SECTIONS.items():
        lines += [f"## {title}", "", *keys_table(kind)]
        for label, part in inner.items():
            lines += [
                f"{label}:",
                "",
                *(methods_table if issubclass(part, Method) else keys_table)(part),
            ]
    return PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n" + "\n".join(lines)


def formulas_page():
    rows = [f"| `{f.usage}` | {f.about} | `{f.example}` |\n" for f in FUNCTIONS.values()]
    start = FORMULAS_PAGE.read_text(encoding="utf-8").partition(MARK)[0] + MARK
    return "".join([start, "\n| Function | Gives | Example |\n|---|---|---|\n", *rows])


def script_page():
    """docs/script.md, with the script that the product writes today."""
    steps = {name: STEPS[name].starter for name in ("outliers", "impute", "encode", "scale")}
    found = run(shop().drop(columns="sold"), target={"column": "price"}, split={}, **steps)
    example = f"```python\n{script(found)}```"
    text = SCRIPT_PAGE.read_text(encoding="utf-8")
    return re.sub(r"(?s)```python\n.*?```", lambda _: example, text, count=1)


WRITTEN = {PAGE: reference, SCRIPT_PAGE: script_page, FORMULAS_PAGE: formulas_page}

if __name__ == "__main__":
    for page, write in WRITTEN.items():
        page.write_text(write(), encoding="utf-8")
