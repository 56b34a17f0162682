"""The exported files, the recipe's errors and the command line."""

import io
import json
import re
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from preplab.errors import PrepError
from preplab.export.bundle import Bundle
from preplab.export.outputs import describe_outputs
from preplab.export.verify import difference, verify
from preplab.matching import fit_to_columns
from preplab.recipe import STARTERS, Recipe
from tests.helpers import (
    AWKWARD,
    assert_script_agrees,
    command,
    fresh_path,
    lists,
    normal,
    recipe_file,
    refusal,
    run,
    save,
    shop,
)

RISKY = ["=1+1", "{=A1}", "@SUM(A1)", "-x|y", "+44 (0) 20", "-unknown-", "http://127.0.0.1:9/"]
JOB = {"target": {"column": "price"}, "split": {}, **STARTERS}


def written(found, name, form, **options):
    path = fresh_path(name)
    Bundle(found, form, **options).files[name](path)
    return path


def test_formulas_stay_text_in_every_format():
    found = run(pd.DataFrame({"=name": RISKY, "n": -1.5}))
    exact = {"n": [-1.5] * 7, "=name": RISKY}
    guarded = ["'=1+1", "{=A1}", "'@SUM(A1)", "'-x|y", *RISKY[4:]]
    assert lists(pd.read_csv(written(found, "train.csv", "csv"))) == {
        "n": exact["n"],
        "'=name": guarded,
    }
    assert describe_outputs(found).formulas == 4
    assert lists(pd.read_parquet(written(found, "train.parquet", "parquet"))) == exact
    book = written(found, "train.xlsx", "xlsx")
    assert [
        row[1] for row in CalamineWorkbook.from_path(book).get_sheet_by_index(0).to_python()
    ] == ["=name", *RISKY]
    assert not re.search(
        b"<f[ >]|hyperlink", zipfile.ZipFile(book).read("xl/worksheets/sheet1.xml")
    )
    assert_script_agrees(found)


def test_identifiers_and_dates_are_written_as_they_came():
    text = "id,day,at\n12345678901,2024-01-31,2024-01-31 10:30:00\n12345678902,2024-02-01,\n"
    assert written(run(text), "train.csv", "csv").read_text().replace('"', "") == text


def test_one_file_has_a_split_column_and_source_order():
    table = pd.read_csv(written(run(shop(50), split={}), "data.csv", "csv", together=True))
    assert table["id"].tolist() == list(range(1, 51)) and (table["split"] == "test").sum() == 10


def test_run_writes_every_file_and_they_work_without_preplab():
    out, data = (
        fresh_path("out"),
        save(shop().rename(columns={"age": AWKWARD[1], "zone": "</script>"})),
    )
    status, _, err = command("run", recipe_file(**JOB), data, "--out", out, "--verify", "--report")
    assert status == 0 and "matches the download" in err
    assert {path.name for path in out.iterdir()} == {
        *("train.csv", "test.csv", "pipeline.py", "recipe.json", "summary.json"),
        *("fitted.joblib", "requirements.txt", "report.html"),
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


def test_verify_notices_a_script_that_differs(monkeypatch):
    bundle = Bundle(run(normal(20, 2), scale=STARTERS["scale"]))
    monkeypatch.setattr(
        Bundle,
        "script",
        bundle.script.replace("StandardScaler()", "StandardScaler(with_std=False)"),
    )
    check = verify(bundle)
    assert not check.matches and "`x0` and `x1`" in check.message


@pytest.mark.parametrize(
    ("other", "differs"),
    [
        ("a,b\n1.0000001,x\n", False),
        ("a,b\n1.1,x\n", True),
        ("a,b\n1,y\n", True),
        ("a,b\n,x\n", True),
        ("a,c\n1,x\n", True),
        ("a,b\n", True),
    ],
)
def test_difference(other, differs):
    assert bool(difference(save("a,b\n1,x\n"), save(other))) == differs


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "JSON object"),
        ("{}", "`version` is required"),
        ('{"version": 2}', "Upgrade"),
        (
            '{"version": 1, "select": {"vif": {"treshold": 5}}}',
            "`select.vif.treshold` is no known setting. Did you mean `threshold`?",
        ),
        ('{"version": 1, "scale": {"default": {"method": "zscore"}}}', "no method `zscore`"),
        (
            '{"version": 1, "scale": {"default": {"method": "min_max", "range": [1, 0]}}}',
            "lower number",
        ),
        ('{"version": 1, "outliers": {"contamination": 0.9}}', "`outliers.contamination` is `0.9`"),
        ('{"version": 1, "split": {"method": "time"}}', "`split.column` is required"),
        ('{"version": 1, "read": {"encoding": "zlib"}}', "no known text encoding"),
    ],
)
def test_a_wrong_recipe_is_explained(text, cause):
    with pytest.raises(PrepError, match=re.escape(cause)):
        Recipe.from_json(text)


def test_wrong_columns_are_named():
    assert "Did you mean `area`?" in refusal(shop(), select={"protect": ["aera"]})
    assert "type category" in refusal(shop(), impute={"columns": {"zone": {"method": "mean"}}})
    assert "must be classification" in refusal(
        shop(), target={"column": "zone", "task": "regression"}
    )


def test_a_recipe_travels_with_what_matches():
    overrides = {"columns": {"a": {"method": "log"}, "b": {"method": "log"}}}
    recipe = Recipe.of(target={"column": "y"}, scale=overrides, select={"protect": ["a", "b"]})
    fitted, misfits = fit_to_columns(recipe, {"a": "number"})
    assert misfits == ["y", "b"] and fitted.target is None
    assert list(fitted.scale.columns) == fitted.select.protect == ["a"]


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
