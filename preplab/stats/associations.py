"""How strongly each column goes with each other, whatever their types.

A number or date becomes one vector of ranks, and a category one vector for each level. The squared
products of two columns' vectors then add up to Spearman's rho squared, eta squared or Cramér's phi
squared, as their types have it. So one matrix product gives all three.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from preplab.portable.sampling import sample_rows
from preplab.runtime.parallel import in_threads
from preplab.runtime.progress import report
from preplab.stats.groups import groups_of
from preplab.stats.profile import is_ordered
from preplab.stats.relevance import ROWS_PER_GROUP, centred_ranks
from preplab.stats.snapshot import Snapshot

MOST_ROWS, FEWEST_ROWS, MOST_CELLS = 20_000, 3000, 10_000_000
MOST_COLUMNS, MOST_LEVELS, MOST_LEVELS_IN_ALL = 3000, 30, 3000
MOST_PAIRS = 200


@dataclass(frozen=True)
class Associations:
    """`strength` runs from 0 to 1. `direction` is 1 or -1 between tied numbers or dates, else 0.

    Constant columns are left out. `rows` says how many were used.
    """

    strength: pd.DataFrame
    direction: np.ndarray
    rows: int

    def closest(self, most: int, around: str | None = None) -> list[str]:
        """The columns that are tied most to one, or by default to any few others."""
        if around is not None:
            return [around, *self.strength[around].drop(around).nlargest(most - 1).index]
        ties = np.sort(self.strength.to_numpy(), axis=1)[:, -4:-1].sum(axis=1)
        return list(pd.Series(ties, self.strength.index).nlargest(most).index)

    def side_by_side(self, names: list[str]) -> pd.DataFrame:
        """The strengths among some columns, in an order that puts like ones together."""
        part = self.strength.loc[names, names]
        if len(names) < 3:
            return part
        distances = squareform(1 - part.to_numpy(dtype=float), checks=False)
        order = leaves_list(linkage(distances, "average", optimal_ordering=True))
        return part.iloc[order, order]

    def pairs(self, around: str | None = None) -> pd.DataFrame:
        """The strongest pairs of all, or of those that one column is in."""
        names, values = self.strength.index, self.strength.to_numpy()
        if around is None:
            first, second = np.triu_indices(len(names), 1)
        else:
            second = np.flatnonzero(names != around)
            first = np.full(len(second), names.get_loc(around))
        top = pd.Series(values[first, second]).nlargest(MOST_PAIRS).index
        first, second = first[top], second[top]
        ways = np.array(["opposite", "", "same"])[self.direction[first, second] + 1]
        return pd.DataFrame(
            {
                "Column": names[first],
                "Goes with": names[second],
                "Strength": values[first, second].astype(float),
                "Direction": ways,
            }
        )


def _vectors(column: pd.Series, levels: int) -> np.ndarray:
    """Centred rows that span what a column says, or none if it is constant."""
    if is_ordered(column):
        ranks = centred_ranks(column)
        length = np.sqrt(np.square(ranks).sum())
        return (ranks[None] / length if length else np.empty((0, len(column)))).astype("float32")
    groups = groups_of(column, levels)
    sizes = groups.sizes[:, None]
    if len(sizes) < 2:
        return np.empty((0, len(column)), "float32")
    by_group = (np.eye(len(sizes)) - sizes / len(column)) / np.sqrt(sizes)
    return by_group.astype("float32")[:, groups.codes]


def associate(table: pd.DataFrame, seed: int) -> Associations:
    categories = sum(not is_ordered(column) for _, column in table.head(0).items())
    room = min(MOST_LEVELS, MOST_LEVELS_IN_ALL // max(1, categories), len(table) // ROWS_PER_GROUP)
    rows = int(np.clip(round(MOST_CELLS // max(1, table.shape[1]), -3), FEWEST_ROWS, MOST_ROWS))
    sample = sample_rows(table, rows, seed)
    columns = [column for _, column in sample.items()]
    found = in_threads(lambda c: _vectors(c, max(2, room)), columns, "Relating columns")
    varied = {name: vectors for name, vectors in zip(sample, found, strict=True) if len(vectors)}
    if len(varied) < 2:
        return Associations(pd.DataFrame(), np.empty((0, 0), "int8"), len(sample))
    report("Relating columns", 0.5)
    stacked = np.concatenate(list(varied.values()))
    products = stacked @ stacked.T
    widths = np.array([len(vectors) for vectors in varied.values()])
    starts = np.cumsum(widths) - widths
    ordered = (widths == 1).astype("int8")
    direction = np.sign(products[np.ix_(starts, starts)]).astype("int8") * np.outer(
        ordered, ordered
    )
    shared = np.add.reduceat(np.add.reduceat(np.square(products), starts, 1), starts, 0)
    freedom = np.maximum(1, widths - 1).astype("float32")
    chance = np.outer(freedom, freedom) / (len(sample) - 1)
    beyond_chance = np.minimum.outer(freedom, freedom) - chance
    share = np.divide(
        shared - chance, beyond_chance, np.zeros_like(shared), where=beyond_chance > 0
    )
    strength = np.sqrt(np.clip(share, 0, 1))
    np.fill_diagonal(strength, 1)
    direction[shared < 9 * chance] = 0  # Within three standard errors of none.
    return Associations(pd.DataFrame(strength, list(varied), list(varied)), direction, len(sample))


def associations(data: Snapshot) -> Associations:
    """Among the features and the target."""
    names = data.modelled[:MOST_COLUMNS]
    return data.remember("associations", lambda: associate(data.frame[names], data.seed))
