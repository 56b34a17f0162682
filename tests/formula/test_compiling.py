"""Formulas against hand arithmetic, their mistakes, and a fuzz of the parser."""

import math
import random
from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from preplab.formula.compiling import compile_column, compile_test
from preplab.formula.functions import FUNCTIONS
from preplab.formula.parsing import FormulaError
from preplab.formula.writing import among, between, name_text, names_in, renamed, value_text
from preplab.reading.options import ColumnOptions
from preplab.runtime.errors import PrepError
from preplab.steps.derive import Derivation, DerivedColumn
from tests.helpers import lists

TABLE = pd.DataFrame(
    {
        "a": [4.0, 0.0, -1.0, None],
        "net pay": [2.0, 0.0, None, 5.0],
        "town": pd.Categorical(["Oslo", "Bergen", None, "Oslo"]),
        "name": ["Berg, Mr. Ola", "Li, Dr. An 12.5", "x", None],
        "sold": pd.to_datetime(["2024-03-01 00:00", "2024-01-01 12:00", None, "2023-12-31 00:00"]),
    }
)
TYPES = {"a": "number", "net pay": "number", "town": "category", "name": "text", "sold": "date"}
VALUES = {
    "a + `net pay` * 2": [8, 0, None, None],
    "(a + 1) * 2 - -a ** 2": [26, 2, 1, None],
    "a / `net pay`": [2, None, None, None],
    "a // 3 + a % 3": [2, 0, 1, None],
    "a ** 0.5": [2, 0, None, None],
    "log(a)": [math.log(4), None, None, None],
    "log1p(a)": [math.log(5), 0, None, None],
    "exp(a * 1000)": [None, 1, 0, None],
    "sqrt(a) + abs(a)": [6, 0, None, None],
    "round(a / 8, 1) + round(a / 8)": [0.5, 0, -0.1, None],
    "min(a, `net pay`, 1)": [1, 0, None, None],
    "max(0, a)": [4, 0, 0, None],
    "a > 0": [1, 0, 0, None],
    "-1 < a <= 4": [1, 1, 0, None],
    "not a == 0": [1, 0, 1, None],
    "a > 0 or `net pay` > 4": [1, 0, None, 1],
    "a >= 0 and `net pay` < 4": [1, 1, 0, 0],
    "(a > 0) + (a > 3)": [2, 0, 0, None],
    "town != 'Oslo'": [0, 1, None, 0],
    "town not in ['Bergen']": [1, 0, None, 1],
    "is_missing(town)": [0, 0, 1, 0],
    "fill(a, `net pay`)": [4, 0, -1, 5],
    "fill(town, 'none')": ["Oslo", "Bergen", "none", "Oslo"],
    "where(a > 0, 'up', lower(town))": ["up", "bergen", None, None],
    "replace(town, {'Oslo': 'east'})": ["east", "Bergen", None, "east"],
    "replace(town, {'Oslo': 1})": [1, None, None, 1],
    "length(name)": [13, 15, 1, None],
    "contains(name, 'r.')": [1, 1, 0, None],
    "contains(name, '.')": [1, 1, 0, None],
    r"extract(name, ', (\w+)\.')": ["Mr", "Dr", None, None],
    "split(name, ',', 2)": ["Mr. Ola", "Dr. An 12.5", None, None],
    "split(town, ',', 3)": [None] * 4,
    "cut(a, [9])": ["<9"] * 3 + [None],
    "number(split(name, ' ', -1))": [None, 12.5, None, None],
    "days(sold, date('2024-01-01'))": [60, 0.5, None, -1],
    "year(sold) + month(sold) / 100": [2024.03, 2024.01, None, 2023.12],
    "day(sold) * 1000 + weekday(sold) * 100 + hour(sold)": [1400, 1012, None, 31600],
    "sold >= date('2024-01-01')": [1, 1, None, 0],
}
MISTAKES = {
    "a + twon": ("twon", "`town`"),
    "lgo(a)": ("lgo", "`log`"),
    "a + town": ("town", "number"),
    "a > 1 & a < 3": ("&", "`and`"),
    "a ^ 2": ("^", "`**`"),
    "town == 'Oslo": ("'", "never closed"),
    "sold > '2024-01-01'": ("'2024-01-01'", "date("),
    "__import__('os')": ("__import__", "no function"),
    "extract(name, '(')": ("'('", "pattern"),
}


