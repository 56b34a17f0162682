"""Checks a formula against the columns' types, and turns it into pandas source."""

import ast
import difflib
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from preplab.formula.functions import FINITE, FUNCTIONS
from preplab.formula.parsing import TOO_MANY_PARTS, FormulaError, fault_at, parse
from preplab.formula.values import (
    AND,
    ATOM,
    COMPARISON,
    NULLABLE,
    OR,
    POWER,
    PRODUCT,
    SIGN,
    SUM,
    Kind,
    Value,
    alike,
)
from preplab.formula.writing import name_text
from preplab.portable.extracting import extract
from preplab.reading.options import ColumnType
from preplab.runtime.words import quote

MOST_SOURCE_CHARACTERS = 100_000
MOST_ARGUMENTS = 50
KINDS: dict[ColumnType, Kind] = {
    "number": "number",
    "category": "text",
    "text": "text",
    "date": "date",
}
ARITHMETIC = {
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: ("*", PRODUCT),
    ast.Div: ("/", PRODUCT),
    ast.FloorDiv: ("//", PRODUCT),
    ast.Mod: ("%", PRODUCT),
}
COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


@dataclass(frozen=True)
class Compiled:
    """Source that gives a column for the variable `table`, from the columns that it `reads`."""

    code: str
    kind: Kind
    reads: tuple[str, ...]

    def run(self, table: pd.DataFrame) -> pd.Series:
        columns = table[list(self.reads)]
        levels = columns.head(0).select_dtypes("category").columns
        names = {
            "pd": pd,
            "np": np,
            "extract": extract,
            "table": columns.astype(dict.fromkeys(levels, "str")),
        }
        with np.errstate(all="ignore"):
            return eval(
                self.code, {"__builtins__": {"str": str, "float": float, "bool": bool}} | names
            )


def compile_column(formula: str, types: Mapping[str, ColumnType]) -> Compiled:
    """A test gives 1 or 0, and a gap where it is unknown."""
    compiler = _Compiler(formula, types, "table")
    value = compiler.whole().of_kind("number", "text", "date", purpose="A column")
    return Compiled(value.column.code, value.kind, tuple(compiler.reads))


def compile_test(formula: str, types: Mapping[str, ColumnType], table: str = "table") -> Compiled:
    """True where a test holds, and False where it does not or is unknown. `~` may go before it."""
    compiler = _Compiler(formula, types, table)
    value = compiler.whole().of_kind("test", purpose="A filter")
    return Compiled(value.where_true.within(ATOM), "test", tuple(compiler.reads))


class _Compiler:
    def __init__(self, formula: str, types: Mapping[str, ColumnType], table: str) -> None:
        self.parsed, self.types, self.table = parse(formula), types, table
        self.reads: dict[str, None] = {}

    def whole(self) -> Value:
        value = self.value(self.parsed.tree)
        try:
            ast.parse(f"[{value.code}]")
        except SyntaxError, RecursionError, MemoryError:  # Python limits how deep source nests.
            raise FormulaError(TOO_MANY_PARTS) from None
        return value

    def value(self, node: ast.expr) -> Value:
        value = self._value(node).at(node)
        if len(value.code) > MOST_SOURCE_CHARACTERS:
            raise fault_at(node, "This part is too long. Make a column of some of it first.")
        return value

    def _value(self, node: ast.expr) -> Value:
        if token := self.parsed.token(node):
            if token.kind == "text":
                return self._literal(node, "text", token.value)
            return self._column(node, token.value)
        match node:
            case ast.Constant(value=int() | float() as number):
                return self._number(node, number)
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return Value(node, "list", "", self.table, literal=list(map(self.value, items)))
            case ast.Dict(keys=keys, values=values) if None not in keys:
                pairs = [
                    (self.value(k), self.value(v))
                    for k, v in zip(filter(None, keys), values, strict=True)
                ]
                return Value(node, "mapping", "", self.table, literal=pairs)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _negation(self.value(operand).of_kind("test", purpose="`not`"))
            case ast.UnaryOp(op=sign, operand=operand):
                return self._signed(node, self.value(operand), isinstance(sign, ast.USub))
            case ast.BinOp(op=ast.Pow()):
                return _power(*self._numbers(node, "**"))
            case ast.BinOp(op=sign) if type(sign) in ARITHMETIC:
                return _arithmetic(
                    *ARITHMETIC[type(sign)], *self._numbers(node, ARITHMETIC[type(sign)][0])
                )
            case ast.BoolOp(op=word, values=operands):
                return _joined(isinstance(word, ast.And), map(self.value, operands))
            case ast.Compare(left=left, ops=signs, comparators=others):
                sides = pairwise(map(self.value, [left, *others]))
                return _joined(
                    True,
                    (_comparison(sign, *pair) for sign, pair in zip(signs, sides, strict=True)),
                )
            case ast.Call():
                return self._call(node)
        raise fault_at(
            node, "A formula cannot do this. It has columns, values, operators and functions."
        )

    def _literal(self, node: ast.expr, kind: Kind, literal: Any) -> Value:
        if isinstance(literal, str) and not literal.isascii():
            literal = literal.encode(errors="replace").decode()  # Half a character is no text.
        code = repr(literal)
        return Value(node, kind, code, self.table, SIGN if code[0] == "-" else ATOM, literal)

    def _number(self, node: ast.expr, number: float) -> Value:
        if abs(number) > 1e308:
            raise fault_at(node, "This number is too large.")
        return self._literal(node, "number", number if abs(number) < 2**53 else float(number))

    def _column(self, node: ast.expr, name: str) -> Value:
        if name not in self.types:
            raise fault_at(
                node, f"There is no column {quote(name)}. {self._suggestion(name)}".strip()
            )
        self.reads[name] = None
        return Value(node, KINDS[self.types[name]], f"{self.table}[{name!r}]", self.table)

    def _suggestion(self, name: str) -> str:
        folded = {known.casefold(): known for known in self.types}
        if close := difflib.get_close_matches(name[:100].casefold(), folded, 1):
            return f"Did you mean {quote(name_text(folded[close[0]]))}?"
        return f"For text, write {quote(repr(name))}."

    def _signed(self, node: ast.expr, value: Value, is_negative: bool) -> Value:
        value = value.of_kind("number", purpose="A sign")
        if value.literal is not None:
            return self._number(node, -value.literal if is_negative else value.literal)
        return value.made("number", f"-{value.within(SIGN)}", SIGN) if is_negative else value

    def _numbers(self, node: ast.BinOp, sign: str) -> tuple[Value, Value]:
        """The operands, of which at least one is a column, so that pandas does the arithmetic."""
        left, right = (
            self.value(side).of_kind("number", purpose=f"`{sign}`")
            for side in (node.left, node.right)
        )
        return (left if right.literal is None else left.column), right

    def _call(self, node: ast.Call) -> Value:
        token = self.parsed.token(node.func)
        name = token.value if token else ""
        if name not in FUNCTIONS:
            close = difflib.get_close_matches(name[:100].lower(), FUNCTIONS, 1)
            hint = f" Did you mean `{close[0]}`?" if close else ""
            raise fault_at(node.func, f"There is no function {quote(name)}.{hint}")
        function = FUNCTIONS[name]
        try:
            inspect.signature(function.write).bind(*node.args)
            is_right = not node.keywords and len(node.args) <= MOST_ARGUMENTS
        except TypeError:
            is_right = False
        if not is_right:
            raise fault_at(
                node, f"Write it as {quote(function.usage)}, for example {quote(function.example)}."
            )
        return function.write(*map(self.value, node.args))


