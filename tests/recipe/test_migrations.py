"""A recipe of version 1 keeps its meaning."""

from preplab.engine.run import Run
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from tests.helpers import lists, save


def result(text, **recipe):
    found = Run.open(Source(save(text)), Recipe.checked({"version": 1, **recipe}))
    return lists(found.outputs()["train"])


def test_text_that_was_a_feature_is_still_encoded_as_a_category():
    columns = {"note": {"type": "text", "role": "feature"}}
    made = result(
        "note\nso good\nso bad\n", columns=columns, encode={"default": {"method": "one_hot"}}
    )
    assert made == {"note_so bad": [0, 1], "note_so good": [1, 0]}


def test_a_column_with_an_encoder_of_its_own_stays_a_category():
    text = "engine\n" + "".join(f"{size} CC\n" for size in [*range(900, 930), 900, 900])
    made = result(text, encode={"columns": {"engine": {"method": "frequency"}}})
    assert made["engine"][:2] == [3 / 32, 1 / 32]
