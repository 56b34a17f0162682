"""`apply` of the training file equals the download, at any block size."""

import random
from unittest import mock

import pandas as pd
import pytest

from preplab.newdata.many_files import apply_to_files
from preplab.newdata.transformer import NewDataTransformer
from preplab.reading import grid
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from tests.helpers import FILL, ONE_HOT, fresh_path, lists, run, save

# A column's early cells, the cells that come only late, and what the recipe says about it.
COLUMNS = [
    (["7", "12"], ["1,250", "0,5"], {}),
    (["1,250", "7"], ["0.5"], {}),
    (["1.200", "3.400"], ["5"], {}),
    (["1.200", "2.5"], ["5"], {"decimal": ","}),
    (["1,200"], ["3,400", "n/a"], {}),
    (["1.5", "-200"], ["-200.0", "soon"], {"type": "number", "missing": ["-200"]}),
    (["$1,200.50", "(3.25)"], ["42%"], {}),
    ([""], ["13.02.2023", "01.03.2023"], {"type": "date"}),
    (["01/02/2024", "03/04/2024"], ["02/28/2024"], {}),
    (["01/02/2024", "03/04/2024"], ["05/05/2024"], {}),
    (["2024-01-31"], ["31 Jan 2024", "9999-12-31"], {"type": "date"}),
    (["Łódź", "Gdańsk", ""], ["Poznań"], {}),
    (["1", "2"], ["007", "A8"], {"role": "keep"}),
    (["1", "2"], ["007"], {"type": "number", "role": "keep"}),
    (["1", "2"], ["soon"], {"type": "number", "role": "keep"}),
    (["a", "gone"], ["NA"], {"type": "text", "role": "keep", "missing": ["gone"]}),
]


def messy_file(draw):
    """A file's bytes, its count of rows, and a recipe that can read it."""
    rows, chosen = draw.choice([30, 240, 1100]), draw.sample(COLUMNS, 4)
    mark, encoding = draw.choice(",;\t~"), draw.choice(["utf-8", "cp1250"])
    names = ["n", *(f"c{place}" for place in range(len(chosen)))]
    table = [
        [str(row % 7), *(draw.choice(kind[row >= rows - 12]) for kind in chosen)]
        for row in range(rows)
    ]
    read = {"encoding": encoding, "separator": mark, "skip_long_rows": True}
    read |= draw.choice([{}, {"decimal": ","}, {"decimal": "."}])
    read |= draw.choice([{}, {"date_order": "day_first"}, {"date_order": "month_first"}])
    total = str(sum(int(row[0]) for row in table))
    for odd in draw.sample([[], names, ["1"] * 9, [*table[0], "", ""]], 2):
        table.insert(draw.randrange(rows // 2, rows), odd)
    footers = [[], [[], ["Source: us"]], [[total, "Total", "all"]], [["5", "checked"]]]
    footer = draw.choice(footers)
    read |= {"footer_rows": 1} if footer is footers[-1] else {}
    title = draw.choice([[], [["Report"], []]])
    lines = [
        mark.join(f'"{cell}"' if mark in cell else cell for cell in row)
        for row in [*title, names, *table, *footer]
    ]
    columns = {name: kind[2] for name, kind in zip(names[1:], chosen, strict=True)}
    steps = draw.choice([{}, {"impute": FILL, "encode": ONE_HOT}])
    return "\n".join(lines).encode(encoding), rows, {"read": read, "columns": columns, **steps}


@pytest.mark.parametrize("seed", range(24))
def test_apply_of_the_training_file_equals_the_download(seed):
    draw = random.Random(seed)
    data, rows, recipe = messy_file(draw)
    found = run(data, **recipe)
    download, transformer = lists(found.outputs()["train"]), NewDataTransformer.of(found)
    notes = []
    for cells in (draw.randrange(rows, 5 * rows), grid.BLOCK_CELLS):
        out = fresh_path("out.parquet")
        with mock.patch.object(grid, "BLOCK_CELLS", cells):
            notes.append(apply_to_files(transformer, [found.source], out).notes)
        assert lists(pd.read_parquet(out)) == download
    assert notes[0] == notes[1]


@pytest.mark.parametrize("cells", [3, 21, 300, 330, 600])
@pytest.mark.parametrize(
    ("first", "end", "rows"),
    [
        ("a", ",110,220\n", 110),
        ("a", ",7,9\n", 111),
        ("Total", "Total,1,2\n", 111),
        ("a", "Total,110,220\n\n\n\nSource: us, them, and, some, more\n", 110),
        ("a", "a,1,2,,,\na,1,2,,9\n", 111),
    ],
)
def test_blocks_hold_the_rows_of_the_whole_file(first, end, rows, cells):
    source = Source(save(f"kind,x,y\n{first},1,2\n" + "a,1,2\n" * 109 + end))
    options = ReadOptions(skip_long_rows=True)
    blocks = [block for block, _ in grid.open_layout(source, options).blocks(cells)]
    whole = grid.read_grid(source, options).cells
    assert len(whole) == rows and lists(pd.concat(blocks)) == lists(whole)
