"""The docs' examples run, and the docs agree with the code."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import pytest

from preplab.advice.scoring import MODELS
from preplab.cli import arguments
from preplab.export.tables import WRITERS
from preplab.recipe.schema import Recipe
from preplab.steps import ordering
from preplab.steps.base import Method
from tests.helpers import ROOT, command, run, save, shop
from tests.reference import PAGE, reference

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)[1]


def test_recipe_reference_is_the_schema():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run `python -m tests.reference`."


def test_recipe_example_runs():
    recipe = Recipe.from_json(example("recipe.md", "json"))
    assert len(run(shop()).with_recipe(recipe).outputs()["test"]) == 60


def test_command_line_examples_run(tmp_path):
    shop().to_csv(tmp_path / "houses.csv", index=False)
    shop(20, seed=1).drop(columns="price").to_csv(tmp_path / "next_month.csv", index=False)
    shell = f'python() {{ "{sys.executable}" "$@"; }}; preplab() {{ python -m preplab "$@"; }}\n'
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    subprocess.run(
        ["sh", "-ec", shell + example("command-line.md", "sh")],
        cwd=tmp_path,
        env=environment,
        check=True,
    )
    assert (tmp_path / "again" / "test.csv").exists() and (tmp_path / "next_month.parquet").exists()
    code = [sys.executable, "-c", example("command-line.md", "python")]
    assert float(subprocess.check_output(code, cwd=tmp_path / "prepared")) > 0.6


def test_a_new_method_is_one_small_class(tmp_path):
    package = shutil.copytree(ROOT / "preplab", tmp_path / "preplab")
    module = package / "steps" / "scale.py"
    added = "from sklearn.preprocessing import Binarizer\n" + example("architecture.md", "python")
    source = module.read_text(encoding="utf-8")
    module.write_text(source.replace("AnyScaler =", f"{added}\nAnyScaler =", 1), encoding="utf-8")
    recipe = save('{"version": 1, "scale": {"default": {"method": "binary", "threshold": 2}}}')
    words = ["run", recipe, save("x\n1\n3\n"), "--out", "out", "--verify"]
    subprocess.run([sys.executable, "-m", "preplab", *words], cwd=tmp_path, check=True)
    assert (tmp_path / "out" / "train.csv").read_text().split() == ['"x"', "0", "1"]


def test_every_method_and_option_is_documented():
    kinds = [kind for family in Method.__subclasses__() for kind in family.__subclasses__()]
    titles = [
        kind.title for kind in kinds if kind.model_fields["method"].default not in ("none", "parts")
    ]
    assert [title for title in titles if f"| {title} |" not in text_of("guide.md")] == []
    helps = "".join(command(name, "--help")[1] for name in ("inspect", "suggest", "run", "apply"))
    assert set(re.findall(r"--[a-z-]+", helps)) - set(
        re.findall(r"--[a-z-]+", text_of("command-line.md"))
    ) == {"--help"}
    assert (tuple(WRITERS), tuple(MODELS)) == (arguments.FORMATS, arguments.MODELS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()
        )


def test_docstring_examples():
    assert doctest.testmod(ordering) == (0, 2)
