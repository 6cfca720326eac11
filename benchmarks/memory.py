"""The server's peak memory, workers included, under the budget that Community Cloud may give."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil

from benchmarks.harness import FROM_CHECKOUT, Row, server, with_workers
from benchmarks.viewer import viewer

BUDGET_MB = 690
DEEP = "hidden=" + ",".join(["128"] * 10)
RANDOM = np.random.default_rng(0)


def as_file(x: np.ndarray | pd.DataFrame, y: np.ndarray) -> bytes:
    return pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(index=False).encode()


def numbers(rows: int, features: int) -> bytes:
    x = RANDOM.normal(size=(rows, features)).round(3)
    return as_file(x, (x.sum(axis=1) + RANDOM.normal(size=rows)).round(3))


def categories() -> bytes:
    x = pd.DataFrame(RANDOM.integers(48, size=(200_000, 4))).map("level {}".format)
    return as_file(x, RANDOM.normal(size=len(x)).round(3))


def many_classes() -> bytes:
    x = RANDOM.integers(2, size=(120_000, 199))  # as many rows as fit in 50 MB
    return as_file(x, np.char.add("c", RANDOM.integers(100, size=len(x)).astype(str)))


async def fit(address: str, data: bytes, page: str = "Regression", query: str = "") -> list[str]:
    async with viewer(address) as visitor:
        await visitor.open(page, f"dataset=upload&{query}")
        await visitor.upload(data)
        return visitor.errors


async def look(address: str, query: str, *views: str) -> list[str]:
    async with viewer(address) as visitor:
        await visitor.open("Neural_network", query)
        errors = visitor.errors
        for view in () if errors else views:
            await visitor.pick("deeper", view)
            errors += visitor.errors
        return errors


async def together(visits: list[Awaitable[list[str]]]) -> list[str]:
    return [error for errors in await asyncio.gather(*visits) for error in errors]


def ten_uploads(address: str) -> Awaitable[list[str]]:
    files = [numbers(rows, 20) for rows in range(37_000, 150_000, 12_000)]
    return together([fit(address, data) for data in files])


BOTH = "Find the rate", "Race optimizers"
CASES: dict[str, Callable[[str], Awaitable[list[str]]]] = {
    "100,000 × 50": lambda at: fit(at, numbers(100_000, 50)),
    "The same, on a network": lambda at: fit(
        at, numbers(100_000, 50), "Neural_network", "epochs=2"
    ),
    "200,000 rows, four columns of 48 categories": lambda at: fit(at, categories()),
    "200,000 × 2, degree 12": lambda at: fit(at, numbers(200_000, 2), query="degree=12"),
    "100 classes on 120,000 × 199": lambda at: fit(at, many_classes()),
    "Ten uploads of 5 to 20 MB at once": ten_uploads,
    "10 × 128, a sweep and a race": lambda at: look(at, f"{DEEP}&epochs=10", *BOTH),
    "The same on 5,000 points": lambda at: look(at, f"{DEEP}&epochs=2&size=5000", *BOTH),
    "Eight visitors, 64-64, both views": lambda at: together(
        [look(at, f"hidden=64,64&epochs=20&seed={seed}", *BOTH) for seed in range(8)]
    ),
}


def megabytes(process: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        return sum(each.memory_info().rss for each in with_workers(process)) / 1e6
    return 0.0


async def peak_of(process: psutil.Process, visit: Awaitable[list[str]]) -> tuple[float, list[str]]:
    task, peak = asyncio.ensure_future(visit), 0.0
    while not task.done():
        peak = max(peak, megabytes(process))
        await asyncio.sleep(0.02)
    return peak, task.result()


def peaks() -> Iterator[Row]:
    """One server takes the cases in turn, so each meets what the last ones left."""
    yield f"With a budget of {BUDGET_MB} MB", "Peak", "Refused"
    os.environ["GD_LAB_MEMORY_MB"] = str(BUDGET_MB)
    with server([*FROM_CHECKOUT, "--server.enableXsrfProtection=false"], warm=True) as (at, pid):
        process = psutil.Process(pid)
        yield "Nobody", f"{megabytes(process):.0f} MB", ""
        for name, visit in CASES.items():
            peak, errors = asyncio.run(peak_of(process, visit(at)))
            yield name, f"{peak:.0f} MB", f"{len(errors)}: {errors[0]}" if errors else ""
        time.sleep(75)
        yield "75 s after all have left", f"{megabytes(process):.0f} MB", ""
    del os.environ["GD_LAB_MEMORY_MB"]
