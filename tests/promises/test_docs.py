"""The docs' examples run, and the docs agree with the code."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import textwrap

import pytest

from preplab.advice.scoring import MODELS
from preplab.cli import arguments
from preplab.export.tables import WRITERS
from preplab.recipe.schema import Recipe
from preplab.steps import ordering
from preplab.steps.base import Method
from tests.helpers import ROOT, command, run, save, shop
from tests.reference import WRITTEN

PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def text_of(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(name), re.DOTALL)


def example(name, language):
    return examples(name, language)[0]


@pytest.mark.parametrize("page", WRITTEN, ids=lambda page: page.name)
def test_what_the_docs_take_from_the_code_is_todays(page):
    assert page.read_text(encoding="utf-8") == WRITTEN[page](), "Run `python -m tests.reference`."


def test_recipe_example_runs():
    recipe = Recipe.from_json(example("recipe.md", "json"))
    assert len(run(shop()).with_recipe(recipe).outputs()["test"]) == 60


@pytest.mark.slow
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
    code = [sys.executable, "-c", examples("script.md", "python")[1]]
    assert float(subprocess.check_output(code, cwd=tmp_path / "prepared")) > 0.6


VISIT_THE_NEW_PAGE = """
from streamlit.testing.v1 import AppTest
from preplab.projects.store import ProjectStore
from preplab.recipe.schema import Recipe

ProjectStore.of("s" * 43).create("t.csv", b"x,z\\n3,4\\n1,0\\n", Recipe.of())
app = AppTest.from_string("import app; app.shell.run_page()", default_timeout=60)
app.session_state["secret"] = "s" * 43
app.run().switch_page("{}/pages/normalize.py").run().toggle[0].set_value(True).run()
assert not app.exception and len(app.get("plotly_chart")) == 1
assert "**2 × 2** · l2" in [line.value for line in app.sidebar.caption]
"""


def test_a_new_method_and_a_new_step_need_only_what_the_docs_show(tmp_path):
    for folder in ("preplab", "components", "pages"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "app.py", tmp_path)

    def insert(module, before, text):
        path = tmp_path / "preplab" / "steps" / module
        source = path.read_text(encoding="utf-8")
        path.write_text(source.replace(before, f"{text}\n{before}", 1), encoding="utf-8")

    method, *files, line = examples("architecture.md", "python")
    insert("scale.py", "AnyScaler =", f"from sklearn.preprocessing import Binarizer\n{method}")
    insert("registry.py", "def _step", "from preplab.steps.normalize import Normalize")
    insert("registry.py", "    pca:", textwrap.indent(line, "    "))
    for text in files:
        (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
    scale = '"scale": {"columns": {"z": {"method": "binary", "threshold": 2}}}'
    recipe = save(f'{{"version": 1, {scale}, "normalize": {{"norm": "l1"}}}}')
    words = ["run", recipe, save("x,z\n3,4\n1,0\n"), "--out", "out", "--verify", "--report"]
    subprocess.run([sys.executable, "-m", "preplab", *words], cwd=tmp_path, check=True)
    assert (tmp_path / "out" / "train.csv").read_text().split() == [
        '"z","x"',
        "0.25,0.75",
        "0.0,1.0",
    ]
    subprocess.run(
        [sys.executable, "-c", VISIT_THE_NEW_PAGE.format(tmp_path)], cwd=tmp_path, check=True
    )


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
