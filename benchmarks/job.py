"""The standard job, CSV to CSV, as whole processes with their outputs checked equal."""

from pathlib import Path

from benchmarks.common import JOB, Rows, preplab, python, recipe_file, table_file, timed
from preplab.engine.run import Run
from preplab.export.verify import difference
from preplab.reading.source import Source
from preplab.recipe.schema import Recipe
from preplab.runtime.cache import Cache


def measure(folder: Path) -> Rows:
    for rows in (500, 100_000, 1_000_000):
        data, out = table_file(folder, rows), folder / "job"
        plain = python("benchmarks/plain.py", data, folder / "plain.csv")
        ours = preplab("run", recipe_file(folder), data, "--out", out)
        script = python(out / "pipeline.py", data, "--out", out / "script")
        for other in (folder / "plain.csv", out / "script" / "train.csv"):
            if found := difference(out / "train.csv", other):
                raise AssertionError(f"{other.name}: {found}")
        fitting, _ = timed(Run.open(Source(data), Recipe.checked(JOB), Cache(1)).outputs)
        yield {
            "Rows": f"{rows:,}",
            "Plain script": plain,
            "`preplab run`": f"{ours} (**{plain.seconds / ours.seconds:.1f}x**)",
            "Exported script": f"{script} ({plain.seconds / script.seconds:.1f}x)",
            "Without reading and writing": f"{float(plain.output):.2f} s against {fitting:.2f} s "
            f"(**{float(plain.output) / fitting:.1f}x**)",
        }
