"""The commands."""

import io
import json
import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from preplab.engine.run import Run
from preplab.export.tables import write_table
from preplab.reading import workbook
from preplab.reading.options import ReadOptions
from preplab.recipe.schema import Recipe
from tests.helpers import (
    AWKWARD,
    ROOT,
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
        ".preplab-run.json",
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
    assert AWKWARD[1] not in body and body.count("<script") == body.count("</script>") == 16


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


def in_process_of_its_own(*words, before="", **options):
    code = f"{before}\nfrom preplab.cli import main; main()"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": ROOT} | options
    return subprocess.run([sys.executable, "-c", code, *map(str, words)], **options)


def test_redirected_output_is_whole_under_a_windows_code_page():
    data = save(shop(40).rename(columns={"price": "Długość"}))
    options = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "check": True}
    assert "Długość" in in_process_of_its_own("inspect", data, **options).stdout.decode()
    recipe = in_process_of_its_own("suggest", data, "--target", "Długość", **options).stdout
    assert recipe.isascii() and Recipe.from_json(recipe).target.column == "Długość"


@pytest.mark.skipif(sys.platform != "linux", reason="Needs a limit on file size.")
@pytest.mark.parametrize("name", ["out.xlsx", "out.csv", "parts"])
def test_a_full_disk_gives_one_message_and_no_output(name):
    out, data = fresh_path(name), save(shop(2000))
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))"
    words = ["apply", recipe_file(), data, "--fit", data, "--out", out]
    done = in_process_of_its_own(*words, before=limit, text=True)
    assert done.returncode == 1 and not list(out.parent.iterdir())
    assert done.stderr.strip().splitlines()[-1].startswith("preplab: Could not write")
    assert "Traceback" not in done.stderr


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_json_of_huge_numbers_is_json():
    printed = command("inspect", save("x,y\n1e308,-1e308\n1.5e308,1e308\n"), "--json")[1]
    x, y = json.loads(printed, parse_constant=pytest.fail)["columns"]
    assert (x["mean"], y["mean"], y["min"]) == (1.25e308, 0, -1e308)


def test_dates_of_any_year_pass_through_every_command():
    ends = ["0001-01-01", "2300-05-06", "9999-12-31"]
    days = [*pd.date_range("2020-01-13", periods=70).strftime("%Y-%m-%d"), *ends * 10]
    data = save(pd.DataFrame({"until": days, "y": np.arange(100) % 2}))
    until = json.loads(command("inspect", data, "--json")[1])["columns"][0]
    assert (until["min"][:10], until["max"][:10]) == (ends[0], ends[-1])
    recipe, out = save(command("suggest", data, "--target", "y")[1]), fresh_path("out")
    assert command("run", recipe, data, "--out", out, "--report")[0] == 0
    assert command("apply", recipe_file(), data, "--fit", data, "--out", out / "new.csv")[0] == 0
    assert pd.read_csv(out / "new.csv")["until"].tolist() == days


def test_every_reading_option_can_be_stated_for_new_files():
    flags = {f"--{name.replace('_', '-')}" for name in ReadOptions.model_fields}
    assert flags <= set(command("apply", "--help")[1].replace(",", " ").split())
    out, new = fresh_path("out.csv"), save("x:day\n1.250:01/02/2024\n9:end\n")
    words = ["apply", recipe_file(), new, "--fit", save("x,day\n1.5,2024-01-31\n"), "--out", out]
    stated = ["--separator", ":", "--decimal", ",", "--date-order", "day_first", "--footer-rows", 1]
    assert command(*words, *stated)[0] == 0
    assert pd.read_csv(out).to_dict("list") == {"x": [1250], "day": ["2024-02-01"]}
    assert "`--encoding` cannot be `klingon`" in command(*words, "--encoding", "klingon")[2]


def test_run_fits_each_step_once():
    with mock.patch.object(Run, "_advance", autospec=True, side_effect=Run._advance) as advance:
        assert command("run", recipe_file(**JOB), save(shop()), "--out", fresh_path("out"))[0] == 0
    steps = [call.args[1] for call in advance.call_args_list]
    assert len(steps) == len(set(steps)) > 3


def test_inspect_imports_no_scikit_learn():
    code = "import sys; from preplab.cli import main; main(); assert 'sklearn' not in sys.modules"
    shown = subprocess.check_output([sys.executable, "-c", code, "inspect", save(shop())], cwd=ROOT)
    assert shown.decode().startswith("300 rows × 9 columns")


def test_apply_unpacks_a_workbook_once_when_it_fits_on_the_same_one(tmp_path, monkeypatch):
    book, out, reads = tmp_path / "shop.xlsx", tmp_path / "out.csv", []
    write_table(shop(), book, "xlsx")
    receive = workbook.receive_sheet
    monkeypatch.setattr(workbook, "receive_sheet", lambda *a: reads.append(1) or receive(*a))
    assert command("apply", recipe_file(), book, "--fit", book, "--out", out)[0] == 0
    assert len(reads) == 1 and pd.read_csv(out)["price"].tolist() == shop()["price"].tolist()
