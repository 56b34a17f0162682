"""Features that give the target away."""

import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score
from sklearn.tree import DecisionTreeClassifier

from preplab.advice.quick import codes_of
from preplab.engine.run import Run
from preplab.stats.profile import numbers_of

ALMOST_PERFECT = 0.98
MOST_TRIED = 100


def giveaways(run: Run, sample: pd.DataFrame) -> dict[str, str]:
    """The features that alone predict the target on unseen rows, each with its score."""
    target = run.target(sample.index)
    if target is None or len(sample) < 30 or target.nunique() < 2:
        return {}
    learn = np.random.default_rng(run.recipe.seed).random(len(sample)) < 0.5
    if run.roles.task == "regression":
        few = sample.iloc[:: len(sample) // 500 + 1]
        ranked = few.select_dtypes("float64").rank().join(few.select_dtypes(exclude="float64"))
        tenths = target[few.index].rank(pct=True) // 0.1
        scores = {n: _explained(sample[n], target, learn) for n in _promising(ranked, tenths)}
        wording = "R² {:.3f}"
    else:
        classes = pd.Series(pd.factorize(target)[0], sample.index)
        scores = {
            name: _recalled(sample[name], classes, learn) for name in _promising(sample, classes)
        }
        wording = "{:.1%} right in each class"
    leaks = sorted((n for n in scores if scores[n] >= ALMOST_PERFECT), key=lambda n: -scores[n])
    return {name: wording.format(scores[name]) for name in leaks}


def _explained(column: pd.Series, target: pd.Series, learn: np.ndarray) -> float:
    if column.dtype.kind not in "fM":
        codes = pd.Series(codes_of(column), column.index)
        guesses = codes[~learn].map(target[learn].groupby(codes[learn]).mean())
        return r2_score(target[~learn], guesses.fillna(target[learn].mean()))
    pair = pd.DataFrame({"x": numbers_of(column), "y": target.to_numpy()}).dropna()
    if len(pair) < len(column) / 2:
        return 0.0
    # Ranks catch a copy on another scale, such as its logarithm.
    return max(np.nan_to_num(pair.corr(way).iloc[0, 1]) ** 2 for way in ("pearson", "spearman"))


def _promising(sample: pd.DataFrame, classes: pd.Series) -> list[str]:
    """On a wide table, only the numbers whose class means differ most are worth a close look."""
    numbers = sample.select_dtypes("float64")
    if numbers.shape[1] <= MOST_TRIED:
        return list(sample)
    numbers = numbers.copy()  # In one block, which makes each call below one pass.
    numbers = numbers.where(numbers.notna(), numbers.max() + numbers.std(), axis=1)
    spread = numbers.groupby(classes).mean().std() / numbers.std()
    return [*spread.nlargest(MOST_TRIED).index, *sample.columns.difference(numbers.columns)]


def _recalled(column: pd.Series, classes: pd.Series, learn: np.ndarray) -> float:
    if column.dtype.kind in "fM":
        ranks = pd.Series(numbers_of(column)).rank().fillna(-1).to_numpy()[:, None]
        tree = DecisionTreeClassifier(max_leaf_nodes=2 * classes.nunique(), random_state=0)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Many classes.
            guesses = tree.fit(ranks[learn], classes[learn]).predict(ranks[~learn])
    else:
        codes = pd.Series(codes_of(column), column.index)
        pairs = pd.DataFrame({"level": codes, "class": classes})[learn].value_counts().reset_index()
        usual = pairs.drop_duplicates("level").set_index("level")["class"]
        guesses = codes[~learn].map(usual).to_numpy()
    right = (classes[~learn] == guesses).groupby(classes[~learn]).agg(["mean", "size"])
    common = right[right["size"] >= 3]
    return common["mean"].mean() if len(common) > 1 else 0.0
