"""Five browsers at once, each with its own 100,000 rows, and a memory budget of 2 GB."""

import os
from pathlib import Path
from unittest import mock

import psutil

from benchmarks.clicks import app, start
from benchmarks.common import Rows, table_file

PAGES = [
    ("Outliers", "Contamination"),
    ("Select", "Variance threshold"),
    ("PCA", "Variance to keep"),
]


def measure(folder: Path) -> Rows:
    with mock.patch.dict(os.environ, PREPLAB_MEMORY_MB="2048"), app() as (server, browser):
        tabs = [start(server, browser, table_file(folder, 100_000, seed))[0] for seed in range(5)]
        errors, process = 0, psutil.Process(server.process.pid)
        for turn in range(20):
            title, setting = PAGES[turn % 3]
            value = round((0.7 if title == "PCA" else 0.01) + turn / 1000, 3)
            for tab in tabs:  # All five click before any is waited for.
                tab.sidebar.get_by_role("link", name=title).click()
            for tab in tabs:
                box = tab.main.locator(f"input[aria-label='{setting}']")
                box.fill(str(value))
                box.press("Enter")
            for tab in tabs:
                tab.page.wait_for_timeout(200)
                tab.settle()
                errors += tab.main.get_by_test_id("stAlertContentError").count()
            if turn % 4 == 3:
                yield {
                    "Clicks": (turn + 1) * 10,
                    "Errors": errors + server.log.read_text().count("Traceback"),
                    "Server memory": f"{process.memory_info().rss / 1e9:.2f} GB",
                }
