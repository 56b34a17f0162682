"""The notebook runs from top to bottom, and leaves the download."""

import shutil

import nbformat
import pandas as pd
import plotly.io
import pytest
from hypothesis import given, settings
from nbclient import NotebookClient

from preplab.report.bundle import Bundle
from tests.helpers import STARTERS, fresh_path, run, shop
from tests.refusals import finished
from tests.strategies import jobs


def notebook_of(found):
    path = fresh_path("notebook.ipynb")
    Bundle(found).files[path.name](path)
    shutil.copy(found.source.path, path.parent)
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return notebook, path.parent


def test_in_a_real_kernel_it_draws_each_step_and_scores_a_model():
    found = run(shop(), target={"column": "price"}, split={}, **STARTERS)
    notebook, folder = notebook_of(found)
    notebook.cells.append(nbformat.v4.new_code_cell("test.to_parquet('test.parquet')"))
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.output_type == "stream"] == []
    assert sum("application/vnd.plotly.v1+json" in output.data for output in outputs) == 6
    assert 0.5 < float(outputs[-1].data["text/plain"]) < 0.9
    test = pd.read_parquet(folder / "test.parquet")
    pd.testing.assert_frame_equal(test, found.outputs()["test"], check_dtype=False)


@pytest.mark.filterwarnings("ignore")
def test_any_recipe_gives_a_notebook_that_ends_in_the_download(monkeypatch):
    monkeypatch.setattr(plotly.io, "show", lambda *_, **__: None)

    @settings(max_examples=settings().max_examples // 6)
    @given(jobs())
    def run_notebook(job):
        found, parts = finished(job[0], job[2])
        (notebook, folder), names = notebook_of(found), {}
        monkeypatch.chdir(folder)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
        for name, part in parts.items():
            as_text = dict.fromkeys(part.select_dtypes("category"), "str")
            pd.testing.assert_frame_equal(
                names[name].astype(as_text), part.astype(as_text), check_dtype=False, atol=1e-6
            )

    run_notebook()


def test_it_explains_only_the_methods_that_this_table_has_columns_for():
    def prose(table):
        notebook, _ = notebook_of(run(table, encode=STARTERS["encode"]))
        return "".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")

    table = pd.DataFrame({"town": ["a", "b", "a"]})
    dated = table.assign(day=["2024-01-01", "2024-02-03", "2024-03-09"])

    assert "**One-hot**" in prose(table) and "TF-IDF" not in prose(table)
    assert "**Date parts**" in prose(dated) and "Date parts" not in prose(table)
