"""Evaluate's tabs, once the recipe is scored."""

import numpy as np
import pytest

from tests.helpers import AWKWARD, STANDARD, normal
from tests.pages.driving import new_project, new_tab, press

SIGNAL = normal(200, 3)
SUM = SIGNAL["x0"] * 2 + SIGNAL.pop("x2")
TARGETS = {
    "amounts": (SUM, "misses `y` by"),
    "rare text": (np.where(SUM > 2.5, AWKWARD[0], "usual"), f"rare class `{AWKWARD[0]}`"),
    "rare number": (np.digitize(SUM, [0, 3.5]), "rare class `2`"),
}


def text_of(app, tab):
    app.session_state["tabs evaluate"] = tab
    assert not app.run().exception, app.exception[0].stack_trace
    return " ".join(each.value for each in app.markdown)


@pytest.mark.parametrize("kind", TARGETS)
def test_one_scoring_fills_every_tab(kind):
    y, said = TARGETS[kind]
    project = new_project(SIGNAL.assign(y=y), target={"column": "y"}, split={}, scale=STANDARD)
    app = new_tab(project.id, "evaluate")
    press(app, "Score the recipe")
    assert said in text_of(app, "Did it help?")
    assert "leans most on `x0`" in text_of(app, "Columns that matter")
    assert "of 160 rows" in text_of(app, "Worst rows") and len(app.dataframe[0].value) == 10
    app.session_state["asked test"] = app.session_state["asked evaluate"]
    assert "On the test rows" in text_of(app, "Test rows")
