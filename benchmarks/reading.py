"""Reading and typing a clean file of 1,000,000 × 50, against a bare `pd.read_csv` (median of 3)."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import Rows, generated, save_csv, table_file, timed
from preplab.reading.options import ReadOptions
from preplab.reading.source import Source
from preplab.reading.table import read_table
from preplab.runtime.cache import Cache


def _read(path: Path) -> pd.DataFrame:
    return read_table(Source(path), ReadOptions(), {}, Cache(1)).frame


def measure(folder: Path) -> Rows:
    def whole_numbers(path: Path) -> None:
        values = np.random.default_rng(0).integers(0, 5000, (1_000_000, 50))
        save_csv(pd.DataFrame(values).add_prefix("n"), path)

    files = {
        "The standard table": table_file(folder, 1_000_000),
        "Whole numbers only": generated(folder / "whole.csv", whole_numbers),
    }
    for title, path in files.items():
        bare, expected = timed(partial(pd.read_csv, path), 3)
        ours, table = timed(partial(_read, path), 3)
        pd.testing.assert_frame_equal(table.astype(expected.dtypes), expected, check_exact=True)
        yield {
            "File": title,
            "pandas": f"{bare:.2f} s",
            "PrepLab": f"{ours:.2f} s (**{ours / bare:.2f}x** the time)",
        }
