"""A new file is read in the training file's unit, scale and century, whatever its blocks."""

import pandas as pd
import pytest

from preplab.reading import grid
from tests.helpers import lists, run
from tests.newdata.test_many_files import applied

PER_CENT, FRACTIONS = ["31%", "5%", "54%"], ["0.31", "0.05", "0.54"]
BORN = [f"13/01/{year}" for year in range(45, 100, 6)]


def table(cells):
    return pd.DataFrame({"v": cells, "x": 1.5})


def read(trained, new, **options):
    output, result = applied(run(table(trained), columns={"v": options}), new)
    checks = [*(note.text for note in result.notes if note.doubt), *result.remarks]
    return lists(output)["v"], " ".join(checks)


@pytest.mark.parametrize(
    ("trained", "new", "values", "said"),
    [
        (PER_CENT, ["0.31", "0.07"], [31, 7], "as fractions"),
        (PER_CENT, ["31", "0.5"], [31, 0.5], ""),
        (["0.5%", "2%"], ["0.7"], [0.7], "0.5 is 0.5%"),
        (FRACTIONS, ["31%", "7%"], [0.31, 0.07], "31% was read as 0.31"),
        (["31", "5"], ["12%"], [12], "31% was read as 31"),
        (["2.5 kg", "3 kg"], ["500 g", "1,5 kg"], [0.5, 1.5], "`g` as 0.001"),
        (["2.5 kg", "3 kg"], ["2.75"], [2.75], "no unit"),
        (["2.5 kg", "3 kg"], ["2.5 kg", "3 m"], [2.5, None], "cannot be converted"),
        (["1.5k", "20k"], ["2M", "7"], [2e6, 7], ""),
        (["$5", "$7"], ["€6"], [6], "not converted"),
        (["2h 50m", "1h"], ["1:30:00", "45m"], [90, 45], ""),
        (["59:30", "1:02:15"], ["20:30"], [20.5], ""),
        (BORN, ["13/01/50", "13/01/02"], pd.to_datetime(["1950-01-13", "2002-01-13"]), "two-digit"),
        (["13/01/1931", "13/01/1960"], ["14/01/35"], pd.to_datetime(["1935-01-14"]), "two-digit"),
        (["03 Mär 2023", "04 Mai 2023"], ["5 déc. 2023"], pd.to_datetime(["2023-12-05"]), ""),
        (
            ["2024-01-01 09:00"],
            ["2024-07-01T00:30+02:00"],
            pd.to_datetime(["2024-07-01 00:30"]),
            "",
        ),
    ],
)
def test_training_meaning_holds(trained, new, values, said):
    found, checks = read(trained, table(new))
    assert found == list(values) and said in checks


def test_stored_numbers_get_the_training_scale_and_unit():
    stored = table([0.31, 0.07]).to_parquet()
    values, checks = read(PER_CENT, stored)
    assert values == [31, 7] and "as fractions" in checks
    assert "no unit" in read(["2.5 kg", "3 kg"], stored)[1]


def test_the_recipe_can_say_what_plain_numbers_are():
    values, checks = read(PER_CENT, table(["0.31"]), plain_percent="per_cent")
    assert values == [0.31] and "per cent" not in checks


@pytest.mark.parametrize("block", [100, 10**6])
@pytest.mark.parametrize(
    ("trained", "usual", "last", "ends"),
    [
        (PER_CENT, "0.5", "31", [0.5, 31]),
        (PER_CENT, "0.5", "0.25", [50, 25]),
        (FRACTIONS, "0.5", "31%", [0.5, 0.31]),
        (["2.5 kg", "3 kg"], "1,500 kg", "2,5 kg", [1.5, 2.5]),
        (BORN, "13 Jan 50", "14 Okt 51", pd.to_datetime(["1950-01-13", "1951-10-14"])),
    ],
)
def test_a_late_cell_counts_at_any_block_size(monkeypatch, block, trained, usual, last, ends):
    monkeypatch.setattr(grid, "BLOCK_CELLS", block)
    values, _ = read(trained, table([usual] * 1100 + [last]))
    assert [values[0], values[-1]] == list(ends)


def test_the_training_file_is_read_as_it_was():
    cells = {"a": ["31%", "0.5", "7%"], "b": ["2 kg", "500 g", "3"], "c": ["3:45", "4:05", "NA"]}
    found = run(pd.DataFrame(cells))
    assert lists(applied(found, found.source.path)[0]) == lists(found.table.frame)
