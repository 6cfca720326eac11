"""A class of fifty on one server, without browsers: each viewer is a websocket on this machine."""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import Row, server

VIEWERS, PAUSE, SECONDS = 50, 10, 60
LARGEST = "hidden=" + ",".join(["128"] * 10) + "&size=5000&epochs=292&seed={}"
_seeds = itertools.count(1)


async def open_page(socket: ClientConnection, page: str, query: str) -> float:
    """The seconds from asking for a page until all of it has arrived."""
    began, request = time.perf_counter(), BackMsg()
    request.rerun_script.page_name = page
    request.rerun_script.query_string = query.format(next(_seeds))
    await socket.send(request.SerializeToString())
    async for data in socket:
        message = ForwardMsg.FromString(data)
        if message.delta.new_element.HasField("exception"):
            raise RuntimeError(f"{page}?{query} failed")
        if message.HasField("script_finished") and not message.script_finished:
            break
    return time.perf_counter() - began


async def attend(
    address: str, page: str, query: str, delays: list[float], waits: list[float]
) -> None:
    stream = address.replace("http", "ws") + "/_stcore/stream"
    async with connect(stream, subprotocols=["streamlit"], max_size=None, proxy=None) as socket:
        began = time.perf_counter()
        for due in itertools.takewhile(lambda due: due < SECONDS, itertools.accumulate(delays)):
            await asyncio.sleep(began + due - time.perf_counter())
            waits.append(await open_page(socket, page, query))


async def hold_class(address: str, page: str, query: str, at_once: bool, busy: bool) -> list[float]:
    chance, waits = random.Random(0), []
    viewers = []
    for _ in range(VIEWERS):
        delays = [
            chance.uniform(0, PAUSE),
            *(PAUSE * chance.uniform(0.5, 1.5) for _ in range(SECONDS)),
        ]
        viewers.append(attend(address, page, query, [0] if at_once else delays, waits))
    heavy = asyncio.create_task(attend(address, "Neural_network", LARGEST, [0] * 5 * busy, []))
    await asyncio.gather(*viewers)
    heavy.cancel()
    return waits


def with_helper(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def spent(process: psutil.Process) -> float:
    return sum(sum(p.cpu_times()[:2]) for p in with_helper(process))


def classes() -> Iterator[Row]:
    yield f"{VIEWERS} viewers", "Median", "p95", "Server CPU", "Memory at the end"
    for name, page, query, at_once, busy in [
        ("Neural network", "Neural_network", "seed={}", False, False),
        ("The same, beside the largest job", "Neural_network", "seed={}", False, True),
        ("Regression", "Regression", "dataset=line&seed={}", False, False),
        ("Optimizers", "Optimizers", "seed={}", False, False),
        ("One lesson, all at once", "Lessons", "lesson=vanishing", True, False),
    ]:
        with server() as (address, pid):
            asyncio.run(
                attend(address, page, query.replace("vanishing", "xor"), [0], [])
            )  # imports
            process = psutil.Process(pid)
            before, began = spent(process), time.perf_counter()
            waits = asyncio.run(hold_class(address, page, query, at_once, busy))
            times = (f"{wait:.2f} s" for wait in np.percentile(waits, [50, 95]))
            yield (
                name,
                *times,
                f"{(spent(process) - before) / (time.perf_counter() - began):.0%}",
                f"{sum(p.memory_full_info().pss for p in with_helper(process)) / 1e6:.0f} MB",
            )
