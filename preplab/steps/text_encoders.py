"""Ways to turn cells that hold several things, choices or words, into numbers."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer

from preplab.portable.encoding import (
    ChoiceDummies,
    TextComponents,
)
from preplab.portable.sampling import sample_rows
from preplab.runtime.levels import levels_of
from preplab.runtime.settings import option
from preplab.steps.category_encoders import Encoder
from preplab.steps.inputs import StepInput
from preplab.steps.routes import Route, leaving_out

MOST_CHOICES, LEVELS_JUDGED = 50, 1000
MOST_TERMS, TEXT_SAMPLE = 50_000, 50_000


def usual_separator(levels: Sequence[str]) -> str:
    return max(";|,/", key=lambda mark: sum(mark in level for level in levels[:LEVELS_JUDGED]))


def lists_several(rows: pd.Series) -> bool:
    """Whether levels, given with the rows of each, are lists of a few choices.

    Not so `Paris, FR` or `120/80`, whose parts are as many in each cell and never change places.
    """
    rows = rows.nlargest(LEVELS_JUDGED)
    levels = sorted(rows.index)
    separator = usual_separator(levels)
    lists = {level: [part.strip() for part in level.split(separator)] for level in levels}
    several = [level for level, parts in lists.items() if len(parts) > 1]
    firsts = {parts[0] for parts in lists.values()}
    later = {part for parts in lists.values() for part in parts[1:]}
    return (
        rows.loc[several].sum() >= rows.sum() / 10
        and len(firsts | later) < min(len(levels), MOST_CHOICES + 1)
        and len(set(map(len, lists.values()))) > 1
        and len(later & firsts) >= max(2, len(later) / 2)
        and all(len(set(parts)) == len(parts) for parts in lists.values())
    )


class Choices(Encoder):
    """For several choices in one cell, such as `tea; jam`: a 0/1 column for each choice."""

    method: Literal["multi"] = "multi"
    title = "Several choices"
    formula = r"x_c = 1 \text{ if the cell lists } c \text{, else } 0"
    widens = True
    separator: str | None = option(
        None, "Separator", "Default: the commonest of `;` `|` `,` and `/`.", min_length=1
    )
    max_categories: int = option(
        MOST_CHOICES, "Most choices", "Rarer ones are left out.", more=True, ge=1, le=2000
    )
    no_output = "it lists no choice"

    def _separator_in(self, column: pd.Series) -> str:
        return self.separator or usual_separator(levels_of(column))

    def estimator(self, data: StepInput) -> ChoiceDummies:
        return ChoiceDummies(self._separator_in(data.table.iloc[:, 0]), self.max_categories)

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        groups = defaultdict(list)
        for name, column in data.table.items():
            groups[self._separator_in(column)].append(name)
        return [r for names in groups.values() for r in Encoder.routes(self, data.only(names))]

    def suffixes(self, column: pd.Series, data: StepInput) -> list[str]:
        own = data.only([name := str(column.name)])
        return self.estimator(own).fit(own.table).parts_[name]

    def width(self, column: pd.Series, data: StepInput) -> int:
        return len(self.suffixes(column, data))


def is_prose(column: pd.Series) -> bool:
    return column.dropna().head(1000).astype("str").str.count(" ").mean() >= 3


class Tfidf(Encoder):
    """A few numbers for what a text is about. For prose, and for short, messy labels."""

    method: Literal["tfidf"] = "tfidf"
    title = "TF-IDF"
    formula = r"w = (1 + \log \text{count}) \log (n / n_\text{word}) \text{, then SVD}"
    widens = True
    components: int = option(30, "Columns", "How many numbers each text becomes.", ge=1, le=500)
    pieces: Literal["auto", "words", "characters"] = option(
        "auto", "Count", "Words suit prose, and runs of characters suit short, messy labels."
    )

    def _counts_words(self, column: pd.Series) -> bool:
        return self.pieces == "words" or (self.pieces == "auto" and is_prose(column))

    def estimator(self, data: StepInput) -> TextComponents:
        data.need_room(dict.fromkeys(data.table, self.components), 8, "Ask for fewer columns.")
        vectorizer = TfidfVectorizer(max_features=MOST_TERMS, sublinear_tf=True)
        if not self._counts_words(data.table.iloc[:, 0]):
            vectorizer.set_params(analyzer="char_wb", ngram_range=(2, 4))
        return TextComponents(vectorizer, self.components, TEXT_SAMPLE, data.seed)

    def routes(self, data: StepInput, pick: Any = None) -> list[Route]:
        groups, empty = defaultdict(list), {}
        for name, column in sample_rows(data.table, TEXT_SAMPLE, data.seed).items():
            words = self._counts_words(data.table[name])
            if any(re.search(r"\w\w" if words else r"\S", cell) for cell in column.dropna()):
                groups[words].append(name)
            else:
                empty[name] = "it holds no words in the training rows"
        routes = [r for names in groups.values() for r in Encoder.routes(self, data.only(names))]
        return [*routes, *leaving_out(empty)]

    def width(self, column: pd.Series, data: StepInput) -> int:
        return self.components
