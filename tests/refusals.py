"""Random recipes may be refused, but only for a cause that the table and recipe really have."""

import re
from collections import Counter

from hypothesis import assume

from preplab.runtime.errors import PrepError
from preplab.runtime.words import plain
from tests.helpers import run

OUTCOMES = Counter()


def _last_stage(found):
    """The training features just before the step that refuses."""
    stage = found.start
    for name, _ in found.recipe.active_steps():
        try:
            stage = found.stage(name)
        except PrepError:
            break
    return stage


def _has_gaps(found, message):
    """A column that is named has gaps, and so has the column of the file that it came from."""
    holed = found.table.frame.columns[found.table.frame.isna().any()]
    named = plain(re.search(r"but (.*?) has \d+ gap", message)[1])
    return any(named == name or named.startswith(f"{name}_") for name in holed)


def _numbers(found):
    return _last_stage(found).features.select_dtypes("number")


def _all_flat_or_filtered(found, _):
    impute, select = found.recipe.impute, found.recipe.select
    sparse = impute and _last_stage(found).features.isna().any().all()
    dummy_dropped = found.recipe.encode and '"drop": "first"' in found.recipe.to_json()
    variances = _numbers(found).var(ddof=0).fillna(0)
    flat = select and select.variance and (variances <= select.variance.threshold + 1e-20).all()
    return bool(sparse or dummy_dropped or flat)


def _nothing_varies(found, _):
    passed = tuple(found.recipe.pca.passthrough)
    numbers = _numbers(found)
    others = [name for name in numbers if not name.startswith(passed)]
    return (numbers[others].round(9).nunique() <= 1).all()


def _few_rows(found, _):
    return len(_last_stage(found).features) < 7


CAUSES = {
    "needs complete rows": _has_gaps,
    "needs a target": lambda found, _: found.recipe.target is None,
    "needs a number feature": lambda found, _: not _numbers(found).count().any(),
    "would drop every column": _all_flat_or_filtered,
    "PCA needs a numeric column that varies": _nothing_varies,
    "power transform needs values": lambda found, _: (_numbers(found).count() == 0).any(),
    "training rows would be removed": lambda found, _: (
        _last_stage(found).features.isna().any(axis=1).all() or found.recipe.outliers is not None
    ),
    "VIF needs more rows": lambda found, _: _numbers(found).shape[1] >= len(_numbers(found)),
    "plain logarithm needs values above 0": lambda found, _: (_numbers(found) <= 0).any().any(),
    "works with sizes from": lambda found, _: _numbers(found).abs().max().max() > 1e37,
    "Mutual information needs at least": _few_rows,
    "Target encoding needs at least": _few_rows,
}


def finished(table, recipe):
    """The run and its outputs. A true refusal skips the example, and a false one fails it."""
    found = run(table, **recipe)
    try:
        parts = found.outputs()
    except PrepError as error:
        OUTCOMES["refused"] += 1
        checks = [check for cause, check in CAUSES.items() if cause in str(error)]
        assert checks and checks[0](found, str(error)), f"Refused for no reason: {error}"
        assume(False)
    OUTCOMES["ran"] += 1
    return found, parts
