"""`preplab apply` of the standard job to CSV files, written as Parquet."""

from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.common import Rows, generated, preplab, recipe_file, table_file


def measure(folder: Path) -> Rows:
    small = table_file(folder, 1_000_000)
    header, _, body = small.read_bytes().partition(b"\n")
    copies = -(-5 * 10**9 // len(body))

    def repeat(path: Path) -> None:
        with path.open("wb") as file:
            file.writelines([header, b"\n", *[body] * copies])

    big, out = generated(folder / "5gb.csv", repeat), folder / "applied.parquet"
    fits: dict[str, list[object]] = {
        "100,000 rows": [table_file(folder, 100_000)],
        "`--fit-rows 100000` of the same file": [big, "--fit-rows", 100_000],
    }
    for (data, rows), fit in zip([(small, 10**6), (big, copies * 10**6)], fits, strict=True):
        cost = preplab("apply", recipe_file(folder), data, "--fit", *fits[fit], "--out", out)
        if pq.read_metadata(out).num_rows != rows:
            raise AssertionError("Rows were lost.")
        out.unlink()
        yield {
            "File": f"{data.stat().st_size / 1e9:.1f} GB, {rows:,} rows",
            "Fitted on": fit,
            "Cost": cost,
        }
