"""Clicks in Chromium with all six steps on, until the page has finished redrawing.

Each has the median and the worst. A setting is held against a click on its page that does no work.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.common import Rows, table_file
from preplab.steps.registry import STEPS
from tests.browser.driver import Server, Tab, launch, new_context

# For each page, settings that were not tried before, so that nothing comes from the cache.
CHANGES: dict[str, list[tuple[Any, ...]]] = {
    "Data": [("enter", "Test share", share) for share in (0.25, 0.3, 0.1, 0.15, 0.12)],
    "Derive": [("choose", "Column", f"n{n}") for n in range(20, 25)],
    "Outliers": [("enter", "Contamination", share) for share in (0.02, 0.03, 0.005, 0.015, 0.04)],
    "Impute": [
        *(("choose", "Numbers", title) for title in ("Mean", "Most frequent", "Constant")),
        *(("choose", "Categories", title) for title in ("Own level", "Constant")),
    ],
    "Encode": [
        *(("tick", dropped) for dropped in ("First", "If binary")),
        *(("choose", "Categories", title) for title in ("Ordinal", "Frequency", "Leave as text")),
    ],
    "Select": [("enter", "VIF threshold", limit) for limit in (5, 20, 3)]
    + [("enter", "Variance threshold", limit) for limit in (0.01, 0.05)],
    "Scale": [
        ("choose", "Method", title)
        for title in ("Min-max", "Max-abs", "Robust", "Log", "Quantile", "Power")
    ],
    "PCA": [("enter", "Variance to keep", share) for share in (0.9, 0.8, 0.99, 0.7, 0.5)],
    "Export": [("tick", form) for form in ("Parquet", "Excel", "CSV")],
}
FIRST = {
    "Data": ("tick", "Hold out test rows"),
    "Derive": ("choose", "How to make it", "Transform a column"),
}
TITLES = [step.title for step in STEPS.values()]


@contextmanager
def app() -> Iterator[tuple[Server, Any]]:
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        server = Server(Path(home)).start()
        try:
            yield server, launch(playwright)
        finally:
            server.kill()


def start(server: Server, browser: Any, data: Path) -> tuple[Tab, float]:
    """A browser with the file uploaded and every step on, and the seconds to the first preview."""
    context = new_context(browser)
    context.set_default_timeout(600_000)
    tab = Tab(context, server.url)
    tab.page.wait_for_timeout(4000)  # As long as a person takes to find a file.
    seconds = tab.upload(data, "The first 100 of")
    for title in TITLES:
        tab.go(title)
        tab.tick("Use this step")
    return tab, seconds


def _spread(seconds: list[float]) -> str:
    return f"{median(seconds):.2f} ({max(seconds):.2f})"


def against_idle(tab: Tab, title: str, changed: list[float]) -> str:
    """These times, beside that of a click on the open page's own link, which does no work."""
    idle = median(tab.go(title) for _ in range(5))
    return f"{_spread(changed)}, **{median(changed) / idle:.1f}x** of {idle:.2f}"


def _times(folder: Path, rows: int) -> dict[str, str]:
    with app() as (server, browser):
        tab, seconds = start(server, browser, table_file(folder, rows))
        times = {"Upload to first preview": f"{seconds:.2f}"}
        times["Change page"] = _spread([tab.go(title) for title in ("Data", *TITLES)])
        tab.go("Scale")
        tab.open_tab("One column")
        times["Change chart column"] = _spread(
            [tab.choose("Column", f"n{n}") for n in range(20, 25)]
        )
        tab.open_tab("All columns")
        for title, changes in reversed(CHANGES.items()):
            tab.go(title)
            if title in FIRST:
                how, *what = FIRST[title]
                getattr(tab, how)(*what)
            changed = [getattr(tab, how)(*what) for how, *what in changes]
            times[f"A setting on {title}"] = against_idle(tab, title, changed)
    return times


def measure(folder: Path) -> Rows:
    results = {rows: _times(folder, rows) for rows in (100_000, 1_000_000)}
    for what in results[100_000]:
        yield {"Seconds": what} | {f"{rows:,} rows": times[what] for rows, times in results.items()}
