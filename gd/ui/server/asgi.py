"""The app as `gd-lab` serves it: small on the wire, under its own names only, and warm."""

import asyncio
import webbrowser
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit import runtime
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from uvicorn.config import WS_PROTOCOLS
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.extensions.permessage_deflate import ServerPerMessageDeflateFactory

from gd.ui.server.workers import WORKERS


class CompressedOnce:
    """Streamlit sends its scripts uncompressed, as compressing them for each visitor is dear."""

    def __init__(self, app: ASGIApp) -> None:
        self.app, self.compressing = app, GZipMiddleware(app, compresslevel=9)
        self.kept: dict[str, list[Message]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not _asks_for_a_whole_script(scope):
            return await self.app(scope, receive, send)
        if (messages := self.kept.get(name := scope["path"].rpartition("/static/")[2])) is None:
            messages = []

            async def keep(message: Message) -> None:
                messages.append(message)

            await self.compressing(scope, receive, keep)
            if messages[0]["status"] == 200 and len(self.kept) < 1000:
                self.kept[name] = messages
        for message in messages:
            await send(message)
        return None


def _asks_for_a_whole_script(scope: Scope) -> bool:
    if scope.get("method") != "GET" or "/static/" not in scope["path"]:
        return False
    headers = Headers(scope=scope)
    is_whole = "gzip" in headers.get("accept-encoding", "") and "range" not in headers
    return is_whole and scope["path"].endswith((".js", ".css"))


class QuicklyCompressed(WebSocketsSansIOProtocol):
    """At zlib's level 4, a run's frames take half the time of its usual 6, and 3% more bytes."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for extension in self.conn.available_extensions or ():
            if isinstance(extension, ServerPerMessageDeflateFactory):
                extension.compress_settings = {"level": 4, "memLevel": 7}


class _Rehearsal:
    """A visitor who looks at nothing, and only waits for each page to end."""

    client_context = None

    def __init__(self) -> None:
        self.page_has_ended = asyncio.Event()

    def write_forward_msg(self, msg: ForwardMsg) -> None:
        ended = msg.HasField("script_finished")
        if ended and msg.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.page_has_ended.set()


async def warm_up(pages: Iterable[str]) -> None:
    """Visit every page once, so that its imports and its first run are done before the class."""
    server, visitor = runtime.get_instance(), _Rehearsal()
    session = server.connect_session(visitor, {})
    for page in pages:
        request = BackMsg()
        request.rerun_script.page_name = page
        visitor.page_has_ended.clear()
        server.handle_backmsg(session, request)
        await visitor.page_has_ended.wait()
    server.close_session(session)
    await asyncio.to_thread(WORKERS.wake_and_wait)
    print("Warmed up, and ready for a class.", flush=True)


def served(script: Path, hosts: list[str], url: str, pages_to_warm: list[str]) -> st.App:
    @asynccontextmanager
    async def lifespan(app: st.App) -> AsyncIterator[dict[str, Any]]:
        tasks = [asyncio.create_task(warm_up(pages_to_warm))] if pages_to_warm else []
        if not st.get_option("server.headless"):
            asyncio.get_running_loop().run_in_executor(None, webbrowser.open, url)
        yield {}
        for task in tasks:
            task.cancel()

    WS_PROTOCOLS["auto"] = f"{__name__}:{QuicklyCompressed.__name__}"  # Streamlit has no option
    # Or a web page could point its own name at this machine, and use the app from there.
    only_own_names = Middleware(TrustedHostMiddleware, hosts, www_redirect=False)
    return st.App(
        script, lifespan=lifespan, middleware=[only_own_names, Middleware(CompressedOnce)]
    )
