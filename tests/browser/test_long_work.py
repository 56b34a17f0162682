"""Work that takes a while: it shows on every page, can be stopped, and blocks nothing else."""

import time

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.test_app import started
from tests.helpers import normal, recipe_file

ENDLESS_FOREST = {"n_estimators": 2000, "max_samples": 1.0}


def click_page(tab, title):
    tab.sidebar.get_by_role("link", name=title).click()
    expect(tab.main.locator("h1")).to_have_text(title)


def comes_to_rest(server):
    """The forest would take minutes, so the deadline measures nothing."""
    process, deadline = psutil.Process(server.process.pid), time.monotonic() + 20
    while time.monotonic() < deadline:
        if process.cpu_percent(0.4) < 10:
            return True
    return False


def test_a_forest_shows_on_other_pages_and_stops_when_cancelled_or_outdated(new_tab, server):
    tab = started(new_tab, normal(60_000, 4).round(3))
    tray = tab.main.locator('[class*="st-key-floating"]')
    tab.go("Projects")
    tab.upload(recipe_file(outliers=ENDLESS_FOREST), "recipe is loaded")
    click_page(tab, "Outliers")
    expect(tray).to_contain_text("Outliers: Growing trees")
    click_page(tab, "Projects")
    tab.settle()
    expect(tray).to_contain_text("Outliers: Growing trees")
    tray.get_by_role("button", name="Cancel").click()
    expect(tray).to_have_count(0)
    assert comes_to_rest(server)

    click_page(tab, "Encode")
    expect(tab.main).to_contain_text("Cancelled")
    tab.main.get_by_role("button", name="Run again").click()
    expect(tray).to_contain_text("Encode: Growing trees")
    expect(tab.page.get_by_role("button", name="Stop")).to_be_hidden()
    tab.press("Undo")
    expect(tray).to_have_count(0)
    assert comes_to_rest(server)


@pytest.mark.slow
def test_export_stays_usable_while_a_file_is_prepared_even_after_a_reload(new_tab, tmp_path):
    tab = started(new_tab, normal(40_000, 20).round(3))
    tab.go("Export")
    tab.tick("Excel")
    tab.press("Prepare train.xlsx")
    tab.reload()
    expect(tab.main).to_contain_text("Export: Writing train.xlsx")
    assert "def load" in tab.download("pipeline.py", tmp_path).read_text(encoding="utf-8")
    expect(tab.link("train.xlsx")).to_be_visible(timeout=120_000)
    assert len(pd.read_excel(tab.download("train.xlsx", tmp_path), engine="calamine")) == 40_000
