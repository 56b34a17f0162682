"""What the web server does beside Streamlit: it tells browsers apart, and serves downloads."""

import asyncio
import gc
import re
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import net_util

from preplab.projects.project import Project
from preplab.projects.store import ProjectStore, expire_projects
from preplab.report.downloads import OutdatedDownload, download_path, provide
from preplab.runtime import jobs, warning_filters
from preplab.runtime.errors import PrepError
from preplab.runtime.progress import Cancelled
from preplab.runtime.words import plain

COOKIE = "preplab_browser"
COOKIE_SECONDS = 400 * 86_400  # The most that browsers allow. Each visit renews it.
SECRET = re.compile(r"[\w-]{43}")
DOWNLOAD = re.compile(
    r"original|(?P<key>[0-9a-f]{32})/(?P<variant>[\w-]{1,40})/(?P<name>\w[\w.-]{0,80})", re.ASCII
)
UNCACHED = {"cache-control": "no-store"}  # After an Undo, a refused link is right again.
SLOW_IMPORTS = [
    "preplab.advice.findings",
    "black",
    "statsmodels.regression.linear_model",
    "statsmodels.graphics.gofplots",
    "plotly.graph_objects",
    "clevercsv",
]


def look_up_no_address() -> None:
    """Streamlit asks an outside service for this machine's address, and has no setting against it.

    It does so to judge a foreign origin, and for its greeting on an open interface.
    """
    for name in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, name, lambda: None)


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
                    # Other apps on the same host have no business with the secret.
                    path = "/" + st.get_option("server.baseUrlPath").strip("/")
                    headers.append(
                        "set-cookie", f"{cookie}; Path={path}; HttpOnly; SameSite=Lax{secure}"
                    )
                    headers["cache-control"] = "no-store"
            await send(message)

        await self.app(scope, receive, send_with_cookie if scope["type"] == "http" else send)


def address_of(project: Project, path: Path) -> str:
    """A link to a download, or to the uploaded file. It works only with the owner's cookie."""
    if path.parent == project.folder:
        return f"download/{project.id}/original"
    return f"download/{project.id}/{'/'.join(path.parts[-3:])}"


def _serve_download(request: Request) -> Response:
    secret, parts = valid_secret(request.cookies.get(COOKIE)), request.path_params
    store = ProjectStore.of(secret or secrets.token_urlsafe(32))
    project = store.get(parts["project"])
    found = DOWNLOAD.fullmatch(parts["file"])
    if project is None or found is None:
        return _refusal("This link's project was deleted, or it belongs to another browser.", 404)
    try:
        if found["name"]:
            path = download_path(project, found["key"], found["variant"], found["name"])
            slot = jobs.Slot(store.folder.name, project.id, path.name)
            work = partial(provide, path)
            jobs.result_of(jobs.start(slot, str(path), work, "export", project.revision))
            name = path.name
        else:
            path, name = project.source.path, Path(project.facts.name).name
    except PrepError as error:
        return _refusal(str(error), 410 if isinstance(error, OutdatedDownload) else 409)
    except Cancelled:
        return _refusal("Making this file was cancelled. Reload the page to make it again.", 409)
    return FileResponse(
        path, headers=UNCACHED, filename=name, media_type="application/octet-stream"
    )


def _refusal(message: str, status: int) -> Response:
    return PlainTextResponse(plain(message), status, UNCACHED)


def _warm_up() -> None:
    """Done while the user is still choosing a file, so that no click pays for it."""
    for name in SLOW_IMPORTS:
        import_module(name)
    # Streamlit looks for garbage after every click, which among the libraries' objects is slow.
    gc.collect()
    gc.freeze()


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    async def expire_hourly() -> None:
        while True:
            await asyncio.to_thread(expire_projects)
            await asyncio.sleep(3600)

    warning_filters.keep_apart()
    threading.Thread(target=_warm_up, daemon=True).start()
    task = asyncio.create_task(expire_hourly())
    yield
    task.cancel()
    jobs.cancel_all()


ROUTES = [
    Route(f"{base}/download/{{project}}/{{file:path}}", _serve_download)
    for base in ("", "/{base:path}")
]
MIDDLEWARE = [Middleware(BrowserCookie)]
