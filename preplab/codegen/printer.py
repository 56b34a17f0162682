"""Prints estimators and plain values as the Python that builds them."""

import inspect
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import make_column_selector
from sklearn.pipeline import Pipeline, make_pipeline

from preplab.codegen.formatting import assignment, tidy
from preplab.codegen.inlining import Import, free_names, import_lines, needs_of
from preplab.runtime.names import unique_names

# The choices that a reader looks for, shown even when they are the defaults.
ALWAYS_SHOWN = {
    *("strategy", "feature_range", "n_neighbors", "rule", "factor", "sample", "k", "task"),
    *("threshold", "n_knots", "degree", "max_iter", "output_distribution", "n_splits"),
    *("random_state", "contamination"),
}
LONGEST_INLINE_LIST = 40  # Characters.


@dataclass(frozen=True)
class Code:
    """Statements, and the functions that they call."""

    lines: list[str]
    functions: list[str] = field(default_factory=list)


class Printer:
    """Collects the imports and constants that its output needs. All text goes through `repr`.

    `lists` names lists that share no column, in terms of which others are written.
    """

    def __init__(self, lists: Mapping[str, list[str]], target: str | None = None) -> None:
        self.lists = {name: columns for name, columns in lists.items() if columns}
        self.constants = {name: repr(columns) for name, columns in self.lists.items()}
        self.constants |= {"TARGET": repr(target)} if target else {}
        self.target = target
        self.derived: Collection[str] = ()  # Columns in the lists that are not in the file.
        self._imports: dict[str, Import] = {}
        self._given: set[str | Import] = set()

    def constant(self, name: str, code: str) -> str:
        """The name under which this code stands at the top."""
        for known, value in self.constants.items():
            if value == code and (code.startswith("[") or known.startswith(name)):
                return known
        name = unique_names([name], self.constants)[0]
        self.constants[name] = code
        return name

    def redefine(self, columns: list[str], code: str) -> None:
        """Have a named list come from other constants, so that its columns are written once."""
        for name in [known for known, own in self.lists.items() if own == columns]:
            del self.constants[name]
            self.constants[name] = code

    def name_of(self, thing: Any) -> str:
        """A class or function by its public name. Our own are copied in, not imported."""
        if not thing.__module__.startswith("preplab"):
            public = [part for part in thing.__module__.split(".") if not part.startswith("_")]
            self._imports[thing.__name__] = (".".join(public), thing.__name__)
        return thing.__name__

    def call(self, function: Any, *arguments: str, **keywords: Any) -> str:
        parts = [*arguments, *(f"{key}={self.code(value)}" for key, value in keywords.items())]
        return f"{self.name_of(function)}({', '.join(parts)})"

    def code(self, value: Any) -> str:
        match value:
            case np.generic() | np.ndarray():
                return self.code(value.tolist())
            case None | str() | int() | float():
                return repr(value)
            case tuple():
                return f"({self._items(value)}{',' if len(value) == 1 else ''})"
            case list() if all(isinstance(item, str) for item in value):
                return self.columns(value)
            case list():
                return f"[{self._items(value)}]"
            case dict():
                return (
                    f"{{{', '.join(f'{self.code(k)}: {self.code(v)}' for k, v in value.items())}}}"
                )
            case partial():
                arguments = map(self.code, [value.func, *value.args])
                return self.call(partial, *arguments, **value.keywords)
            case type() if issubclass(value, np.generic):
                return repr(value.__name__)
            case make_column_selector(dtype_include=None):
                return self.call(make_column_selector)
            case make_column_selector():
                name = "NOT_DUMMIES" if value.dtype_exclude else "NUMERIC"
                chosen = {key: found for key, found in vars(value).items() if found}
                return self.constant(name, self.call(make_column_selector, **chosen))
            case Pipeline():
                return self.call(make_pipeline, *(self.code(step) for _, step in value.steps))
            case _ if inspect.isfunction(value):
                return self.name_of(value)
        return self.estimator(value)

    def _items(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.code, values))

    def estimator(self, estimator: Any, **written: str) -> str:
        """Its class and chosen parameters. Those in `written` are given as source."""
        arguments: list[str] = []
        for name, parameter in inspect.signature(type(estimator)).parameters.items():
            value = getattr(estimator, name)
            is_default = repr(value) in (repr(parameter.default), "[]")
            is_shown = name in ALWAYS_SHOWN and value not in (None, "deprecated", 0.0)
            if name in written or not is_default or is_shown:
                code = written.get(name) or self.code(value)
                is_first = not arguments and parameter.kind is parameter.POSITIONAL_OR_KEYWORD
                speaks_for_itself = is_first and (
                    callable(value) or hasattr(value, "fit") or name == "n_splits"
                )
                arguments.append(code if speaks_for_itself else f"{name}={code}")
        return self.call(type(estimator), *arguments)

    def column(self, name: str) -> str:
        return "TARGET" if name == self.target else repr(name)

    def columns(self, names: Sequence[str], label: str = "COLUMNS") -> str:
        """A list of names, in terms of the named lists where it can be. `label` names a new one."""
        names, whole = list(names), self._lists_within(names)
        whole.sort(key=lambda known: names.index(self.lists[known][0]))
        if names and [name for known in whole for name in self.lists[known]] == names:
            return " + ".join(whole)
        code = "[TARGET]" if names == [self.target] else repr(names)
        return code if len(code) <= LONGEST_INLINE_LIST else self.constant(label, code)

    def any_order(self, names: Sequence[str], label: str, harmless: Collection[str] = ()) -> str:
        """Like `columns`, where order does not matter. A list may bring `harmless` names along."""
        whole = [
            known
            for known in self._lists_within([*names, *harmless])
            if set(names) & set(self.lists[known])
        ]
        listed = {name for known in whole for name in self.lists[known]}
        others = [name for name in names if name not in listed]
        return " + ".join([*whole, *([self.columns(others, label)] if others or not whole else [])])

    def _lists_within(self, names: Sequence[str]) -> list[str]:
        wanted = set(names)
        return [known for known, columns in self.lists.items() if wanted.issuperset(columns)]

    def complete(self, *blocks: str) -> str:
        """Tidy blocks of code, below whatever they need that no earlier call has given."""
        body = "\n\n\n".join(map(tidy, filter(None, blocks)))
        used = set(free_names(body))
        for name in reversed(self.constants):  # Each is written in terms of earlier ones.
            if name in used and not self.constants[name].startswith(("['", '["')):
                used |= free_names(self.constants[name])
        constants = [name for name in self.constants if name in used - self._given]
        head = "\n".join(assignment(name, self.constants[name]) for name in constants)
        imports, helpers = needs_of(f"{head}\n{body}", self._imports)
        copied = [tidy(source) for name, source in helpers.items() if name not in self._given]
        top = "\n\n".join(filter(None, [tidy(import_lines(imports - self._given)), head]))
        self._given |= {*constants, *imports, *helpers}
        rest = "\n\n\n".join([*copied, body])
        gap = "\n\n\n" if rest.startswith(("def ", "class ")) else "\n\n"
        return gap.join(filter(None, [top, rest]))
