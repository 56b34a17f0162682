"""What the web server does beside Streamlit: it tells browsers apart, and serves downloads."""

import asyncio
import re
import secrets
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from preplab.projects.store import expire_projects
from preplab.runtime import jobs
from preplab.runtime.cache import key_of
from preplab.runtime.errors import PrepError
from preplab.runtime.words import plain

COOKIE = "preplab_browser"
COOKIE_SECONDS = 400 * 86_400  # The most that browsers allow. Each visit renews it.
SECRET = re.compile(r"[\w-]{43}")
SLOW_IMPORTS = [
    "preplab.advice.findings",
    "black",
    "statsmodels.regression.linear_model",
    "statsmodels.graphics.gofplots",
    "plotly.graph_objects",
    "clevercsv",
]


def valid_secret(value: object) -> str | None:
    return value if isinstance(value, str) and SECRET.fullmatch(value) else None


class BrowserCookie:
    """Gives each browser a secret of its own, which is the key to its projects."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    secret = valid_secret(HTTPConnection(scope).cookies.get(COOKIE))
                    cookie = (
                        f"{COOKIE}={secret or secrets.token_urlsafe(32)}; Max-Age={COOKIE_SECONDS}"
                    )
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    headers.append(
                        "set-cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax{secure}"
                    )
                    headers["cache-control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_with_cookie if scope["type"] == "http" else send)


@dataclass(frozen=True)
class Download:
    """A file for one browser. `build` writes it if it is not there yet."""

    secret: str
    path: Path
    build: Callable[[], None] | None


_downloads: LRUCache[str, Download] = LRUCache(2000)
_guard = threading.Lock()


def publish(download: Download) -> str:
    """The download's address. It cannot be guessed without the browser's secret."""
    token = key_of(download.secret, download.path)
    with _guard:
        _downloads[token] = download
    return f"download/{token}"


def _serve_download(request: Request) -> Response:
    with _guard:
        download = _downloads.get(request.path_params["token"])
    secret = valid_secret(request.cookies.get(COOKIE)) or ""
    if download is None or not secrets.compare_digest(download.secret.encode(), secret.encode()):
        return PlainTextResponse("This link is not valid here. Reload the page that gave it.", 404)
    try:
        if download.build:
            download.build()
    except PrepError as error:
        return PlainTextResponse(plain(str(error)), 409)
    path, headers = download.path, {"cache-control": "no-store"}
    if not path.exists():
        return PlainTextResponse("The recipe has changed since. Reload the page.", 410)
    return FileResponse(
        path, headers=headers, filename=path.name, media_type="application/octet-stream"
    )


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    async def expire_hourly() -> None:
        while True:
            await asyncio.to_thread(expire_projects)
            await asyncio.sleep(3600)

    # Imported while the user is still choosing a file, so that no click pays for it.
    threading.Thread(target=lambda: list(map(import_module, SLOW_IMPORTS)), daemon=True).start()
    task = asyncio.create_task(expire_hourly())
    yield
    task.cancel()
    jobs.cancel_all()


ROUTES = [
    Route(path, _serve_download) for path in ("/download/{token}", "/{base:path}/download/{token}")
]
MIDDLEWARE = [Middleware(BrowserCookie)]
