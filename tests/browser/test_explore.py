"""Selecting points and finding their rows."""

import pytest
from playwright.sync_api import expect

from tests.helpers import normal, save


def first_cells(tab):
    """The grid is a canvas, with a table behind it for screen readers."""
    return tab.main.locator('[role="grid"] tbody tr td:first-child')


@pytest.mark.slow
def test_a_box_lists_its_rows_and_becomes_a_filter(new_tab):
    table = normal(12_000, 2).rename(columns={"x0": "area", "x1": "price"}).round(3)
    table["price"] += 3 * table["area"]
    table.loc[[523, 11_298], ["area", "price"]] = [[9, -8], [10, -9]]
    tab = new_tab()
    tab.upload(save(table), "rows ×")
    tab.go("Explore")
    tab.click_row(0)
    expect(tab.main).to_contain_text("10 in row 11299")

    tab.open_tab("Associations")
    tab.click_row(0)
    expect(tab.main.get_by_role("tab", name="Pairs")).to_have_attribute("aria-selected", "true")
    expect(tab.main).to_contain_text("more of the 12,000 rows")
    tab.drag((0.75, 0.55), (0.99, 0.99))
    expect(tab.main).to_contain_text("2 rows in the box")
    expect(first_cells(tab)).to_have_text(["524", "11299"])
    tab.press("Filter them out")
    expect(tab.main).to_contain_text("11,998 rows × 2 columns")

    tab.open_tab("Rows")
    expect(tab.main).to_contain_text("All 12,000 rows")
    grid = tab.main.get_by_test_id("stDataFrame")
    expect(first_cells(tab).first).to_have_text("1")
    heading = {"x": grid.bounding_box()["width"] - 150, "y": 15}
    grid.hover(position=heading)
    grid.click(position=heading, delay=50)
    expect(first_cells(tab).first).to_have_text(str(table["price"].idxmin() + 1))
    tab.enter("Row numbers", "11299, 3")
    expect(first_cells(tab)).to_have_text(["11299", "3"])
    expect(tab.main.locator('[role="grid"] tbody tr').first).to_contain_text("Removed: filter")
