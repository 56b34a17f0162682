"""The exported code needs only its own `requirements.txt`. Runs with `-m installs`."""

import subprocess
import sys

import pyreadstat
import pytest

from preplab.export.tables import write_table
from preplab.export.verify import difference
from tests.helpers import STARTERS, command, recipe_file, shop

pytestmark = pytest.mark.installs
USE_THE_FITTED_PIPELINE = """
import importlib.util, sys, joblib, pipeline
assert importlib.util.find_spec("preplab") is None
print(len(joblib.load("fitted.joblib").transform(pipeline.load(sys.argv[1]))))
"""
WRITERS = {
    "csv": lambda table, path: write_table(table, path, "csv"),
    "parquet": lambda table, path: write_table(table, path, "parquet"),
    "xlsx": lambda table, path: write_table(table, path, "xlsx"),
    "sav": lambda table, path: pyreadstat.write_sav(table, str(path)),
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Shared by the formats, of which those that need fewer libraries come first."""
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    return folder / "bin" / "python"


@pytest.mark.parametrize("form", WRITERS)
def test_the_script_and_the_fitted_pipeline_run_on_their_own_requirements(form, python, tmp_path):
    data, out = tmp_path / f"shop.{form}", tmp_path / "out"
    WRITERS[form](shop(), data)
    steps = STARTERS | {"select": {"vif": {}}, "impute": {"numbers": {"method": "knn"}}}
    recipe = recipe_file(target={"column": "price"}, split={}, **steps)
    assert command("run", recipe, data, "--out", out)[0] == 0

    def fresh(*words):
        return subprocess.check_output([python, "-s", *words], cwd=out, text=True)

    fresh("-m", "pip", "install", "--quiet", "--no-compile", "-r", "requirements.txt")
    fresh("pipeline.py", data, "--out", "again")
    for name in ("train.csv", "test.csv"):
        assert not difference(out / name, out / "again" / name)
    assert fresh("-c", USE_THE_FITTED_PIPELINE, data) == "300\n"
