"""Stray quotation marks, and encodings that can be taken for each other."""

import pytest

from preplab.reading.grid import open_layout
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.runtime.errors import StrayQuoteError
from tests.helpers import refusal, run, save
from tests.reading.files import read


@pytest.mark.parametrize(("closing", "end"), [('"pipe', 250), ('pipe 5"', 250), ('"pipe', 11)])
def test_stray_quotes_are_named_and_can_be_plain_text(closing, end):
    items = {10: '"pipe', end: closing}
    text = "id,item,price\n" + "".join(f"{n},{items.get(n, 'nut')},{n}.5\n" for n in range(300))
    assert f"line 12 is closed only on line {end + 2}" in refusal(text)
    with pytest.raises(StrayQuoteError, match="line 12"):
        list(open_layout(Source(save(text)), ReadOptions()).blocks(12))
    assert len(read(text, read={"quotes": False}).frame) == 300
    assert len(run(text, read={"quotes": True}).table.frame) == 310 - end


def test_a_cell_of_several_lines_is_one_cell():
    text = "id,address,price\n" + '1,"12 Elm St, Apt 4\nSpringfield, IL",2.5\n' * 5
    assert len(read(text).frame) == 5


@pytest.mark.parametrize("rows", [5, 200])
@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Orléans", "Nîmes", "Sète"]),
        ("cp1252", ["Málaga", "Logroño", "Cádiz"]),
        ("cp1251", ["Москва", "Казань", "Тверь"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
    ],
)
def test_older_encodings(encoding, words, rows):
    text = "town,n\n" + "".join(f"{words[n % 3]},{n * 37}\n" for n in range(rows))
    assert run(text.encode(encoding)).table.frame["town"].tolist()[:3] == words
