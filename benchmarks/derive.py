"""Ten arithmetic columns on a table that is already read, against the same lines of pandas."""

from pathlib import Path

from benchmarks.common import Rows, table_file, timed
from preplab.engine.run import Run
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe

FORMULAS = {f"d{n}": f"n{n} * n{n + 1} / n{n + 2} + 1" for n in range(10)}


def measure(folder: Path) -> Rows:
    opened = Run.open(Source(table_file(folder, 1_000_000)), Recipe.of())
    recipe = Recipe.of(derive=[{"name": name, "formula": text} for name, text in FORMULAS.items()])
    ours, _ = timed(lambda: Run.open(opened.source, recipe, opened.cache).start)
    frame = opened.table.frame
    theirs, _ = timed(lambda: frame.assign(**{n: frame.eval(f) for n, f in FORMULAS.items()}))
    yield {"Rows": "1,000,000", "pandas": f"{theirs:.2f} s", "PrepLab": f"{ours:.2f} s"}
