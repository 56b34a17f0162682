"""Prints estimators and plain values as the Python that builds them."""

import dataclasses
import inspect
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import Pipeline, make_pipeline

from preplab.export.inlining import Import
from preplab.portable.names import unique_names
from preplab.portable.routing import Present, UniqueColumnTransformer

# The choices that a reader looks for, shown even when they are the defaults.
ALWAYS_SHOWN = {
    *("strategy", "feature_range", "threshold", "n_neighbors", "n_components", "rule", "factor"),
    *("n_estimators", "max_features", "random_state", "sample", "k", "task", "n_knots", "degree"),
    *("max_iter", "output_distribution", "n_splits", "parts"),
}
SELECTORS = {"float64": "MEASURES", "number": "NUMERIC"}
LONGEST_INLINE_LIST = 6


class Printer:
    """Collects the imports and constants that its output needs. All text goes through `repr`."""

    def __init__(self, lists: Mapping[str, list[str]]) -> None:
        self.lists = {name: columns for name, columns in lists.items() if columns}
        self.constants: dict[str, str] = {}
        self.imports: dict[str, Import] = {}
        self.topic = "other"

    def constant(self, name: str, code: str) -> str:
        taken = [other for other, value in self.constants.items() if value != code]
        name = unique_names([name], taken)[0]
        self.constants[name] = code
        return name

    def name_of(self, thing: Any) -> str:
        """A class or function by its public name. Our own are copied in, not imported."""
        if not thing.__module__.startswith("preplab"):
            public = [part for part in thing.__module__.split(".") if not part.startswith("_")]
            self.imports[thing.__name__] = (".".join(public), thing.__name__)
        return thing.__name__

    def call(self, function: Any, *arguments: str, **keywords: Any) -> str:
        parts = [*arguments, *(f"{key}={self.code(value)}" for key, value in keywords.items())]
        return f"{self.name_of(function)}({', '.join(parts)})"

    def apply(self, call: partial, argument: str) -> str:
        return self.call(call.func, argument, **call.keywords)

    def code(self, value: Any) -> str:
        match value:
            case np.generic():
                return repr(value.item())
            case None | str() | int() | float():
                return repr(value)
            case tuple():
                return f"({self._items(value)}{',' * (len(value) == 1)})"
            case list():
                return (
                    self.columns(value)
                    if all(isinstance(i, str) for i in value)
                    else f"[{self._items(value)}]"
                )
            case dict():
                return (
                    "{"
                    + ", ".join(f"{self.code(k)}: {self.code(v)}" for k, v in value.items())
                    + "}"
                )
            case partial() if value.keywords:
                return self.call(partial, self.name_of(value.func), **value.keywords)
            case partial():
                return self.name_of(value.func)
            case type() if issubclass(value, np.generic):
                return f"np.{value.__name__}"
            case _ if inspect.isfunction(value):
                return self.name_of(value)
        return self._object(value)

    def _items(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.code, values))

    def _object(self, value: Any) -> str:
        match value:
            case Present():
                return self.columns(list(value.names))
            case make_column_selector():
                code = self.call(make_column_selector, dtype_include=value.dtype_include)
                return self.constant(SELECTORS[value.dtype_include], code)
            case ColumnTransformer() if value.remainder == "passthrough":
                name = (
                    "on_with_unique_names" if isinstance(value, UniqueColumnTransformer) else "on"
                )
                return f"{name}({self._items((step, to) for _, step, to in value.transformers)})"
            case ColumnTransformer():
                steps = self.code(value.transformers)
                return self.call(ColumnTransformer, steps, verbose_feature_names_out=False)
            case Pipeline():
                return self.call(make_pipeline, *(self.code(step) for _, step in value.steps))
            case _ if dataclasses.is_dataclass(value):
                return self.call(type(value), **vars(value))
        return self.call(type(value), **_chosen_parameters(value))

    def columns(self, names: list[str]) -> str:
        """A list of names, in terms of the named lists where that is shorter."""
        if not names:
            return "[]"
        wanted = set(names)
        inside = [label for label, columns in self.lists.items() if wanted >= set(columns)]
        if [name for label in inside for name in self.lists[label]] == names:
            return " + ".join(map(self._named, inside))
        for label, columns in self.lists.items():
            others = [name for name in columns if name not in wanted]
            if 2 * len(others) < len(names) > 3 and [n for n in columns if n in wanted] == names:
                return f"[name for name in {self._named(label)} if name not in {others!r}]"
        if len(names) > LONGEST_INLINE_LIST:
            return self.constant(f"{self.topic.upper()}_LIST", repr(names))
        return repr(names)

    def joined(self, names: list[str]) -> str:
        """Like `columns`, for names whose order does not matter."""
        home = {name: label for label, columns in self.lists.items() for name in columns}
        groups = (
            [name for name in names if home.get(name) == label] for label in [*self.lists, None]
        )
        return " + ".join(self.columns(group) for group in groups if group)

    def _named(self, label: str) -> str:
        return self.constant(label, repr(self.lists[label]))


def _chosen_parameters(estimator: Any) -> dict[str, Any]:
    chosen = {}
    for name, parameter in inspect.signature(type(estimator)).parameters.items():
        value = getattr(estimator, name)
        is_default = repr(value) == repr(parameter.default) or (
            value == [] and parameter.default == ()
        )
        if not is_default or (name in ALWAYS_SHOWN and value not in (None, "deprecated")):
            chosen[name] = value
    return chosen
