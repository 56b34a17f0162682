"""The app behind nginx, set up as the docs say: HTTPS, a sign-in and a base path."""

import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from http.client import HTTPConnection

import pandas as pd
import pytest

from tests.browser.driver import Server, Tab, free_port, new_context
from tests.helpers import save, shop
from tests.promises.test_docs import example

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
NAME = "tools.localhost"  # Chromium takes any such name for this machine.
# The app, unable to reach anything but loopback, and saying so in its log if it tries.
WATCHED = """
import sys
from preplab.cli import main

def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = details[1][0] if event == "socket.connect" else details[0]
        if host not in ("127.0.0.1", "localhost"):
            print("Reached for", host, file=sys.stderr, flush=True)
            raise OSError("Only loopback is allowed.")

sys.addaudithook(watch)
main()
"""


def as_documented(language, **places):
    text = example("sharing.md", language).replace("tools.example.com", NAME)
    for documented, here in places.items():
        assert documented in text
        text = text.replace(documented, str(here))
    return text


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    words = shlex.split(as_documented("sh").replace("\\\n", ""))
    command = [sys.executable, "-c", WATCHED, *words[words.index("preplab") + 1 :]]
    server = Server(tmp_path_factory.mktemp("home"), command, base="/preplab").start()
    yield server
    server.kill()


@pytest.fixture
def address(app, tmp_path):
    if NGINX is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No nginx on PATH.")
    port = free_port()
    certify = (
        f"req -x509 -newkey rsa:2048 -nodes -subj /CN={NAME} -keyout key.pem -out certificate.pem"
    )
    subprocess.run(["openssl", *certify.split()], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "passwords").write_text("analyst:{PLAIN}secret\n")
    places = {"8501": app.port, "listen 443": f"listen 127.0.0.1:{port}", "/etc/preplab": tmp_path}
    spools = "".join(
        f"{kind}_temp_path {tmp_path / kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path / 'pid'}; events {{}}\n"
        f"http {{ access_log off; {spools}\n{as_documented('nginx', **places)} }}"
    )
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        while nginx.poll() is None and not is_open(port):
            time.sleep(0.05)
        yield f"https://{NAME}:{port}/preplab"
        nginx.kill()


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_upload_download_and_reload_work_behind_the_documented_proxy(browser, address, tmp_path):
    sign_in = {"username": "analyst", "password": "secret"}
    with new_context(browser, ignore_https_errors=True, http_credentials=sign_in) as context:
        tab = Tab(context, f"{address}/")
        tab.upload(save(shop(20_000)), "20,000 rows ×")  # More than nginx takes by default.
        tab.go("Export")
        tab.reload()
        assert tab.page.url.startswith(f"{address}/export?project=")
        assert len(pd.read_csv(tab.download("train.csv", tmp_path))) == 20_000
        assert tab.page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        (cookie,) = (each for each in context.cookies() if each["name"] == "preplab_browser")
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/preplab")


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [(NAME, NAME, 101), (NAME, "other.localhost", 403), ("127.0.0.1", NAME, 403)],
)
def test_a_foreign_origin_or_host_is_refused_and_nothing_is_looked_up(app, host, origin, status):
    headers = {
        "Host": host,
        "Origin": f"https://{origin}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    connection = HTTPConnection("127.0.0.1", app.port)
    connection.request("GET", "/preplab/_stcore/stream", headers=headers)
    assert connection.getresponse().status == status
    connection.close()
    assert "Reached for" not in app.log.read_text()
