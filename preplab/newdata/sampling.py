"""A uniform, seeded sample of a training file that is too big to load."""

import numpy as np
import pandas as pd

from preplab.engine.run import Run
from preplab.reading.grid import finish_grid, open_layout
from preplab.reading.source import Source
from preplab.reading.table import type_grid
from preplab.recipe.loading import on_its_sheet
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import Cache, key_of
from preplab.runtime.progress import report


def open_sample(source: Source, recipe: Recipe, rows: int) -> Run:
    """Each row draws a lot, and those with the lowest lots stay, in the file's order."""
    recipe = on_its_sheet(recipe, source, Cache(1))
    layout, random = open_layout(source, recipe.read), np.random.default_rng(recipe.seed)
    pieces: list[pd.DataFrame] = []
    highest, total = 1.0, 0
    for block, done in layout.blocks():
        report("Sampling the training file", done)
        lots, total = random.random(len(block)), total + len(block)
        pieces.append(block.set_axis(lots)[lots < highest])
        if sum(map(len, pieces)) > 1.25 * rows:
            pieces = [_lowest(pieces, rows)]
            highest = pieces[0].index.max()
    grid = finish_grid(_lowest(pieces, rows) if pieces else pd.DataFrame(), layout)
    if total > rows and recipe.outliers:  # Row numbers mean nothing in a sample.
        recipe = recipe.edit({("outliers", "put_back"): None})
    table = type_grid(key_of(source.key, rows), grid, recipe.read, recipe.file_columns)
    return Run(source, table, recipe, Cache(1))


def _lowest(pieces: list[pd.DataFrame], rows: int) -> pd.DataFrame:
    table = pd.concat(pieces)
    return table.iloc[np.sort(np.argsort(table.index)[:rows])]
