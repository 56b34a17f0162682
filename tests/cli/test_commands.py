"""The commands."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from preplab.recipe.schema import Recipe
from tests.helpers import (
    AWKWARD,
    STARTERS,
    command,
    fresh_path,
    recipe_file,
    save,
    shop,
)

JOB = {"target": {"column": "price"}, "split": {}, **STARTERS}


def test_run_writes_every_file_and_they_work_without_preplab():
    out, data = (
        fresh_path("out"),
        save(shop().rename(columns={"age": AWKWARD[1], "zone": "</script>"})),
    )
    status, _, err = command("run", recipe_file(**JOB), data, "--out", out, "--verify", "--report")
    assert status == 0 and "matches the download" in err
    assert {path.name for path in out.iterdir()} == {
        *("train.csv", "test.csv", "pipeline.py", "recipe.json", "summary.json"),
        *("fitted.joblib", "requirements.txt", "report.html", "notebook.ipynb"),
    }
    code = (
        "import sys; sys.modules['preplab'] = None; import joblib, pipeline;"
        f"print(joblib.load('fitted.joblib').transform(pipeline.load({str(data)!r})).to_csv())"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=out, capture_output=True, text=True, check=True
    )
    test = pd.read_csv(out / "test.csv")
    assert pd.read_csv(io.StringIO(done.stdout))["PC1"][test["id"] - 1].tolist() == pytest.approx(
        test["PC1"].tolist()
    )
    body = (out / "report.html").read_text(encoding="utf-8").partition("<body>")[2]
    assert AWKWARD[1] not in body and body.count("<script") == body.count("</script>") == 7


def test_a_refused_run_leaves_nothing_and_never_overwrites_its_input():
    out = fresh_path("out")
    status, _, err = command("run", recipe_file(pca={}), save(shop()), "--out", out)
    assert status == 1 and len(err.splitlines()) == 1 and not list(out.parent.iterdir())
    data = save(shop(), "train.csv")
    assert command("run", recipe_file(), data, "--out", data.parent)[0] == 1
    assert command("run", recipe_file(), "nowhere.csv", "--out", out)[0] == 1 == command("run")[0]


def test_inspect_and_suggest():
    data = save("Title\n\nage,when\n34,2024-01-31\n,2024-02-01\n41,2024-02-01\n")
    found = json.loads(command("inspect", data, "--json")[1])
    assert found["rows"] == 3 and found["notes"] == ["Skipped 2 lines above the header: `Title`."]
    assert found["columns"][0] == {
        "name": "age",
        "type": "number",
        "role": "feature",
        "missing": 1,
        "distinct": 2,
        "mean": 37.5,
        "min": 34,
        "max": 41,
    }
    assert "3 rows × 2 columns" in command("inspect", data)[1]
    _, out, err = command("suggest", save(shop()), "--target", "price")
    assert Recipe.from_json(out).split and "median" in err
