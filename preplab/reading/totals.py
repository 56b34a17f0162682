"""The labels of totals, and whether a row's numbers bear its label out."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from preplab.reading.cells import to_number

# Arrow searches with it too, so it keeps to what both know.
TOTAL = re.compile(
    r"(?i)\b(?:(?:grand |sub[ -]?|sous-)?total(?:s|e|es)?(?: général)?|sum|(?:zwischen)?summe"
    r"|(?:ins)?gesamt\w*|ergebnis|(?:sub)?totaal|somme|suma|overall)\b|итого|всего|[合小总総][计計]"
)
AVERAGE = re.compile(r"(?i)(?:average|mean|avg\.?|mittelwert|durchschnitt|moyenne)(?: ?\(.*\))?:?")
MOST_SUMMED_COLUMNS = 8
ROUNDING = 1e-3
TELLING_TERMS = 4  # Fewer can add up by chance in one column, as 1, 2 and 3 do.


def labelled_total(cells: pd.Series) -> np.ndarray:
    """Which cells have a word for a total in them."""
    text = pa.array(cells)
    repeats = len(text[:1000].unique()) < 500
    distinct = text.unique() if repeats else text
    labels = distinct.filter(pc.match_substring_regex(distinct, TOTAL.pattern))
    return np.asarray(pc.is_in(text, labels)) if len(labels) else np.zeros(len(cells), dtype=bool)


def numbers_at(rows: pd.DataFrame, places: Sequence[int], decimal: str) -> np.ndarray:
    return np.column_stack([to_number(rows.iloc[:, place], decimal) for place in places])


def equal_sums(claimed: np.ndarray, sums: np.ndarray) -> np.ndarray:
    return (claimed != 0) & np.isclose(sums, claimed, rtol=ROUNDING, atol=0)


def adds_up(claimed: np.ndarray, sums: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """For each row of sums, whether it is the claimed one. Some columns may hold means or rates."""
    equal, stated = (
        equal_sums(claimed, sums) & (terms > 1),
        np.count_nonzero(np.nan_to_num(claimed)),
    )
    return (equal.sum(axis=-1) > stated / 2) | (equal & (terms >= TELLING_TERMS)).any(axis=-1)


def is_mean(cells: Sequence[str], claimed: np.ndarray, means: np.ndarray, decimal: str) -> bool:
    """Whether most of the cells are the means, to as many digits as they show."""
    digits = np.array([sum(map(str.isdigit, cell.partition(decimal)[2])) for cell in cells])
    slack = 0.51 * 10.0 ** -np.minimum(digits, 9)
    return bool((np.abs(claimed - means) <= slack).mean() > 0.5)