def _arithmetic(sign: str, binding: int, left: Value, right: Value) -> Value:
    second = right.within(binding + 1)
    if sign in ("/", "//", "%") and not right.literal:
        second = f"{right.atom}.replace(0, np.nan)"
    return left.made("number", f"{left.within(binding)} {sign} {second}", binding)


def _power(base: Value, exponent: Value) -> Value:
    power = base.made("number", f"{base.within(ATOM)} ** {exponent.within(SIGN)}", POWER)
    if exponent.literal and 0 < exponent.literal <= 4:
        return power
    # Whatever the other is, a power of 1 or to 0 would be 1, even for a gap.
    gaps = " | ".join(f"{each.atom}.isna()" for each in (base, exponent) if each.literal is None)
    return base.made("number", f"{power.atom}{FINITE}.mask({gaps})")


def _comparison(sign: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(sign, ast.In | ast.NotIn):
        left = left.of_kind("number", "text", "date", purpose="`in`").column
        items = [alike(left, item, "`in`")[1] for item in right.given_as("list", "`in`")]
        for item in items:
            item.given_as(left.kind, "`in`")
        among = left.made("test", f"{left.atom}.isin([{', '.join(item.code for item in items)}])")
        among = among.unknown_at(left)
        return _negation(among) if isinstance(sign, ast.NotIn) else among
    symbol = COMPARISONS[type(sign)]
    left, right = alike(left, right, f"`{symbol}`")
    left = left if right.literal is None else left.column
    plain = left.made("test", f"{left.within(SUM)} {symbol} {right.within(SUM)}", COMPARISON)
    test = plain.unknown_at(left, right)
    if left.kind in NULLABLE:
        first, second = (
            each.within(SUM)
            if each.literal is not None
            else f"{each.atom}.astype({NULLABLE[left.kind]!r})"
            for each in (left, right)
        )
        test = left.made("test", f"{first} {symbol} {second}", COMPARISON, sure=plain)
    # Plain pandas finds that a gap differs from everything.
    return left.made("test", test.code, test.binding) if symbol == "!=" else test


def _negation(test: Value) -> Value:
    return test.made("test", f"~{test.within(SIGN)}", SIGN, complete=test.complete)


def _joined(needs_all: bool, operands: Iterable[Value]) -> Value:
    """As in SQL, one test that settles the matter outweighs another that is unknown."""
    word, sign, binding = ("and", "&", AND) if needs_all else ("or", "|", OR)

    def join(left: Value, right: Value) -> Value:
        def both(first: Value, second: Value, **test: Any) -> Value:
            return first.made(
                "test", f"{first.within(binding)} {sign} {second.within(SUM)}", binding, **test
            )

        sure = both(left.where_true, right.where_true)
        return both(left, right, sure=sure, complete=left.complete and right.complete)

    return reduce(join, (operand.of_kind("test", purpose=f"`{word}`") for operand in operands))
