"""The script reads as people write it: short, stock, and with only what its file needs."""

import ast
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas._libs.parsers import STR_NA_VALUES
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from preplab.advice.suggest import suggest_recipe
from preplab.export.loader import PANDAS_GAPS
from preplab.export.script import script, step_code
from tests.helpers import (
    FILL,
    ONE_HOT,
    STANDARD,
    STARTERS,
    assert_script_agrees,
    import_script,
    lists,
    normal,
    run,
    save,
    shop,
)

PRICE = {"target": {"column": "price"}, "split": {}}
USUAL = {"impute": FILL, "encode": ONE_HOT, "scale": STANDARD}


def size(code):
    """Lines that are not blank, with a list of names as one; and classes."""
    body = ast.parse(code).body
    lists = [n for n in body if isinstance(n, ast.Assign) and isinstance(n.value, ast.List)]
    lines = sum(map(bool, code.splitlines())) - sum(n.end_lineno - n.lineno for n in lists)
    return lines, sum(isinstance(node, ast.ClassDef) for node in body)


def messy():
    table = shop().assign(
        code=lambda t: t.index % 7 * 10, share=lambda t: t["floor"].map("{}%".format)
    )
    text = table.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y", na_rep="k.A.")
    return run("Sales\n\n" + text.replace("k.A.", "?"), target={"column": "price"})


@pytest.mark.parametrize(
    ("make", "lines", "classes"),
    [
        (lambda: run(normal(9, 2), scale=STANDARD), 35, 0),
        (lambda: run(shop().drop(columns="sold"), **PRICE, **USUAL), 60, 0),
        (lambda: run(shop().drop(columns="sold"), **PRICE, **STARTERS), 100, 1),
        (lambda: messy().with_recipe(suggest_recipe(messy()).recipe), 110, 1),
    ],
    ids=["one scaler", "the usual three", "all six", "suggested for a messy file"],
)
def test_script_is_short_and_has_nothing_unused(make, lines, classes):
    code = script(found := make())
    assert size(code)[0] <= lines and size(code)[1] <= classes
    lint = [
        "check",
        "--isolated",
        "--select",
        "F,E,I",
        "--line-length",
        "100",
        save(code, "pipeline.py"),
    ]
    done = subprocess.run([sys.executable, "-m", "ruff", *lint], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    body = ast.parse(code).body
    defined = {
        getattr(n, "name", None) or n.targets[0].id
        for n in body
        if hasattr(n, "name") or hasattr(n, "targets")
    }
    assert [name for name in defined if code.count(name) < 2] == []
    assert_script_agrees(found)


def test_a_column_is_added_by_editing_one_list():
    table = shop().drop(columns="sold")
    without = script(run(table, columns={"floor": {"role": "drop"}}, **PRICE, **STARTERS))
    names = {}
    exec(without.replace('"age", ', '"age", "floor", ', 1), names)
    found = run(table, **PRICE, **STARTERS)
    np.testing.assert_allclose(
        names["prepare"](found.source.path)["test"], found.outputs()["test"].astype(float)
    )


def test_ordinal_columns_share_an_encoder_and_nothing_is_standardised_twice():
    scales = [["Low", "Medium", "High"], ["S", "M", "L"], ["a", "b", "c"]]
    table = normal(30, 2).assign(**{f"q{n}": scales[n % 3] * 10 for n in range(10)})
    found = run(table, encode={"default": {"method": "ordinal"}}, scale=STANDARD, pca={})
    code = script(found)
    assert code.count("OrdinalEncoder(") == 1 and code.count("'q0'") + code.count('"q0"') == 1
    assert [each.name for each in found.stage().operations][-2:] == ["scale", "pca"]
    assert_script_agrees(found)


def test_pca_is_the_stock_one():
    found = run(normal(60, 4), pca={"components": 2})
    exported = import_script(found)
    steps = exported.build_preprocessor().fit(exported.load(found.source.path))
    assert type(steps["pca"]) is PCA and len(steps["pca"].explained_variance_ratio_) == 2
    assert list(steps.get_feature_names_out()) == ["PC1", "PC2"]


def test_feature_names_are_known_and_a_rare_gap_survives_cross_validation():
    table = shop().assign(
        age=lambda t: t["floor"].mask(t.index == 3) + t["area"] ** 2, zone="north"
    )
    found = run(table, target={"column": "price"})
    found = found.with_recipe(suggest_recipe(found).recipe)
    exported = import_script(found)
    rows = exported.load(found.source.path)
    steps = exported.build_preprocessor().fit(rows, rows["price"])
    assert list(steps.get_feature_names_out()) == list(found.stage().features)
    model = make_pipeline(exported.build_preprocessor(), Ridge())
    assert cross_val_score(model, rows, rows["price"], error_score="raise").mean() > 0.6


def test_a_code_tab_runs_on_its_own_and_does_its_step():
    found = run(shop(), **STARTERS)
    names = {}
    exec(step_code(found, "impute"), names)
    before, after = found.before("impute").features, found.stage("impute").features
    filled = names["impute"].set_output(transform="pandas").fit_transform(before)
    pd.testing.assert_series_equal(filled["age"], after["age"])
    exec(step_code(found, "outliers"), names)
    assert names["remove_outliers"](found.start.features).index.equals(before.index)


def test_load_takes_new_data_without_a_target_that_needs_converting():
    found = run("area,price\n1.5,$10\n2.5,$20\n4.5,$35\n", target={"column": "price"})
    load = import_script(found).load
    assert load(found.source.path)["price"].tolist() == [10, 20, 35]
    assert lists(load(save("area\n7.5\n"))) == {"area": [7.5]}


@pytest.mark.parametrize(
    ("cells", "bare"),
    [(["31%", "5%"], "0.31"), (["2,5 kg", "500 g"], "0,5"), (["1:05:30", "0:30:00"], "90")],
)
def test_load_refuses_a_bare_number_where_training_always_had_a_unit(cells, bare):
    table = pd.DataFrame({"v": [*cells, "-999"], "x": 1.5})
    found = run(table, columns={"v": {"missing": ["-999"]}})
    load = import_script(found).load
    assert lists(load(found.source.path)) == lists(found.table.frame)
    with pytest.raises(ValueError, match="'v' has numbers without the unit"):
        load(save(table.replace("-999", bare)))


def test_the_loader_knows_what_pandas_takes_for_a_gap():
    assert PANDAS_GAPS == STR_NA_VALUES


@pytest.mark.parametrize("cells", [["$1,250.50", "$12"], ["1,23,456", "1,000.5"]])
def test_load_takes_out_only_the_commas_that_group_digits(cells):
    found = run(pd.DataFrame({"v": cells, "x": 1.5}))
    load = import_script(found).load
    assert lists(load(found.source.path)) == lists(found.table.frame)
    with pytest.raises(ValueError, match="1,5"):
        load(save('v,x\n"1,5",2\n'))