def column(formula, table=TABLE, types=TYPES):
    return lists(compile_column(formula, types).run(table).to_frame("made"))["made"]


@pytest.mark.parametrize("formula", VALUES)
def test_values(formula):
    assert column(formula) == pytest.approx(VALUES[formula])


@pytest.mark.parametrize("formula", VALUES)
def test_a_row_alone_gives_the_same_value_and_type(formula):
    whole = compile_column(formula, TYPES).run(TABLE)
    wrapped = f"length(lower({formula}))" if whole.dtype == "str" else formula
    for place in TABLE.index:
        row = TABLE.loc[[place]].assign(town=lambda t: t["town"].cat.remove_unused_categories())
        pd.testing.assert_series_equal(compile_column(formula, TYPES).run(row), whole[[place]])
        assert column(wrapped, row) == [column(wrapped)[place]]


def test_every_function_has_a_case():
    cases = " ".join([*VALUES, "cut("])
    assert [name for name in FUNCTIONS if f"{name}(" not in cases] == []


def test_a_band_takes_in_its_lower_edge():
    high, middle, low, gap = column("cut(a, [0, 4])")
    assert len({high, middle, low}) == 3 and gap is None
    assert column("cut(a + 0.5, [0, 4])") == [high, middle, low, None]


def test_a_filter_holds_only_where_its_test_is_known_to():
    for formula, holds in {"a <= 0": [0, 1, 1, 0], "not a <= 0": [1, 0, 0, 0]}.items():
        assert compile_test(formula, TYPES).run(TABLE).tolist() == holds


@pytest.mark.parametrize("formula", MISTAKES)
def test_a_mistake_is_pointed_at(formula):
    with pytest.raises(FormulaError) as caught:
        column(formula)
    part, words = MISTAKES[formula]
    assert formula[caught.value.start : caught.value.end] == part and words in str(caught.value)


def test_any_text_gives_a_column_or_our_own_error():
    draw, made = random.Random(0), 0
    leaves = ["a", "`net pay`", "town", "name", "sold", "0", "-2.5", "1e308", "9**9**9", "'x'"]
    leaves += ["''", "'(a+)+$'", "[1, 2]", "['a']", "[]", "{'a': 'b'}", "date('2024-01-31')"]
    signs = ["+", "-", "*", "/", "//", "%", "**", "<", "==", "!=", "and", "or", "in", "not in"]
    noise = [*"()[]{},:.'\"`\\\n\0#@=é", "lambda", " if ", "not ", "(" * 300, "-" * 3000]

    def formula(depth):
        if not depth or draw.random() < 0.3:
            return draw.choice(leaves[:2] if draw.random() < 0.5 else leaves)
        if draw.random() < 0.5:
            return f"({formula(depth - 1)} {draw.choice(signs)} {formula(depth - 1)})"
        arguments = ", ".join(formula(depth - 1) for _ in range(draw.choice([1, 1, 2, 2, 3, 0])))
        return f"{draw.choice(list(FUNCTIONS))}({arguments})"

    for _ in range(4000):
        text = formula(draw.randint(1, 3))
        if draw.random() < 0.2:
            at = draw.randrange(len(text))
            text = text[:at] + draw.choice(noise) + text[at + draw.randrange(2) :]
        try:
            values = Derivation.of(
                DerivedColumn(name="new", formula=text), TYPES, ColumnOptions()
            ).values(TABLE)
        except FormulaError as error:
            assert 0 <= error.start <= error.end <= len(text), text
            continue
        except PrepError as error:
            assert "too large" in str(error), text
            continue
        made += 1
        assert values.index.equals(TABLE.index), text
        assert not values.isin([math.inf, -math.inf]).any(), text
    assert made > 800


@given(st.text(min_size=1), st.text(), st.floats(-1e308, 1e308))
def test_what_is_written_is_read_back(name, level, number):
    table = pd.DataFrame({name: [level, level + "x"]}, dtype="str")
    assert column(among(name, [level]), table, {name: "category"}) == [1, 0]
    assert column(among(name, [number]), pd.DataFrame({name: [number]}), {name: "number"}) == [1]
    formula = f"lower({name_text(name)}) == {value_text(name)}"
    assert names_in(formula) == [name]
    assert renamed(formula, name, "b") == f"lower(b) == {value_text(name)}"


def test_between_takes_in_both_ends():
    assert column(between("sold", datetime(2024, 1, 1, 12), datetime(2024, 3, 1))) == [
        1,
        1,
        None,
        0,
    ]
