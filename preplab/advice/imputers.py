"""Compares imputers by hiding known values and filling them again."""

from dataclasses import replace

import numpy as np
import pandas as pd

from preplab import fast
from preplab.engine.run import StepRun
from preplab.portable.sampling import sample_rows
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import checking_only, report
from preplab.stats.profile import gap_counts
from preplab.steps.impute import Impute, Imputer

ROWS, COLUMNS, HIDDEN = 3000, 40, 0.15
BASIS = (
    f"In number columns with gaps, {HIDDEN:.0%} of the known values are hidden and filled again, "
    f"in a seeded sample of up to {ROWS:,} training rows and {COLUMNS} columns."
)


def compare_imputers(step: StepRun[Impute]) -> pd.DataFrame:
    """Each method's root mean squared error by column, in the column's standard deviations.

    Only columns with gaps are scored, if there are any: skill at the others would fill nothing.
    """
    return step.before.remember("imputers", lambda: _compare(step))


def _compare(step: StepRun[Impute]) -> pd.DataFrame:
    run = step.run
    gaps = gap_counts(step.before).sort_values(ascending=False, kind="stable")
    rows = sample_rows(step.before.features.select_dtypes("float64"), ROWS, run.recipe.seed)
    usable = [n for n in gaps.index if n in rows and rows[n].count() >= 10 and rows[n].std() > 0]
    known = rows[usable[:COLUMNS]]
    truth = known[[name for name in known if gaps[name]] or list(known)]
    if truth.empty:
        raise PrepError("Comparing needs a number column with at least 10 known values that vary.")
    lots = pd.DataFrame(
        np.random.default_rng(run.recipe.seed).random(truth.shape), truth.index, truth.columns
    )
    hidden = lots.where(truth.notna()).rank(pct=True) <= HIDDEN
    holed, errors = known.mask(hidden.reindex(columns=known.columns, fill_value=False)), {}
    methods = [
        m.model_validate({}) for m in Imputer.__subclasses__() if m.learns and "number" in m.fills
    ]
    for place, method in enumerate(methods):
        report(f"Filling with: {method.title}", place / len(methods))
        data = replace(step.input, table=holed, types=dict.fromkeys(holed, "number"))
        with checking_only():
            filled = fast.fit_transform(method.estimator(data), holed)[truth.columns]
        errors[method.title] = ((filled - truth).where(hidden) ** 2).mean() ** 0.5 / truth.std()
    return pd.DataFrame(errors)
