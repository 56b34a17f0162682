"""VIF elimination at threshold 10, checked to drop the same columns as a statsmodels loop."""

from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.stats.outliers_influence import variance_inflation_factor

from benchmarks.common import Rows, make_table, timed
from preplab import fast
from preplab.portable.selecting import VIFSelector


def statsmodels_loop(table: pd.DataFrame) -> list[str]:
    dropped: list[str] = []
    while True:
        values = table.drop(columns=dropped)
        vifs = [variance_inflation_factor(values.to_numpy(), at) for at in range(values.shape[1])]
        if max(vifs) <= 10:
            return dropped
        dropped.append(values.columns[np.argmax(vifs)])


def measure(folder: Path) -> Rows:
    table = make_table(100_000).select_dtypes("number")
    table = table.fillna(table.median())
    slow, expected = timed(lambda: statsmodels_loop(table))
    quick, selector = timed(lambda: fast.fit(VIFSelector(), table), 5)
    if list(selector.dropped_) != expected:
        raise AssertionError("Other columns were dropped.")
    ratio = f"{quick:.3f} s (**{slow / quick:,.0f}x**)"
    yield {
        "Table": "100,000 × 40",
        "Dropped": len(expected),
        "statsmodels": f"{slow:.0f} s",
        "PrepLab": ratio,
    }
    random = np.random.default_rng(0)
    values = random.normal(size=(5000, 800)) @ random.normal(size=(800, 2000))
    wide = pd.DataFrame(values + random.normal(0, 3, values.shape)).add_prefix("n")
    quick, selector = timed(lambda: fast.fit(VIFSelector(), wide))
    dropped = f"{len(selector.dropped_):,}"
    yield {
        "Table": "5,000 × 2,000",
        "Dropped": dropped,
        "statsmodels": "not run",
        "PrepLab": f"{quick:.1f} s",
    }
