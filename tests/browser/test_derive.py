"""New columns and filters by clicking alone."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_app import started
from tests.helpers import shop


@pytest.mark.slow
def test_a_log_target_and_a_filter_without_typing_a_formula(new_tab, tmp_path):
    table = shop().query("price > 0")
    tab = started(new_tab, table)
    tab.choose("Target", "price")
    tab.go("Derive")
    tab.choose("How to make it", "Transform a column")
    tab.choose("Column", "price")
    expect(tab.main.locator(".js-plotly-plot")).to_have_count(2)
    tab.press("Make it the target")
    tab.open_tab("Row filters")
    tab.choose("Column", "price")
    tab.enter("Value", 500)
    tab.press("Add filter")
    expect(tab.sidebar).to_contain_text("1 new column, 1 filter")
    tab.go("Export")
    train, test = (pd.read_csv(tab.download(f"{part}.csv", tmp_path)) for part in ("train", "test"))
    prices = table.set_index("id")["price"]
    assert "price" not in train and prices[train["id"]].max() <= 500 < prices[test["id"]].max()
    np.testing.assert_allclose(train["log_price"], np.log(prices[train["id"]]), atol=1e-6)
