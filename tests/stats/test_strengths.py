"""The ranking and the map, against SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from preplab.charts import explore
from preplab.stats import associations, relevance
from preplab.stats.snapshot import snapshot
from tests.charts.reading import note
from tests.helpers import normal, run, shop

ROWS = 600


@pytest.fixture(scope="module")
def table():
    noise = normal(ROWS, 6)
    return pd.DataFrame(
        {
            "a": noise.x0,
            "falls": (noise.x1 - 2 * noise.x0).round(),
            "three": pd.cut(noise.x0 + noise.x2, [-9, -1, 0.5, 9], labels=list("pqr")),
            "four": pd.qcut(noise.x0 + noise.x3, 4, labels=list("wxyz")).mask(noise.x4 > 1.5),
            "day": pd.Timestamp("2020") + pd.to_timedelta((noise.x0 + noise.x5) * 99, "D"),
            "constant": 1.0,
        }
    )


def beyond_chance(share, freedom, most=1):
    chance = freedom / (ROWS - 1)
    return np.sqrt((share - chance) / (most - chance))


def between_groups(numbers, groups):
    """Kruskal and Wallis's H over n - 1 is eta squared of the ranks."""
    parts = [part for _, part in numbers.groupby(groups, dropna=False, observed=True)]
    return beyond_chance(stats.kruskal(*parts).statistic / (ROWS - 1), len(parts) - 1)


def phi_squared(first, second):
    counts = pd.crosstab(first.astype("str").fillna("gap"), second.astype("str").fillna("gap"))
    return stats.chi2_contingency(counts, correction=False).statistic / ROWS


def test_the_map_is_spearman_eta_and_cramer_less_chance(table):
    found = associations.associate(table, 0)
    expected = {
        ("a", "falls"): beyond_chance(stats.spearmanr(table.a, table.falls).statistic ** 2, 1),
        ("a", "day"): beyond_chance(stats.spearmanr(table.a, table.day.rank()).statistic ** 2, 1),
        ("falls", "four"): between_groups(table.falls, table.four),
        ("three", "four"): beyond_chance(phi_squared(table.three, table.four), 2 * 4, most=2),
    }
    for (first, second), strength in expected.items():
        assert found.strength.loc[first, second] == pytest.approx(strength, abs=1e-5)
        assert found.strength.loc[second, first] == pytest.approx(strength, abs=1e-5)
    assert "constant" not in found.strength and found.rows == ROWS


def test_pairs_are_listed_once_with_the_strongest_first(table):
    found = associations.associate(table, 0)
    pairs = found.pairs()
    assert len(pairs) == 10 and pairs["Strength"].is_monotonic_decreasing
    assert pairs.iloc[0].drop("Strength").tolist() == ["a", "falls", "opposite"]
    around = found.pairs("day").set_index("Goes with")["Direction"].to_dict()
    assert around == {"a": "same", "falls": "opposite", "three": "", "four": ""}


def test_like_columns_stand_side_by_side():
    noise = normal(300, 16)
    wide = pd.DataFrame(
        {f"{n % 3}_{n}": 2 * noise.iloc[:, n % 3] + noise.iloc[:, n + 3] for n in range(12)}
    )
    found = associations.associate(wide.assign(alone=noise.x15), 0)
    families = [name[0] for name in found.side_by_side(found.closest(12))]
    assert sorted("".join(families[at : at + 4]) for at in (0, 4, 8)) == ["0000", "1111", "2222"]
    assert {name[0] for name in found.closest(4, around="1_4")} == {"1"}


def test_strength_for_a_number_target_is_eta_of_its_ranks(table):
    found = relevance.strengths(table, table.falls, classes=False)
    assert found["four"] == pytest.approx(between_groups(table.falls, table.four))
    assert found["a"] == pytest.approx(between_groups(table.falls, pd.qcut(table.a, 20)))
    assert found["day"] == pytest.approx(between_groups(table.falls, pd.qcut(table.day.rank(), 20)))
    assert found["constant"] == 0


def test_strength_for_two_classes_is_cramers_v(table):
    target = (table.a > 0.5).astype(float)
    expected = beyond_chance(phi_squared(table.four, target), 4)
    assert relevance.strength(table.four, target, classes=True) == pytest.approx(expected)


def test_a_curve_and_a_telling_gap_count_and_an_identifier_does_not(table):
    target = table.a**2
    assert relevance.strength(table.a, target, False) > 0.95
    assert relevance.strength(table.constant.mask(target > 0.45), target, False) > 0.8
    assert relevance.strength(pd.Series(range(ROWS)).astype("str"), target, False) < 0.2


def test_rows_with_no_target_are_left_out(table):
    target = table.falls.mask(table.index >= 400)
    alone = relevance.strength(table.a[:400], table.falls[:400], False)
    assert relevance.strength(table.a, target, False) == alone


def test_the_ranking_has_every_feature_and_nothing_else():
    found = run(shop(), target={"column": "price"}, split={})
    ranked = relevance.ranking(snapshot(found))["Column"].tolist()
    assert set(ranked[:2]) == {"area", "total"} and set(ranked) == set(found.roles.features)


def test_a_u_is_given_no_direction_and_the_map_admits_that_it_misses_it():
    x = np.arange(-50.0, 52)
    data = snapshot(run(pd.DataFrame({"x": x, "u": x**2})))
    (pair,) = associations.associations(data).pairs().itertuples()
    assert (pair.Strength, pair.Direction) == (0, "")
    assert "a U or a season can score 0" in note(explore.association_map(data))
