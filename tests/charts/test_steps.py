"""Every step has the charts that its page and the report ask for."""

import pytest

from preplab.charts.steps import charts_of
from preplab.steps.registry import STEPS
from tests.helpers import STARTERS, run, shop


@pytest.fixture(scope="module")
def whole():
    return run(shop(100), target={"column": "price"}, split={}, **STARTERS)


@pytest.mark.parametrize("name", STEPS)
def test_a_step_has_an_outcome_a_chart_and_a_table(whole, name):
    charts, step = charts_of(name), whole.step(STEPS[name].kind)
    assert "**" in charts.outcome(step)
    assert charts.main_chart(step).data and len(charts.learned(step))
