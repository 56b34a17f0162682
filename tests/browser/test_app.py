"""The app in a real browser."""

import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from preplab.steps.registry import STEPS
from tests.helpers import AWKWARD, normal, recipe_file, save, shop

TITLES = [step.title for step in STEPS.values()]


def started(new_tab, table=None, **options):
    tab = new_tab(**options)
    tab.upload(save(shop() if table is None else table), "rows ×")
    return tab


def test_main_job(new_tab, tmp_path):
    tab, data = new_tab("/export"), save(shop())  # A deep link, as the server's first request.
    tab.go("Data")
    tab.upload(data, "300 rows × 9 columns")
    tab.choose("Target", "price")
    for title in TITLES:
        tab.go(title)
        tab.tick("Use this step")
        expect(tab.main.locator(".js-plotly-plot").first).to_be_visible()
    tab.go("Export")
    files = [tab.download(name, tmp_path) for name in ("pipeline.py", "train.csv", "test.csv")]
    subprocess.run([sys.executable, files[0], data, "--out", "again"], cwd=tmp_path, check=True)
    for path, rows in zip(files[1:], (237, 60), strict=True):
        table = pd.read_csv(path)
        assert len(table) == rows and list(table)[:2] == ["id", "PC1"]
        pd.testing.assert_frame_equal(table, pd.read_csv(tmp_path / "again" / path.name), atol=1e-6)
    tab.main.get_by_text("More files").click()
    assert len(zipfile.ZipFile(tab.download("bundle.zip", tmp_path)).namelist()) == 8
    tab.press("Verify")
    expect(tab.main).to_contain_text("The script matches the download")

    tab.go("Outliers")
    tab.enter("Contamination", 0.1)
    expect(tab.sidebar).not_to_contain_text("237 ×")
    tab.go("Export")
    assert len(pd.read_csv(tab.download("train.csv", tmp_path))) == 216

    tab.go("New data")
    tab.upload(save(shop(25, seed=1).drop(columns="price")), "after the recipe")
    assert list(pd.read_csv(tab.download("prepared.csv", tmp_path))) == list(table)[:-1]


@pytest.mark.slow
def test_suggested_recipe_then_scores_and_an_offline_report(new_tab, tmp_path):
    tab = started(new_tab, shop(120))
    tab.choose("Target", "price")
    tab.press("Suggest a recipe")
    tab.act(tab.link("Go to Export").click)
    assert np.isfinite(pd.read_csv(tab.download("train.csv", tmp_path)).to_numpy(dtype=float)).all()
    tab.go("Evaluate")
    tab.press("Score the recipe")
    expect(tab.main).to_contain_text("Each step, on against off")
    tab.open_tab("Worst rows")
    tab.press("Open in Explore")
    expect(tab.main).to_contain_text("10 of 120 rows")
    tab.go("Export")
    tab.main.get_by_text("More files").click()
    tab.press("Prepare report.html")
    report = tab.download("report.html", tmp_path)
    tab.page.context.set_offline(True)
    tab.page.goto(report.as_uri())
    for chart in tab.page.locator(".chart").all():  # Each is drawn when it nears the screen.
        chart.scroll_into_view_if_needed()
        expect(chart.locator(".main-svg").first).to_be_visible()
    expect(tab.page.locator(".js-plotly-plot")).to_have_count(13)


def test_reading_can_be_overridden(new_tab):
    tab = new_tab()
    tab.upload(save("day;x\n01/02/2024;1\n03/04/2024;2\n05/06/2024;3;9\n"), "line 4 has 3 values")
    tab.press("Skip such rows")
    expect(tab.main).to_contain_text("but day and month could be the other way round")
    tab.open_tab("How this file was read")
    tab.choose("Date order", "Month first")
    expect(tab.main).to_contain_text("read dates with the month first")
    expect(tab.main).to_contain_text("Skipped 1 over-long row")


@pytest.mark.slow
def test_awkward_names_show_as_typed_and_fetch_nothing(new_tab, server):
    image, bold, stars, quotes = AWKWARD[:4]
    table = normal(60, 3).set_axis([image, bold, quotes], axis=1).mask(lambda t: t > 1.5)
    table[stars], table["twin"] = AWKWARD[:6] * 10, table[image]
    tab, requests = new_tab(), []
    tab.page.on("request", lambda request: requests.append(request.url))
    tab.page.route(lambda url: not url.startswith(server.url), lambda route: route.abort())
    tab.upload(save(table, "*a*.csv"), "rows ×")
    seen = ""
    for title in ("Data", *TITLES):
        if title != "Data":
            tab.go(title)
            tab.tick("Use this step")
        for place, label in enumerate(tab.main.get_by_role("tab").all_inner_texts()):
            if label != "3-D":
                if place:
                    tab.open_tab(label)
                seen += "" if label == "Code" else tab.main.text_content()
                assert not tab.main.locator("img, em, b, tspan[style*=bold]").count(), (
                    title,
                    label,
                )
    assert all(name in seen for name in AWKWARD[:6])
    assert all(url.startswith((server.url, "blob:", "data:")) for url in requests)


@pytest.mark.slow
def test_undo_refresh_and_a_killed_server_lose_nothing(new_tab, server):
    tab = started(new_tab)
    tab.go("Scale")
    tab.tick("Use this step")
    tab.choose("Method", "Robust")
    tab.press("Undo")
    expect(tab.sidebar).to_contain_text("standard")
    tab.reload()
    tab.press("Redo")
    expect(tab.main).to_contain_text("from the median and quartiles")
    server.kill()
    server.start()
    again = new_tab("/scale", tab.page.context)
    expect(again.sidebar).to_contain_text("300 × 8 · robust")
    expect(again.main).to_contain_text("from the median and quartiles")


def test_two_tabs_keep_their_own_files_and_a_recipe_travels(new_tab):
    first = started(new_tab)
    second = new_tab(context=first.page.context)
    second.main.get_by_text("Use another file").click()
    second.press("Longley")
    first.go("Scale")
    first.reload()
    expect(first.sidebar).to_contain_text("300 × 8")
    second.go("Projects")
    recipe = recipe_file(target={"column": "price"}, scale={"default": {"method": "log"}})
    second.upload(recipe, "names price, but the file has no such column")
    expect(second.sidebar).to_contain_text("log")
    second.page.get_by_role("button", name="Delete").first.click()
    second.press("Delete for good")
    expect(second.main.get_by_text("Kept in")).to_have_count(1)


def test_browsers_cannot_reach_each_others_data_or_downloads(new_tab, server):
    mine = started(new_tab)
    mine.go("Export")
    address = f"{server.url}/{mine.link('train.csv').get_attribute('href')}"
    assert "project=" in mine.page.url and mine.page.context.request.get(address).ok
    theirs = new_tab(mine.page.url.removeprefix(server.url))
    expect(theirs.main).to_contain_text("There is no table yet")
    assert theirs.page.context.request.get(address).status == 404
    theirs.go("Projects")
    expect(theirs.main).to_contain_text("no projects yet")
