"""The way back from a target such as log(price) to the amounts that people know."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from preplab.engine.run import Run
from preplab.formula.parsing import parse

INVERSES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "sqrt": lambda roots: np.maximum(roots, 0) ** 2,
}


@dataclass(frozen=True)
class TargetUnits:
    """Errors are in the units of `name`. The `target` is `function` of that, or else is that."""

    target: str
    name: str
    formula: str = ""
    function: str = ""

    @property
    def is_relative(self) -> bool:
        """A difference of logs is exactly a ratio."""
        return self.function == "log"

    def restore(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            return INVERSES[self.function](values) if self.function else values


def target_units(run: Run) -> TargetUnits:
    target = str(run.roles.target)
    formula = next((each.formula for each in run.recipe.derive if each.name == target), "")
    if not formula:
        return TargetUnits(target, target)
    parsed = parse(formula)
    call = parsed.tree
    function = parsed.token(call.func) if isinstance(call, ast.Call) else None
    if not (isinstance(call, ast.Call) and function and function.value in INVERSES):
        return TargetUnits(target, target, formula)
    (argument,) = call.args
    column = parsed.token(argument)
    inner = formula[argument.col_offset - 1 : (argument.end_col_offset or 0) - 1]
    return TargetUnits(target, column.value if column else inner, formula, function.value)
