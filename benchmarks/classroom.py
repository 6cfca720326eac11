"""A class on one server, without browsers: each viewer is a websocket on this machine."""

import asyncio
import itertools
import random
import time
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.harness import Row, server, with_workers
from benchmarks.viewer import viewer

PAUSE, SECONDS = 10, 40
LARGEST = "hidden=" + ",".join(["128"] * 10) + "&size=5000&epochs=292&seed={}"
_seeds = itertools.count(1)


async def attend(
    address: str, page: str, query: str, delays: list[float], waits: list[float]
) -> None:
    async with viewer(address) as visitor:
        began = time.perf_counter()
        for due in itertools.takewhile(lambda due: due < SECONDS, itertools.accumulate(delays)):
            await asyncio.sleep(began + due - time.perf_counter())
            waits.append(await visitor.open(page, query.format(next(_seeds))))


async def hold_class(
    address: str, size: int, page: str, query: str, at_once: bool, busy: bool
) -> list[float]:
    chance, waits = random.Random(0), []
    viewers = []
    for _ in range(size):
        delays = [
            chance.uniform(0, PAUSE),
            *(PAUSE * chance.uniform(0.5, 1.5) for _ in range(SECONDS)),
        ]
        viewers.append(attend(address, page, query, [0] if at_once else delays, waits))
    heavy = asyncio.create_task(attend(address, "Neural_network", LARGEST, [0] * 5 * busy, []))
    await asyncio.gather(*viewers)
    heavy.cancel()
    return waits


def spent(process: psutil.Process) -> float:
    return sum(sum(p.cpu_times()[:2]) for p in with_workers(process))


def classes() -> Iterator[Row]:
    yield "Page", "Viewers", "Median", "p95", "CPU a page", "Memory at the end"
    for name, size, page, query, at_once, busy in [
        *(
            ("Neural network", size, "Neural_network", "seed={}", False, False)
            for size in (50, 75, 100)
        ),
        ("The same, beside the largest job", 50, "Neural_network", "seed={}", False, True),
        ("Regression", 75, "Regression", "dataset=line&seed={}", False, False),
        ("Optimizers", 75, "Optimizers", "seed={}", False, False),
        ("One lesson, all at once", 200, "Lessons", "lesson=vanishing", True, False),
    ]:
        with server(warm=True) as (address, pid):
            process = psutil.Process(pid)
            before = spent(process)
            waits = asyncio.run(hold_class(address, size, page, query, at_once, busy))
            times = (f"{wait:.2f} s" for wait in np.percentile(waits, [50, 95]))
            yield (
                name,
                str(size),
                *times,
                "" if busy else f"{1e3 * (spent(process) - before) / len(waits):.0f} ms",
                f"{sum(p.memory_full_info().pss for p in with_workers(process)) / 1e6:.0f} MB",
            )
