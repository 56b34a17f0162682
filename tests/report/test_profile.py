"""`preplab profile`, and the same figures in the report."""

import json
import re
import subprocess
import sys

import pytest
from markupsafe import escape

from preplab.charts import explore
from preplab.report.page import write_report
from preplab.stats.snapshot import snapshot
from tests.helpers import AWKWARD, ROOT, command, fresh_path, normal, recipe_file, run, save, shop

SPLIT = {"target": {"column": "price"}, "split": {}}


def profile(data, *options):
    out = fresh_path("profile.html")
    status, _, errors = command("profile", save(data), *options, "--out", out)
    assert status == 0, errors
    return out.read_text(encoding="utf-8").split("</head>")[-1]


def charts(page):
    texts = re.findall(r'<script type="application/json">(.*?)</script>', page)
    return [json.loads(text)["data"] for text in texts]


def test_the_profile_and_the_report_have_explores_figures():
    found, report = run(shop(), **SPLIT), fresh_path("report.html")
    data = snapshot(found)
    figures = [explore.association_map(data), explore.relation_chart(data, "zone")]
    figures += [explore.column_chart(data, name) for name in ("price", *data.types)]
    expected = [json.loads(figure.to_json())["data"] for figure in figures]
    page = profile(shop(), "--recipe", recipe_file(**SPLIT))
    assert all(figure in charts(page) for figure in expected) and "240 training rows" in page
    write_report(found, report)
    assert all(figure in charts(report.read_text(encoding="utf-8")) for figure in expected[:3])


def test_names_are_shown_and_never_run():
    names = [*AWKWARD, "</script><img src=x>"]
    page = profile(normal(40, len(names)).set_axis(names, axis=1).assign(c=(names * 5)[:40]))
    assert all(str(escape(name)) in page for name in names)
    assert "<img" not in page and "<b>x" not in page and len(charts(page)) == len(names) + 2


@pytest.mark.parametrize("table", ["x\n1\n", "x,y\n,a\n,a\n", "x,y\n1e150,1\n-1e150,2\n0.5,4\n"])
def test_the_barest_tables_have_a_profile(table):
    assert 'id="column-1"' in profile(table)


def test_a_fault_leaves_no_file():
    data, out = save(shop()), fresh_path("profile.html")
    status, _, errors = command("profile", data, "--target", "prize", "--out", out)
    assert status == 1 and "`price`" in errors and not list(out.parent.iterdir())
    status, _, errors = command("profile", data, "--out", data)
    assert status == 1 and "`--out`" in errors and data.read_text().startswith("id,")


def test_the_profile_loads_neither_the_app_nor_the_exporter():
    code = "import sys, preplab.cli.commands, preplab.report.profile; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()
    assert not {"streamlit", "black", "polars", "statsmodels", "preplab.export"} & set(loaded)
