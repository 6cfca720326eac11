"""A process for each further core, so that a crowded server computes on all of them.

They start when visitors queue, and end when they have been idle for a while. Uploads never go to
them, and nor do jobs that need much memory.
"""

import contextlib
import math
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, wait
from typing import Any

import loky
import psutil

from gd.experiments import Fit, NetworkExperiment, Race
from gd.experiments.settings import Settings
from gd.ui.server.budget import BUDGET, MEGABYTE, SMALL
from gd.ui.server.jobs import Job, Work
from gd.ui.server.memory import prepare_process
from gd.ui.server.scenes import scene_of
from gd.ui.server.turns import TURNS

FIRST_SLICE = 0.3  # seconds of training, at most, before a long run first shows
IDLE_SECONDS = 1800
WORKER_BYTES = 150 * MEGABYTE


def _first_slice(job: Job[Any]) -> None:
    job.advance(FIRST_SLICE / 2)
    if job.progress > 0.1:  # it may yet arrive whole, which spares the page a second drawing
        job.advance(FIRST_SLICE / 2)


def _begin_work() -> None:
    def end_with_the_server() -> None:
        psutil.Process(os.getppid()).wait()
        os._exit(0)

    prepare_process()
    threading.Thread(target=end_with_the_server, daemon=True).start()


def _work_on(asked: Settings[Any], prepared: Any = None) -> Work:
    job = Job(asked, prepared=prepared)
    _first_slice(job)
    scene_of(job)
    return job.work()


class Workers:
    def __init__(self, cores: Callable[[], int] = loky.cpu_count) -> None:
        self._cores = cores
        self._pool: loky.ProcessPoolExecutor | None = None
        self._waking: list[Future[Work]] = []
        self._last_used = -math.inf
        self._seats = threading.Semaphore(0)

    def begin(self, job: Job[Any]) -> None:
        """Give a new job its first slice: in a worker if one has room, and otherwise here."""
        if job.spent:
            return
        with TURNS.holding(job.building):
            suits = job.source is None and isinstance(job.result, Fit | Race)
            if suits and not job.spent and job.bytes_to_train() < 2 * SMALL and self._is_ready():
                self._hand_over(job)
            if not job.spent:
                _first_slice(job)

    def wake(self) -> None:
        """Start as many as there are cores and memory for. Nobody waits for their first jobs."""
        self._last_used, self._waking = time.monotonic(), []
        affordable = int(min(BUDGET.limit / 3, BUDGET.free() - WORKER_BYTES / 2) // WORKER_BYTES)
        if (count := min(self._cores() - 1, affordable)) > 0:
            lean = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
            self._pool = loky.ProcessPoolExecutor(
                count, timeout=IDLE_SECONDS + 10, initializer=_begin_work, env=lean
            )
            self._seats = threading.Semaphore(3 * count)  # a job being computed, and the next two
            first = NetworkExperiment(epochs=1)
            self._waking = [self._pool.submit(_work_on, first) for _ in range(count)]
            BUDGET.spare["workers"] = self._stop

    def wake_and_wait(self) -> None:
        self.wake()
        wait(self._waking)

    def _stop(self) -> None:
        """Give their memory to work that needs it. They may start again in a minute."""
        if pool := self._pool:
            self._pool, self._waking = None, []
            self._last_used = time.monotonic() - IDLE_SECONDS + 60
            pool.shutdown()

    def _is_ready(self) -> bool:
        if time.monotonic() - self._last_used < IDLE_SECONDS:
            return any(first.done() for first in self._waking)
        if TURNS.has_queue:
            self.wake()
        return False

    def _hand_over(self, job: Job[Any]) -> None:
        pool, seats = self._pool, self._seats
        if not (pool and seats.acquire(blocking=False)):
            return
        # Workers that have died are left alone, and replaced after the idle time.
        with contextlib.suppress(BrokenExecutor, RuntimeError), TURNS.aside():
            try:
                job.adopt(pool.submit(_work_on, job.asked, job.result).result())
                self._last_used = time.monotonic()
            finally:
                seats.release()


WORKERS = Workers()
