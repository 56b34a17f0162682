"""Whether a random split flatters: a quick forest, scored at random and by time or by group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from preplab.advice.names import (
    BIRTH_NAME,
    CODE_NAME,
    ENTITY_NAME,
    MADE_NAME,
    PERIOD_NAME,
    STAMP_NAME,
    YEARS,
)
from preplab.advice.quick import FEWEST_ROWS, QuickTarget, codes_of, standardised
from preplab.advice.training import Training
from preplab.reading.columns import KEY_NAME
from preplab.reading.numbers import is_whole
from preplab.runtime.parallel import in_threads
from preplab.stats.profile import is_ordered, numbers_of

MOST_ROWS, MOST_COLUMNS, MOST_TRIED = 3000, 12, 2
FEWEST_GROUPS, FEWEST_UNNAMED_GROUPS, FEWEST_TIMES = 15, 50, 8
FOLDS, STRETCHES = 4, 60
CLEAR_GAP, CLEAR_ERRORS = 0.03, 3


@dataclass(frozen=True)
class Flattery:
    """The score with rows held out at random, and by the `method` of time or group."""

    method: str
    column: str
    metric: str
    at_random: float
    honest: float


def flatteries(data: Training) -> list[Flattery]:
    """The stricter splits under which the score clearly falls, the greatest fall first."""
    run = data.run
    is_random = not run.recipe.split or run.recipe.split.method == "random"
    if not (is_random and run.roles.target and run.roles.features and data.rows >= FEWEST_ROWS):
        return []

    def compare() -> list[Flattery]:
        ways = [("time", name) for name in _times(data)] + [("group", n) for n in _groups(data)]
        found = [each for way in ways if (each := _compare(data, *way))]
        return sorted(found, key=lambda each: each.honest - each.at_random)

    return data.remember("flatteries", compare)


def _training_cells(data: Training, name: str) -> pd.Series:
    return data.run.table.frame[name].loc[data.features.index]


def _times(data: Training) -> list[str]:
    """Columns that say when a row arose. New rows do not come in the order of their birthdays."""
    run, dates, periods = data.run, {}, {}
    for name, column in run.table.columns.items():
        is_number = column.type == "number"
        is_date = column.type == "date" or (is_number and STAMP_NAME.search(name))
        is_period = is_number and PERIOD_NAME.search(name) and not MADE_NAME.search(name)
        if not (is_date or is_period) or name == run.roles.target or BIRTH_NAME.search(name):
            continue
        cells = run.table.frame[name].loc[data.sample.index]
        if cells.nunique() < FEWEST_TIMES or (filled := cells.notna().mean()) < 0.9:
            continue
        if is_date:
            dates[name] = filled
        elif _counts_time(_training_cells(data, name).dropna()):
            periods[name] = filled
    found = dates or periods
    return sorted(found, key=lambda name: -found[name])[:MOST_TRIED]


def _counts_time(numbers: pd.Series) -> bool:
    """Whether the rows run in its order, or come evenly from each year, as a panel's do.

    A month that starts anew each year does neither, nor does the year of a used car.
    """
    if not is_whole(numbers):
        return False
    if numbers.is_monotonic_increasing or numbers.is_monotonic_decreasing:
        return True
    rows = numbers.value_counts()
    return bool(numbers.between(*YEARS).all() and rows.quantile(0.25) >= rows.quantile(0.9) / 3)


def _groups(data: Training) -> list[str]:
    """Identifiers that repeat. A kind, such as a region, will be met again, and so is no group."""
    run, named, unnamed = data.run, [], []
    for name, column in run.table.columns.items():
        is_kind = CODE_NAME.search(KEY_NAME.sub(lambda end: end[0][0], name).strip("_ .-"))
        if name == run.roles.target or column.type == "date":
            continue
        if ENTITY_NAME.search(name) or (KEY_NAME.search(name) and not is_kind):
            named.append(name)
        elif not is_kind and len(levels := data.levels.get(name, ())) >= FEWEST_UNNAMED_GROUPS:
            labels = pd.Series(levels.index[:200], dtype="str")
            if labels.str.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w-]+").mean() > 0.9:
                unnamed.append(name)
    return [n for n in [*named, *unnamed][:10] if _repeats(_training_cells(data, n))][:MOST_TRIED]


def _repeats(column: pd.Series) -> bool:
    sizes = np.bincount(codes_of(column))
    repeated = sizes[sizes > 1]
    is_spread = bool(sizes.max() < len(column) / 4)
    return len(repeated) >= FEWEST_GROUPS and int(repeated.sum()) >= len(column) / 10 and is_spread


def _clustered_sample(column: pd.Series, method: str, random: np.random.Generator) -> pd.Series:
    """Whole groups or stretches of time. Rows drawn one by one would lose their neighbours."""
    column = column.iloc[random.permutation(len(column))]
    if method == "time":
        column = column.dropna().sort_values(kind="stable")
        stretch = np.arange(len(column)) // (MOST_ROWS // STRETCHES)
        return column[np.isin(stretch, random.permutation(stretch[-1] + 1)[:STRETCHES])]
    codes = codes_of(column)
    most = max(MOST_ROWS // STRETCHES, MOST_ROWS // (codes.max() + 1))
    few = np.flatnonzero(pd.Series(codes).groupby(codes).cumcount() < most)
    return column.iloc[few[np.argsort(codes[few], kind="stable")[:MOST_ROWS]]]


def _inputs(table: pd.DataFrame) -> np.ndarray:
    parts = []
    for _, column in table.items():
        parts.append(numbers_of(column) if is_ordered(column) else codes_of(column))
        if column.dtype.kind == "M":
            parts += [column.dt.month, column.dt.day_of_week, column.dt.hour]
    return standardised(np.column_stack(parts))


def _compare(data: Training, method: str, name: str) -> Flattery | None:
    run, seed = data.run, data.run.recipe.seed
    random = np.random.default_rng(seed)
    key = _clustered_sample(_training_cells(data, name), method, random)
    table = data.features.loc[key.index].drop(columns=data.misleading)
    target = QuickTarget(run.target(key.index), bool(run.roles.classes))
    names = target.most_related(table.drop(columns=name, errors="ignore"), MOST_COLUMNS)
    is_feature = name in table
    if not (names := [*names, name] if is_feature else names):
        return None
    inputs, rows = _inputs(table[names]), np.arange(len(key))

    def guess(held: np.ndarray) -> np.ndarray:
        seen = inputs
        if method == "group" and is_feature:
            seen = np.column_stack([inputs, target.level_means(key, rows[~held], seed)])
        forest = ExtraTreesRegressor(16, min_samples_leaf=3, max_features=0.7, random_state=seed)
        forest.fit(seen[~held], target.values[~held].squeeze())
        return forest.predict(seen[held]).reshape(held.sum(), -1)

    def guesses(folds: list[np.ndarray]) -> np.ndarray:
        result = np.full(target.values.shape, np.nan)
        for held, each in zip(folds, in_threads(guess, folds, "Checking the split"), strict=True):
            result[held] = each
        return result

    if method == "time":
        strict = [(key > key.iloc[len(key) - len(key) // FOLDS]).to_numpy()]
    else:
        strict = [codes_of(key) % FOLDS == fold for fold in range(FOLDS)]
    if not all(10 <= held.sum() <= len(key) / 2 for held in strict):
        return None
    places = random.permutation(len(key)) % FOLDS
    at_random, honest = guesses([places == fold for fold in range(FOLDS)]), guesses(strict)
    scored = rows[np.any(strict, axis=0)]
    scores = target.score(rows, at_random), target.score(scored, honest[scored])
    # Other rows may just be harder, so the fall must also show on the very same ones.
    errors = [((each - target.values)[scored] ** 2).sum(axis=1) for each in (at_random, honest)]
    excess = errors[1] - errors[0]
    is_sure = excess.mean() > CLEAR_ERRORS * excess.std() / np.sqrt(len(excess))
    has_skill = scores[0] > (0.5 if target.has_classes else 0) + CLEAR_GAP
    if is_sure and has_skill and scores[0] - scores[1] >= CLEAR_GAP:
        return Flattery(method, name, target.metric, *scores)
    return None
