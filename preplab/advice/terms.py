"""The pieces from which the search invents columns, each as a formula with a clear name."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from preplab.engine.run import Run
from preplab.engine.tables import column_types
from preplab.formula.compiling import compile_column
from preplab.formula.writing import name_text, value_text
from preplab.runtime.levels import level_counts
from preplab.stats.relevance import strengths

Shape = Literal["plain", "centred", "inverse", "bent"]
MOST_NUMBERS, MOST_TESTS, MOST_WORDS, MOST_DIFFERENCES, FEWEST_ROWS = 50, 150, 25, 100, 15


@dataclass(frozen=True)
class Term:
    """`formula` can stand beside `*` as it is. An `inverse` term divides by it instead."""

    name: str
    formula: str
    source: str
    shape: Shape = "bent"

    def times(self, other: Term) -> Term:
        if self.shape == "inverse" and other.shape != "inverse":
            return other.times(self)
        if self.shape == "inverse":
            return Term(
                f"per_{self.name}_and_{other.name}", f"1 / {self.formula} / {other.formula}", ""
            )
        word, sign = ("per", "/") if other.shape == "inverse" else ("times", "*")
        return Term(
            f"{self.name}_{word}_{other.name}", f"{self.formula} {sign} {other.formula}", ""
        )

    def alone(self) -> Term:
        if self.shape == "inverse":
            return Term(f"inverse_{self.name}", f"1 / {self.formula}", self.source)
        is_bracketed = self.source and self.formula.startswith("(")
        formula = self.formula[1:-1] if is_bracketed else self.formula
        return Term(self.name, formula, self.source)


class Terms:
    """All terms for some training rows. `factors` may be multiplied, and `others` stand alone."""

    def __init__(self, run: Run, rows: pd.Index) -> None:
        self.table, self.types = run.table.frame.loc[rows], column_types(run.table)
        self._target, self._classes = self.table[run.roles.target], bool(run.roles.classes)
        # Free text that nobody has set aside holds pieces worth having, such as a title in a name.
        unused = [n for n in run.roles.kept if not run.recipe.column(n).role]
        names = [*run.roles.features, *(n for n in unused if self.types[n] == "text")]
        named = {
            kind: [n for n in names if self.types[n] == kind] for kind in {*self.types.values()}
        }
        dates = named.get("date", [])[:5]
        numbers = [Term(n, name_text(n), n, "plain") for n in named.get("number", [])]
        numbers = self._strongest(numbers, MOST_NUMBERS)
        made = [*_from_dates(dates), *map(_length, named.get("text", []))]
        tests = [
            test
            for name in [*named.get("category", []), *named.get("text", [])]
            for test in self._tests(name)
        ]
        self.factors = [
            *(shape for term in numbers + made for shape in self._shapes(term)),
            *self._strongest(tests, MOST_TESTS),
        ]
        self.others = list(self._differences(numbers))[:MOST_DIFFERENCES]

    def values(self, term: Term) -> np.ndarray:
        values = compile_column(term.alone().formula, self.types).run(self.table)
        return values.to_numpy(dtype="float64")

    def _strongest(self, terms: list[Term], most: int) -> list[Term]:
        if len(terms) <= most:
            return terms
        columns = pd.DataFrame(dict(enumerate(map(self.values, terms))), self.table.index)
        found = strengths(columns, self._target, self._classes)
        return [terms[place] for place in sorted(found.nlargest(most).index)]

    def _shapes(self, term: Term) -> Iterator[Term]:
        """A number as it is, about its middle, inverted, as a logarithm, and bent at a knot."""
        values = pd.Series(self.values(term))
        name, x, source = term.name, term.formula, term.source
        distinct, least = values.nunique(), values.min()
        if distinct < 2:
            return
        # Enough digits to tell places within the column apart, however far it lies from 0.
        digits = 2 + max(0, int(np.ceil(np.log10(values.abs().max() / values.std() / 3))))
        middle = value_text(values.mean(), digits)
        yield term
        yield Term(name, f"({_less(x, middle)})", source, "centred")
        if distinct < 4:
            return
        if least > 0 and values.max() > 2 * least:
            yield Term(f"log_{name}", f"log({x})", source)
            if least > values.median() / 50:
                yield Term(name, x, source, "inverse")
        elif least == 0 and values.skew() > 1:
            yield Term(f"log_{name}", f"log1p({x})", source)
        for knot in dict.fromkeys(value_text(k, digits) for k in values.quantile([0.2, 0.5, 0.8])):
            if least < float(knot) < values.max():
                yield Term(f"{name}_above_{knot}", f"max(0, {_less(x, knot)})", source)
                yield Term(f"{name}_below_{knot}", f"max(0, {knot} - {x})", source)

    def _tests(self, name: str) -> Iterator[Term]:
        """Common levels, and where few values repeat, common words and first letters."""
        column, x = self.table[name].dropna(), name_text(name)
        fewest = max(FEWEST_ROWS, len(self.table) // 50)

        def common(counts: pd.Series) -> list[str]:
            return list(counts.index[counts.between(fewest, len(column) - fewest)][:MOST_WORDS])

        levels = level_counts(column)
        for level in common(levels):
            yield Term(f"{name}_is_{level}", f"({x} == {value_text(level)})", name)
        if len(levels) > max(50, len(column) / 4):
            texts = column.astype("str")
            words = texts.str.lower().str.findall(r"[^\W\d]{2,}\.?").map(set).explode()
            for word in common(
                words.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            ):
                yield Term(f"{name}_has_{word}", f"contains(lower({x}), {value_text(word)})", name)
            for letter in common(texts.str[0].value_counts()):
                formula = f"(extract({x}, '.') == {value_text(letter)})"
                yield Term(f"{name}_starts_{letter}", formula, name)

    def _differences(self, numbers: list[Term]) -> Iterator[Term]:
        """Between columns on one scale. A linear model has the difference, but not its size."""
        quartiles = self.table[[term.name for term in numbers]].quantile([0.25, 0.75])
        for first, second in combinations(numbers, 2):
            low, high = quartiles[[first.name, second.name]].to_numpy()
            if high.min() - low.max() > (high.max() - low.min()) / 3:
                name = f"{first.name}_apart_from_{second.name}"
                yield Term(name, f"abs({first.formula} - {second.formula})", "")


def _less(formula: str, number: str) -> str:
    return f"{formula} + {number[1:]}" if number.startswith("-") else f"{formula} - {number}"


def _length(name: str) -> Term:
    return Term(f"{name}_length", f"length({name_text(name)})", name, "plain")


def _from_dates(names: list[str]) -> Iterator[Term]:
    for name in names:
        for part in ("month", "weekday", "hour"):
            yield Term(f"{part}_of_{name}", f"{part}({name_text(name)})", f"{part} {name}", "plain")
    for first, second in combinations(names, 2):
        name = f"days_from_{first}_to_{second}"
        yield Term(name, f"days({name_text(second)}, {name_text(first)})", name, "plain")
