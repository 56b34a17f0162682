"""The natural order of bands and scales."""

import pytest

from preplab.steps.ordering import known_order, natural_order


@pytest.mark.parametrize(
    "order",
    [
        "0|5+|100+|1,000+|10,000+|1,000,000+",
        "Under $25,000|$25,000 - $49,999|$50,000 to $99,999|$100,000 or more",
        "Less than 500 €|500 - 999 €|1.000 - 1.999 €|Over 2.000 €",
        "<900|900-5k|5-20k|20k-1M|>1M",
        "None|1-5|6-10|More than 10",
        "17 or younger|17-24|25-34|100 and over",
        "< 1 year|1 year|2 years|10+ years",
        "Up to 2 weeks|1-5 months|6-12 months|1-2 years|10 years or more",
        "(-5, 0]|(0, 20]|(20, 100]|(100, 1000]",
        "[5,100)|[100,200)|[200,1000)|[1000,2000)",
        "0.125|1.125|1.5|2",
        "2A|12B|12K|13A",
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
        "Disagree strongly|Disagree slightly|Agree slightly|Agree strongly",
        "Very unlikely|Somewhat unlikely|Neutral|Somewhat likely|Very likely",
        "Not at all useful|Not so useful|Somewhat useful|Very useful|Extremely useful",
        "Much worse|Worse|About the same|Better|Much better",
        "Negative|Neutral|Positive",
    ],
)
def test_natural_order(order):
    levels = order.split("|")
    assert natural_order(sorted(levels)) == natural_order(levels[::-1]) == levels


@pytest.mark.parametrize(
    "levels", ["red|green|blue", "Store 1|Store 2|Store 10", "Fair|Average|Dark", "1|2|many"]
)
def test_names_have_no_order(levels):
    assert known_order(levels.split("|")) is None


def test_answers_off_the_scale_go_last_and_make_no_natural_order():
    levels = ["Low", "Medium", "High", "Don't know"]
    assert (known_order(sorted(levels)), natural_order(levels)) == (levels, None)


def test_thousands_of_levels_are_not_compared_pair_by_pair(monkeypatch):
    monkeypatch.setattr("preplab.steps.ordering.answer_places", None)
    assert natural_order([f"level {n}" for n in range(5000)]) is None
