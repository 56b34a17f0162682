"""What only a browser shows: where things are on the screen, the clipboard, and a restart."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from preplab.projects.project import Project
from tests.helpers import recipe_file, save, shop

GRID = '[data-testid="stDataFrame"]'
TABS = '[data-testid="stMain"] [role="tablist"]'
WATCH = """selector => {
    window.watcher?.disconnect();
    window.tops = new Set();
    const look = () => tops.add(document.querySelector(selector)?.getBoundingClientRect().top);
    window.watcher = new MutationObserver(look);
    watcher.observe(document.body, {subtree: true, childList: true, attributes: true});
    look();
}"""


def started(new_tab, **recipe):
    tab = new_tab()
    tab.upload(save(shop()), "rows ×")
    tab.go("Projects")
    tab.upload(recipe_file(**recipe), "recipe is loaded")
    return tab


def places(tab):
    return len(tab.page.evaluate("[...tops]"))


@pytest.mark.slow
def test_nothing_moves_under_the_pointer_during_a_rerun(new_tab, server):
    tab = started(new_tab, outliers={"contamination": 0.03}, scale={"default": {"method": "log"}})
    project = Project(next(server.home.glob(f"projects/*/{tab.page.url.split('=')[-1]}")))
    tab.go("Outliers")
    tab.open_tab("Rows")
    expect(tab.main.locator(f"{GRID} canvas").first).to_be_visible()
    box = tab.main.locator(GRID).bounding_box()
    tab.page.evaluate(WATCH, GRID)
    grid = tab.main.locator(GRID).element_handle()

    def tick(*rows):
        for row in rows:
            tab.page.mouse.click(box["x"] + 42, box["y"] + 50 + 30 * row)

    for rows, total in (([0], 1), ([1], 2), ([2, 3, 4], 5), ([0], 4)):
        tick(*rows)
        expect(tab.main).to_contain_text(re.compile(rf"{total} rows? put back"))
        tab.settle()
    assert len(project.recipe.outliers.put_back.rows) == 4 and places(tab) == 1
    assert grid.evaluate("grid => grid.isConnected")  # A new grid would lose its scroll position.

    tab.main.get_by_text("More options").click()
    trees = tab.main.get_by_label("Trees", exact=True)
    trees.fill("2000")
    trees.press("Enter")
    expect(tab.main.get_by_role("progressbar")).to_be_visible()
    assert places(tab) == 1
    tab.press("Undo")

    tab.go("Scale")
    tab.page.evaluate(WATCH, TABS)
    tab.choose("Method", "Robust")
    tab.press("Undo")
    assert places(tab) == 1


def test_the_script_can_be_copied_and_links_survive_a_restart(new_tab, server, tmp_path):
    tab = started(new_tab, split={})
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.go("Export")
    copy = tab.main.get_by_role("button", name="Copy to clipboard")
    assert copy.evaluate(
        "b => b.checkVisibility({opacityProperty: true, visibilityProperty: true})"
    )
    copy.click()
    script = tab.download("pipeline.py", tmp_path).read_text(encoding="utf-8")
    assert tab.page.evaluate("navigator.clipboard.readText()") == script.strip()

    address = f"{server.url}/{tab.link('test.csv').get_attribute('href')}"
    browser = tab.page.context
    tab.page.close()  # An open page would reconnect, and make its links anew.
    server.kill()
    server.start()
    assert len(pd.read_csv(save(browser.request.get(address).body()))) == 60
