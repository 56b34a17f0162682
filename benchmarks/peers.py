"""Commands against what a pandas user would type, as whole processes (median of 3)."""

from pathlib import Path

from benchmarks.common import Rows, preplab, python, recipe_file
from benchmarks.shapes import shape_files

DESCRIBE = "import sys, pandas; print(pandas.read_csv(sys.argv[1]).describe())"
READ_SHEET = "import sys, pandas; pandas.read_excel(sys.argv[1], engine='calamine')"


def measure(folder: Path) -> Rows:
    files = shape_files(folder)
    small, wide, book = (files[name] for name in ("small.csv", "wide.csv", "book.xlsx"))
    applying = ("--fit", book, "--out", folder / "applied.parquet")
    cases = {
        "`inspect`, 500 × 50": (DESCRIBE, small, ["inspect", small]),
        "`inspect`, 5,000 × 2,000": (DESCRIBE, wide, ["inspect", wide]),
        "`suggest`, 5,000 × 2,000": (DESCRIBE, wide, ["suggest", wide, "--target", "n0"]),
        "`inspect`, workbook of 100,000 × 50": (READ_SHEET, book, ["inspect", book]),
        "`apply` of the standard job to that workbook, fitted on it": (
            READ_SHEET,
            book,
            ["apply", recipe_file(folder), book, *applying],
        ),
    }
    for title, (code, data, words) in cases.items():
        theirs, ours = python("-c", code, data, repeats=3), preplab(*words, repeats=3)
        yield {
            "Command": title,
            "Beside": "`read_csv().describe()`" if code == DESCRIBE else "`read_excel`, calamine",
            "pandas": f"{theirs.seconds:.2f} s",
            "PrepLab": f"{ours.seconds:.2f} s (**{ours.seconds / theirs.seconds:.2f}x** the time)",
        }
