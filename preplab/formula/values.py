"""What a part of a formula is, once it is checked: its kind, and its pandas source."""

import ast
from dataclasses import dataclass, replace
from typing import Any, Literal

from preplab.formula.parsing import fault_at

Kind = Literal["number", "test", "text", "date", "list", "mapping"]
KIND_NAMES: dict[Kind, str] = {
    "number": "a number",
    "test": "a test",
    "text": "text",
    "date": "a date",
    "list": "a list",
    "mapping": "a set of replacements",
}
# How tightly the source holds together, as Python binds its operators.
COMPARISON, OR, AND, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)
NULLABLE = {"number": "Float64", "text": "string"}


@dataclass(frozen=True)
class Value:
    """`code` gives a column, unless the value is a `literal`, which a column never is.

    A test's `code` has gaps where it is unknown. Its `sure` form has False there, as plain pandas
    does. A `complete` test is never unknown.
    """

    node: ast.expr
    kind: Kind
    code: str
    table: str
    binding: int = ATOM
    literal: Any = None
    sure: Value | None = None
    complete: bool = False

    def made(self, kind: Kind, code: str, binding: int = ATOM, **test: Any) -> Value:
        """Another value from the same formula."""
        return Value(self.node, kind, code, self.table, binding, **test)

    def within(self, binding: int) -> str:
        """The source, in brackets if it would come apart at this binding."""
        return self.code if self.binding >= binding else f"({self.code})"

    @property
    def column(self) -> Value:
        """With a literal repeated for every row."""
        if self.literal is None:
            return self
        dtype = ", float" if self.kind == "number" else ""
        return self.made(self.kind, f"pd.Series({self.code}, {self.table}.index{dtype})")

    @property
    def atom(self) -> str:
        """A column's source, ready for a method call."""
        return self.column.within(ATOM)

    @property
    def is_name(self) -> bool:
        """Whether it is a column as it stands, and so costs nothing to write twice."""
        return self.code.startswith(f"{self.table}[") and isinstance(
            self.node, ast.Name | ast.Constant
        )

    def of_kind(self, *kinds: Kind, purpose: str) -> Value:
        """This value, if it suits. A test serves as the number 1 or 0."""
        if self.kind in kinds:
            return self
        if self.kind == "test" and "number" in kinds:
            return self.made("number", f"{self.atom}.astype(float)")
        wanted = " or ".join(KIND_NAMES[kind] for kind in kinds)
        remedy = REMEDIES.get((self.kind, kinds[0]), "")
        cause = f"{purpose} needs {wanted}, and this is {KIND_NAMES[self.kind]}. {remedy}"
        raise fault_at(self.node, cause.strip())

    def given_as(self, kind: Kind, purpose: str) -> Any:
        """The literal, for a setting that cannot differ from row to row."""
        if (literal := self.of_kind(kind, purpose=purpose).literal) is None:
            raise fault_at(self.node, f"{purpose} needs this written out, not a column.")
        return literal

    def unknown_at(self, *operands: Value) -> Value:
        """This plain test, with gaps wherever an operand has one."""
        gaps = " | ".join(f"{each.atom}.isna()" for each in operands if each.literal is None)
        return self.made("test", f"{self.atom}.astype('boolean').mask({gaps})", sure=self)

    @property
    def where_true(self) -> Value:
        """A test as plain True and False."""
        if self.complete:
            return self
        return self.sure or self.made("test", f"{self.atom}.fillna(False).astype(bool)")

    def at(self, node: ast.expr) -> Value:
        return replace(self, node=node)


REMEDIES = {
    ("text", "number"): "`number(…)` reads a number from text.",
    ("text", "date"): "Write a date as `date('2024-01-31')`.",
    ("date", "number"): "`days(later, earlier)` and `year(…)` give numbers.",
    ("number", "test"): "Compare it, as in `x > 0`.",
}


def alike(first: Value, second: Value, purpose: str) -> tuple[Value, Value]:
    """Two values of one kind. A whole number beside text is a code, as in `zone == 20`."""
    first, second = (v.of_kind("number", "text", "date", purpose=purpose) for v in (first, second))
    first, second = _as_code(first, second), _as_code(second, first)
    return first, second.of_kind(first.kind, purpose=purpose)


def _as_code(value: Value, other: Value) -> Value:
    if (
        (value.kind, other.kind) != ("number", "text")
        or value.literal is None
        or other.literal is not None
    ):
        return value
    level = str(value.literal).removesuffix(".0")
    return value.made("text", repr(level), literal=level)
