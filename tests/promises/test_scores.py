"""Evaluate scores the data that Export gives."""

import numpy as np
import pytest
from hypothesis import assume, given, settings

from preplab.advice.scoring import CrossValidation
from preplab.engine.rows import Partition
from preplab.export.outputs import describe_outputs
from preplab.runtime.errors import PrepError
from tests.refusals import finished
from tests.strategies import jobs


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=settings().max_examples // 3)
@given(jobs())
def test_a_model_gets_the_downloads_features_or_nothing(job):
    table, _, recipe = job
    assume(len(table) >= 40 and recipe["target"])
    found, parts = finished(table, recipe | {"split": {"method": "random"}})
    validation = CrossValidation(found)
    rows = Partition(found.start.rows.train, found.start.rows.test, {})
    if describe_outputs(found).obstacles:
        with pytest.raises(PrepError, match="would refuse"):
            validation.prepared(found.recipe, rows)
        return
    _, learned_from, matrices = validation.prepared(found.recipe, rows)
    assert learned_from.equals(parts["train"].index)
    for matrix, part in zip(matrices, parts.values(), strict=True):
        np.testing.assert_array_equal(
            matrix, part.drop(columns=found.roles.carried).to_numpy(float)
        )
