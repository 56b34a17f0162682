"""The recipe's schema and its errors."""

import re

import pytest

from preplab.recipe.schema import Recipe
from preplab.runtime.errors import PrepError


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "JSON object"),
        ("{}", "`version` is required"),
        ('{"version": 3}', "Upgrade"),
        (
            '{"version": 1, "select": {"vif": {"treshold": 5}}}',
            "`select.vif.treshold` is no known setting. Did you mean `threshold`?",
        ),
        ('{"version": 1, "scale": {"default": {"method": "zscore"}}}', "no method `zscore`"),
        (
            '{"version": 1, "scale": {"default": {"method": "min_max", "range": [1, 0]}}}',
            "lower number",
        ),
        ('{"version": 1, "outliers": {"contamination": 0.9}}', "`outliers.contamination` is `0.9`"),
        ('{"version": 1, "split": {"method": "time"}}', "`split.column` is required"),
        ('{"version": 1, "read": {"encoding": "zlib"}}', "no known text encoding"),
    ],
)
def test_a_wrong_recipe_is_explained(text, cause):
    with pytest.raises(PrepError, match=re.escape(cause)):
        Recipe.from_json(text)


def test_a_refused_edit_names_the_setting_as_its_page_does():
    with pytest.raises(PrepError, match=r"^\*\*Contamination\*\* is .* write 2% as 0\.02\.$"):
        Recipe.of(outliers={}).edit({("outliers", "contamination"): 2})
