"""A visitor with no browser: a websocket to a server on this machine."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Element_pb2 import Element
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect


class Viewer:
    def __init__(self, address: str, socket: ClientConnection) -> None:
        self.address, self.socket = address, socket
        self.page = self.query = self.session = ""
        self.elements: list[Element] = []

    async def open(self, page: str, query: str, changes: Iterable[WidgetState] = ()) -> float:
        """The seconds from asking for a page until all of it has arrived."""
        began, request = time.perf_counter(), BackMsg()
        self.page, self.query = page, query
        request.rerun_script.page_name, request.rerun_script.query_string = page, query
        request.rerun_script.widget_states.widgets.extend(changes)
        await self.socket.send(request.SerializeToString())
        await self.receive()
        return time.perf_counter() - began

    async def receive(self) -> None:
        """Wait for the next whole page, whether it was asked for or pushed."""
        self.elements = []
        async for data in self.socket:
            message = ForwardMsg.FromString(data)
            self.session = message.new_session.initialize.session_id or self.session
            self.elements.append(message.delta.new_element)
            if message.delta.new_element.HasField("exception"):
                raise RuntimeError(f"{self.page}?{self.query} failed")
            if message.HasField("script_finished") and not message.script_finished:
                return
        raise ConnectionError("The server closed the connection.")

    def widget(self, kind: str, key: str) -> WidgetState:
        found = (getattr(element, kind).id for element in self.elements if element.HasField(kind))
        return WidgetState(id=next(name for name in found if f"-{key}" in name))

    @property
    def errors(self) -> list[str]:
        return [e.alert.body for e in self.elements if e.HasField("alert") and e.alert.format == 1]

    async def pick(self, key: str, option: str) -> float:
        """Click one of a row of buttons."""
        change = self.widget("button_group", key)
        change.string_array_value.data.append(option)
        return await self.open(self.page, self.query, [change])

    async def upload(self, data: bytes) -> float:
        """The server must have been started with --server.enableXsrfProtection=false."""
        began, change = time.perf_counter(), self.widget("file_uploader", "upload")
        target = f"{self.address}/_stcore/upload_file/{self.session}/table"
        sent = await asyncio.to_thread(requests.put, target, files={"file": ("table.csv", data)})
        sent.raise_for_status()
        change.file_uploader_state_value.uploaded_file_info.add(file_id="table", name="table.csv")
        await self.open(self.page, self.query, [change])
        return time.perf_counter() - began


@asynccontextmanager
async def viewer(address: str) -> AsyncIterator[Viewer]:
    stream = address.replace("http", "ws") + "/_stcore/stream"
    options = {
        "subprotocols": ["streamlit"],
        "max_size": None,
        "proxy": None,
        "ping_interval": None,
    }
    async with connect(stream, **options) as socket:
        yield Viewer(address, socket)
