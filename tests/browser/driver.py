"""Starts the app and drives it as a user would. The benchmarks use it too."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

ROOT = Path(__file__).resolve().parents[2]
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
IDLE = """() => document.querySelector('[data-test-script-state="notRunning"]')
    && document.querySelector('[data-testid="stMain"] h1')
    && !document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]')"""
NEXT_PAINT = "() => new Promise(done => setTimeout(() => requestAnimationFrame(done), 20))"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self, home, command=(sys.executable, "-m", "preplab"), folder=ROOT, base=""):
        self.home, self.command, self.folder, self.port = home, command, folder, free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}{base}", home / "server.log"

    def start(self):
        options = ["--server.port", str(self.port), "--server.headless", "true"]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*self.command, *options],
                cwd=self.folder,
                env=os.environ | {"PREPLAB_HOME": str(self.home)},
                stdout=log,
                stderr=log,
            )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                urllib.request.urlopen(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.2)
        self.kill()
        raise RuntimeError(self.log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


def new_context(browser, **options):
    context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
    context.set_default_timeout(60_000)
    return context


class Tab:
    """Each action returns when the page has finished redrawing, and gives the seconds it took."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.runs = 0
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._count_runs))
        self.act(lambda: self.page.goto(url))

    def _count_runs(self, frame):
        # From the server's messages, since a quick run may never show as running on the page.
        message = ForwardMsg.FromString(frame)
        if message.WhichOneof("type") == "script_finished":
            self.runs += message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    def settle(self):
        self.page.evaluate(NEXT_PAINT)
        self.page.wait_for_function(IDLE, polling=20)

    def act(self, action):
        runs, start = self.runs, time.perf_counter()
        action()
        while self.runs == runs:
            assert time.perf_counter() - start < 300, "The app did not answer."
            self.page.wait_for_timeout(10)
        self.settle()
        return time.perf_counter() - start

    def reload(self):
        self.act(self.page.reload)

    def go(self, title):
        return self.act(self.sidebar.get_by_role("link", name=re.compile(f"{title}$")).click)

    def press(self, label):
        button = self.page.get_by_role("button", name=re.compile(f"{re.escape(label)}$"))
        return self.act(button.locator("visible=true").first.click)

    def tick(self, label):
        """A toggle, a checkbox or one of a row of buttons."""
        return self.act(
            self.main.get_by_text(label, exact=True).locator("visible=true").first.click
        )

    def open_tab(self, label):
        return self.act(self.main.get_by_role("tab", name=label, exact=True).click)

    def choose(self, label, option):
        box = self.page.get_by_role(
            "combobox", name=re.compile(f"(^|\\. ){re.escape(label)}$")
        ).first
        box.click()
        box.fill(option)
        seconds = self.act(self.page.get_by_role("option", name=option, exact=True).click)
        self.main.locator("h1").click()  # Closes a list that takes several choices.
        return seconds

    def enter(self, label, value):
        box = self.main.get_by_label(label, exact=True).and_(self.page.locator("input")).first
        box.fill(str(value))
        return self.act(lambda: box.press("Enter"))

    def click_row(self, row):
        """In the page's first grid, which is a canvas."""
        grid = self.main.get_by_test_id("stDataFrame").locator("visible=true").first
        grid.locator("canvas").first.wait_for()
        return self.act(lambda: grid.click(position={"x": 50, "y": 50 + 30 * row}))

    def drag(self, start, end):
        """A box over the page's first chart. Corners are shares of its width and height."""
        area, mouse = self.main.locator(".nsewdrag").locator("visible=true").first, self.page.mouse
        area.hover()
        box = area.bounding_box()
        start, end = (
            (box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in (start, end)
        )
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=3)
        return self.act(mouse.up)

    def upload(self, path, then):
        """`then` is text that shows that the file has arrived."""
        start = time.perf_counter()
        self.page.locator("input[type=file]").last.set_input_files(path)
        self.main.get_by_text(then).first.wait_for()
        seconds = time.perf_counter() - start
        self.settle()
        return seconds

    def link(self, name):
        return self.main.get_by_role("link", name=name)

    def download(self, name, folder):
        with self.page.expect_download() as started:
            self.link(name).click()
        started.value.save_as(folder / name)
        return folder / name

    @property
    def text(self):
        return self.main.inner_text()
