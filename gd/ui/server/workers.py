"""A second process, so that a crowded server computes on its second core too.

It starts when visitors queue, and ends when it has been idle for a while. Uploads never go to it.
"""

import contextlib
import math
import threading
import time
from concurrent.futures import BrokenExecutor, Future

import loky

from gd.experiments import Fit, NetworkExperiment, Race
from gd.experiments.settings import Settings
from gd.ui.server.jobs import Job, Work
from gd.ui.server.scenes import scene_of
from gd.ui.server.turns import TURNS

FIRST_SLICE = 0.3  # seconds of training, at most, before a long run first shows
IDLE_SECONDS = 300


def _first_slice(job: Job) -> None:
    job.advance(FIRST_SLICE / 2)
    if job.progress > 0.1:  # it may yet arrive whole, which spares the page a second drawing
        job.advance(FIRST_SLICE / 2)


def _work_on(experiment: Settings) -> Work:
    job = Job(experiment)
    _first_slice(job)
    scene_of(job)
    return job.work()


class Helper:
    def __init__(self) -> None:
        self._pool: loky.ProcessPoolExecutor | None = None
        self._waking: Future[Work] | None = None
        self._last_used = -math.inf
        self._seats = threading.Semaphore(2)  # one job being computed, and one that is next

    def begin(self, job: Job) -> None:
        """Give a new job its first slice: in the helper if it has room, and otherwise here."""
        if job.spent:
            return
        with TURNS.holding(job.building):
            suits = job.source is None and isinstance(job.result, Fit | Race)
            if suits and not job.spent and self._is_ready():
                self._hand_over(job)
            if not job.spent:
                _first_slice(job)

    def wake(self) -> Future[Work]:
        """Start the process. Its first job, which loads the libraries, is one nobody waits for."""
        self._last_used = time.monotonic()
        one_thread = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
        self._pool = loky.ProcessPoolExecutor(1, timeout=IDLE_SECONDS + 10, env=one_thread)
        self._waking = self._pool.submit(_work_on, NetworkExperiment(epochs=1))
        return self._waking

    def _is_ready(self) -> bool:
        if self._waking and time.monotonic() - self._last_used < IDLE_SECONDS:
            return self._waking.done()
        if TURNS.has_queue and loky.cpu_count() > 1:
            self.wake()
        return False

    def _hand_over(self, job: Job) -> None:
        if not (self._pool and self._seats.acquire(blocking=False)):
            return
        # A helper that has died is left alone, and replaced after the idle time.
        with contextlib.suppress(BrokenExecutor), TURNS.aside():
            try:
                job.adopt(self._pool.submit(_work_on, job.asked).result())
                self._last_used = time.monotonic()
            finally:
                self._seats.release()


HELPER = Helper()
