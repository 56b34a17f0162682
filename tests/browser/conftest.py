import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import CHROMIUM, Server, Tab, launch, new_context

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium on PATH.")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """The checkout's app, or with PREPLAB_COMMAND an installed one, started from elsewhere."""
    home, installed = tmp_path_factory.mktemp("home"), os.environ.get("PREPLAB_COMMAND")
    server = (Server(home, [installed], home) if installed else Server(home)).start()
    yield server
    server.kill()
    log = server.log.read_text()
    assert "Traceback" not in log and "Warning" not in log, log


@pytest.fixture
def new_tab(browser, server):
    """Each call is another browser, unless given the context of an earlier tab."""
    contexts = []

    def open_tab(path="", context=None):
        contexts.append(context or new_context(browser))
        return Tab(contexts[-1], server.url + path)

    yield open_tab
    for context in contexts:
        context.close()
