"""The exported files, which the Export page and `preplab run` share."""

import json
import tempfile
import zipfile
from collections.abc import Callable
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from preplab.engine import ledger
from preplab.engine.roles import written_out
from preplab.engine.run import Run
from preplab.export.fitted import fitted_pipeline, pickled_with_code
from preplab.export.notebook import notebook
from preplab.export.outputs import describe_outputs
from preplab.export.script import script
from preplab.export.tables import as_one_table, write_table
from preplab.report.notebook_figures import figure_code
from preplab.runtime.parallel import meanwhile
from preplab.runtime.progress import report

LIBRARIES = [
    "cloudpickle",
    "joblib",
    "numpy",
    "pandas",
    "plotly",
    "pyarrow",
    "scikit-learn",
    "scipy",
]
LIBRARIES_BY_FORMAT = {"workbook": ["python-calamine"], "SPSS": ["pyreadstat"]}
Writer = Callable[[Path], object]


class Bundle:
    """`form` is the data files' format. With `together`, they are one file with a split column."""

    def __init__(self, run: Run, form: str = "csv", together: bool = False) -> None:
        self.run, self.form, self.together = run, form, together

    @cached_property
    def parts(self) -> dict[str, pd.DataFrame]:
        return self.run.outputs()

    @property
    def script(self) -> str:
        return script(self.run)

    @property
    def recipe_json(self) -> str:
        return written_out(self.run.recipe, self.run.table, self.run.roles).to_json()

    @property
    def data_files(self) -> dict[str, Writer]:
        names = ["train", "test"] if self.run.recipe.split else ["train"]
        if self.together and len(names) > 1:
            return {
                f"data.{self.form}": lambda path: write_table(
                    as_one_table(self.parts), path, self.form
                )
            }
        return {f"{name}.{self.form}": partial(self._write_part, name) for name in names}

    def _write_part(self, name: str, path: Path) -> None:
        write_table(self.parts[name], path, self.form)

    @property
    def files(self) -> dict[str, Writer]:
        run = self.run
        return self.data_files | {
            "pipeline.py": text_file(lambda: self.script),
            "notebook.ipynb": text_file(self._notebook),
            "recipe.json": text_file(lambda: self.recipe_json),
            "summary.json": text_file(self._summary),
            "fitted.joblib": lambda path: path.write_bytes(pickled_with_code(fitted_pipeline(run))),
            "requirements.txt": text_file(self._requirements),
        }

    @property
    def downloads(self) -> dict[str, Writer]:
        """The files, and those that are made only on request."""
        return self.files | {"report.html": self.write_report, "bundle.zip": self.write_zip}

    def write_report(self, path: Path) -> None:
        from preplab.report.page import write_report  # Plotly is slow to import.

        write_report(self.run, path)

    def _notebook(self) -> str:
        return notebook(self.run, figure_code, describe_outputs(self.run, self.parts).obstacle)

    def _summary(self) -> str:
        summary = ledger.summary(self.run, self.run.stage())
        return json.dumps(summary, indent=2, ensure_ascii=False) + "\n"

    def _requirements(self) -> str:
        readers = LIBRARIES_BY_FORMAT.get(self.run.table.layout.summary["Format"], [])
        pinned = [f"{name}=={version(name)}\n" for name in sorted(LIBRARIES + readers)]
        return "".join([*pinned, "nbformat  # plotly needs it to draw in a notebook.\n"])

    def write(self, folder: Path) -> None:
        folder.mkdir()
        _ = self.parts  # Made once, before two threads ask for it.
        data = self.data_files
        others = [partial(write, folder / n) for n, write in self.files.items() if n not in data]
        with meanwhile(others):  # These are Python's work, while the data is a library's.
            for name, write in data.items():
                write(folder / name)

    def write_zip(self, path: Path) -> None:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            folder = Path(scratch) / "files"
            self.write(folder)
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                for name in self.files:
                    _pack(folder / name, archive)


def _pack(path: Path, archive: zipfile.ZipFile) -> None:
    size = path.stat().st_size
    with path.open("rb") as file, archive.open(path.name, "w", force_zip64=size > 2**30) as packed:
        while block := file.read(2**22):
            report(f"Packing {path.name}", file.tell() / size)
            packed.write(block)


def text_file(text: Callable[[], str]) -> Writer:
    return lambda path: path.write_text(text(), encoding="utf-8", newline="\n")
