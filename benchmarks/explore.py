"""Explore in Chromium until the page has redrawn, and `preplab profile` against skrub."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.clicks import against_idle, app
from benchmarks.common import Rows, preplab, python, table_file
from tests.browser.driver import Tab, new_context

SKRUB = """
import sys, pandas, skrub
table = pandas.read_csv(sys.argv[1])
report = skrub.TableReport(table, plot_distributions=True, compute_associations=True, verbose=0)
report.write_html(sys.argv[2])
"""


def _clicks(tab: Tab) -> dict[str, list[Callable[[], float]]]:
    """For each view, things that were not asked before, so that nothing comes from the cache."""
    return {
        "Columns": [partial(tab.click_row, row) for row in range(1, 6)],
        "Target": [partial(tab.click_row, row) for row in range(1, 6)],
        "Pairs": [
            *(partial(tab.choose, "X axis", name) for name in ("n20", "c5", "n22")),
            partial(tab.drag, (0.6, 0.1), (0.9, 0.4)),
            partial(tab.choose, "Colour by", "c1"),
        ],
        "Associations": [partial(tab.choose, "Around one column", f"n{n}") for n in range(20, 25)],
        "Rows": [
            *(partial(tab.enter, "Search", text) for text in ("level11", "level10", "100.5")),
            partial(tab.choose, "Part", "Test"),
            partial(tab.enter, "Row numbers", "90000-90100"),
        ],
    }


def _times(folder: Path, rows: int) -> dict[str, str]:
    times = {}
    with app() as (server, browser):
        context = new_context(browser)
        context.set_default_timeout(600_000)
        tab = Tab(context, server.url)
        tab.upload(table_file(folder, rows), "The first 100 of")
        tab.choose("Target", "n30")
        for view, clicks in _clicks(tab).items():
            first = tab.go("Explore") if view == "Columns" else tab.open_tab(view)
            seconds = [click() for click in clicks]
            times[f"{view}: first appears"] = f"{first:.2f}"
            times[f"{view}: a click"] = against_idle(tab, "Explore", seconds)
    return times


def _profiles(folder: Path, rows: int) -> dict[str, str]:
    data, out = table_file(folder, rows), folder / "profile.html"
    turns = [
        (preplab("profile", data, "--out", out).seconds, python("-c", SKRUB, data, out).seconds)
        for _ in range(3)
    ]
    ours, theirs = map(median, zip(*turns, strict=True))
    return {
        "`preplab profile`, whole process, median of 3": f"{ours:.2f} (**{theirs / ours:.1f}x**)",
        "skrub's `TableReport`, likewise": f"{theirs:.2f}",
    }


def measure(folder: Path) -> Rows:
    results = {n: _times(folder, n) | _profiles(folder, n) for n in (100_000, 1_000_000)}
    for what in results[100_000]:
        yield {"Seconds": what} | {f"{rows:,} rows": times[what] for rows, times in results.items()}
