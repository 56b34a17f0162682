"""Invents columns for a linear model: one at a time, whichever best explains its errors.

One matrix product screens every pair of terms against the errors. The best pairs and the single
terms then get a score test beside the model's own columns. Its variance is taken row by row, so a
column that rests on a few extreme rows fails it, and its level allows for the number tried.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, stats

from preplab.advice.quick import standardised
from preplab.advice.terms import Term, Terms
from preplab.runtime.progress import report

MOST_COLUMNS, SHORTLIST = 30, 300
LEAST_GAIN = 0.005  # Of the remaining error.
FALSE_ALARMS = 0.05
# How much more a product of bent terms must gain than a column that is easy to read.
PLAINER = 1.15


@dataclass(frozen=True)
class Errors:
    """A fitted model's `residuals`, a column for each class, and each row's weight in the fit."""

    residuals: np.ndarray
    weights: np.ndarray
    loss: float
    penalty: float

    @classmethod
    def of(cls, model: Any, inputs: np.ndarray, y: np.ndarray) -> Errors:
        model.fit(inputs, y)
        if not hasattr(model, "classes_"):
            residuals = (y - model.predict(inputs))[:, None]
            return cls(residuals, np.ones(len(y)), float((residuals**2).sum()), model.alpha_)
        chances, truth = model.predict_proba(inputs), y[:, None] == model.classes_
        loss = -2 * np.log(chances[truth].clip(1e-12)).sum()
        weights = (chances * (1 - chances)).mean(axis=1).clip(1e-6)
        return cls((truth - chances)[:, 1:], weights, float(loss), model.alpha)


def _tested(
    columns: np.ndarray, inputs: np.ndarray, errors: Errors
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the share of the loss that it would remove, and its z-score."""
    root = np.sqrt(errors.weights)[:, None]
    intercept = np.full(len(inputs), 1e3)  # Large, so that the penalty does not touch it.
    design, weighted = np.c_[intercept, inputs - inputs.mean(axis=0)] * root, columns * root
    gram = design.T @ design
    # Next to no penalty, or what the model holds back from its own columns would count as new.
    gram[np.diag_indices_from(gram)] += 0.01 + 1e-12 * gram.diagonal()
    basis = linalg.solve_triangular(linalg.cholesky(gram, lower=True), design.T, lower=True)
    new = weighted - basis.T @ (basis @ weighted)
    leverage = (basis**2).sum(axis=0).clip(max=0.99)[:, None]
    slopes = new.T @ (errors.residuals / root)
    gains = (slopes**2).sum(axis=1) / ((new**2).sum(axis=0) + errors.penalty + 1e-9)
    variances = (new**2).T @ ((errors.residuals / root) ** 2 / (1 - leverage))
    return gains / errors.loss, (np.abs(slopes) / np.sqrt(variances + 1e-300)).max(axis=1)


class _Candidates:
    def __init__(self, terms: Terms) -> None:
        self.factors = terms.factors
        self.values = np.column_stack([terms.values(term) for term in self.factors])
        self.alone = [term.alone() for term in [*self.factors, *terms.others]]
        self.columns = standardised(
            np.column_stack([self.values, *map(terms.values, terms.others)])
        )
        self.screen = self.columns[:, : len(self.factors)].clip(-4, 4).astype("float32")
        self.sizes = np.sqrt((self.screen**2).T @ self.screen**2) + 1e-9
        sources = pd.factorize(np.array([term.source for term in self.factors]))[0]
        self.allowed = np.triu(sources[:, None] != sources)
        self.is_easy = np.array([term.shape != "bent" for term in self.factors])

    def shortlist(self, errors: Errors) -> tuple[list[Term], np.ndarray, np.ndarray]:
        """The likeliest products, their columns, and whether each is easy to read."""
        scaled = (errors.residuals / errors.residuals.std()).astype("float32")
        signal = sum(((self.screen * r[:, None]).T @ self.screen) ** 2 for r in scaled.T)
        signal = np.where(self.allowed, signal / self.sizes**2, -1)
        best = np.argsort(-signal, axis=None, kind="stable")[: min(SHORTLIST, self.allowed.sum())]
        first, second = np.unravel_index(best, signal.shape)
        products = [
            self.factors[a].times(self.factors[b]) for a, b in zip(first, second, strict=True)
        ]
        columns = standardised(self.values[:, first] * self.values[:, second])
        return products, columns, self.is_easy[first] & self.is_easy[second]


def invent(terms: Terms, model: Any, inputs: np.ndarray, y: np.ndarray) -> Iterator[Term]:
    """`inputs` and `y` are what the model learns from, in the rows of the terms."""
    if not terms.factors:
        return
    found = _Candidates(terms)
    # Terms of one column are much alike, so a column counts as a few tries and not as all of them.
    tries = 3 * len({term.source for term in terms.factors})
    levels = stats.norm.isf(FALSE_ALARMS / 2 / np.array([tries, tries**2 / 2]))
    for place in range(MOST_COLUMNS):
        report("Inventing columns", place / MOST_COLUMNS)
        errors = Errors.of(model, inputs, y)
        if not errors.residuals.std() > 0:
            return
        products, columns, is_easy = found.shortlist(errors)
        columns, singles = np.c_[found.columns, columns], len(found.alone)
        gains, sureness = _tested(columns, inputs, errors)
        is_product = np.arange(len(gains)) >= singles
        gains[~(sureness > levels[is_product.astype(int)])] = 0
        gains[singles:] /= np.where(is_easy, 1, PLAINER)
        if not gains[best := gains.argmax()] > LEAST_GAIN:
            return
        inputs = np.c_[inputs, columns[:, best]]
        yield [*found.alone, *products][best]
