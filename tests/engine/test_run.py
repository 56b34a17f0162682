"""Running a recipe stage by stage."""

from preplab.engine.run import Run
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import Cache
from preplab.steps import outliers
from tests.helpers import STARTERS, normal, run, save, shop


def test_one_changed_cell_in_a_big_file_is_never_served_stale():
    table, cache = normal(60_000, 2), Cache(2**28)
    changed = table.assign(x0=table["x0"].mask(table.index == 31_234, 1e6))
    highest = [
        Run.open(Source(save(t)), Recipe.of(), cache).stage().features["x0"].max()
        for t in (table, changed)
    ]
    assert highest[0] < 10 and highest[1] == 1e6


def test_no_later_change_or_new_threshold_scores_the_rows_again(monkeypatch):
    found = run(shop(), **STARTERS)
    before = len(found.stage().features)
    monkeypatch.setattr(outliers, "score_rows", None)
    edited = found.with_recipe(
        found.recipe.edit({("outliers", "contamination"): 0.1, ("pca",): None})
    )
    assert (before, len(edited.stage().features)) == (297, 270)
