"""A job is an experiment being computed, with whatever has been drawn from it."""

import hashlib
import threading
import time
from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from typing import Any, Final, NamedTuple
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from gd.arrays import Array
from gd.charts.film import Footage
from gd.experiments.settings import Result, Settings
from gd.experiments.source import Source
from gd.models.supervised import Supervised
from gd.training.recording import PATH_BYTES, SNAPSHOT_BYTES
from gd.training.run import Run
from gd.ui.server.budget import BUDGET
from gd.ui.server.turns import SHORT, TURNS

CACHE_BYTES = 30_000_000
SMALLER_RUN = "Use a smaller network, a smaller batch size or fewer epochs."
TRIAL_COPIES = 180  # of a network's weights, while a few rates or fixes are tried at once
SLICE = 0.02  # seconds of training between chances for others to go first


def progress_of(runs: Iterable[Run]) -> float:
    shares = [1.0 if run.done else run.now.step / (run.plan.steps + 1) for run in runs]
    return float(np.mean(shares or 1.0))


class Work(NamedTuple):
    result: Any
    spent: float
    kept: dict[Hashable, Any]


class Job[R: Result[Any]](Footage[R]):
    """Whoever is looking at a job advances it, so a class that opens one link computes it once."""

    def __init__(
        self, asked: Settings[R], source: Source | None = None, prepared: R | None = None
    ) -> None:
        hidden = getattr(asked, "hidden", None) or ()
        BUDGET.claim(TRIAL_COPIES * 4 * sum(a * b for a, b in pairwise(hidden)), SMALLER_RUN)
        super().__init__(prepared or asked.prepare(source))
        self.asked: Final = asked
        self.source = source
        self.name = hashlib.sha256(repr(self.result.experiment).encode()).hexdigest()[:16]
        self.spent = 0.0
        self.building = threading.RLock()  # held for long, so take it with TURNS.holding
        self._kept: LRUCache[Hashable, Any] = LRUCache(16)
        self._by_frame: dict[Hashable, dict[int, Array]] = {}
        BUDGET.claim(self.bytes_to_train(), SMALLER_RUN)

    @property
    def runs(self) -> list[Run]:
        return list(self.result.runs.values())

    @property
    def done(self) -> bool:
        return all(run.done for run in self.runs)

    @property
    def progress(self) -> float:
        return progress_of(self.runs)

    def bytes_to_train(self, runs: Iterable[Run] | None = None) -> float:
        """What these runs, or the job's own, will yet take. They step one at a time."""
        needs = [_needs(run) for run in (self.runs if runs is None else runs) if not run.done]
        return sum(stays for stays, _ in needs) + max((step for _, step in needs), default=0)

    def advance(self, seconds: float, runs: Iterable[Run] | None = None) -> None:
        """Train for this much computing time: the job's own runs, or others that it keeps."""
        waiting = list(self.runs if runs is None else runs)
        BUDGET.claim(self.bytes_to_train(waiting), SMALLER_RUN)
        enough = self.spent + seconds
        while self.spent < enough and (waiting := [run for run in waiting if not run.done]):
            TURNS.give_way(is_long=self.spent > SHORT)
            with self.lock:
                began = time.thread_time()
                min(waiting, key=lambda run: run.now.step).advance(seconds=SLICE)
                self.spent += time.thread_time() - began
                if runs is None:
                    self._kept.clear()

    def work(self) -> Work:
        return Work(self.result, self.spent, dict(self._kept))

    def adopt(self, work: Work) -> None:
        """Take over what another process has computed of the same experiment."""
        with self.lock:
            self._result, self.spent = work.result, work.spent
            self._kept.update(work.kept)

    def keep[Kept](self, name: Hashable, build: Callable[[], Kept]) -> Kept:
        """What `build` gives, built once for as long as the runs stand where they do."""
        with self.lock:
            if name in self._kept:
                return self._kept[name]
        with TURNS.holding(self.building):
            with self.lock:
                built, spent = self._kept.get(name), self.spent  # another visitor may have built it
            if built is None:
                BUDGET.claim(self._bytes_to_draw(), SMALLER_RUN)
                built = build()
            with self.lock:
                if self.done or spent == self.spent:
                    self._kept[name] = built
            return built

    def drop(self, name: Hashable) -> None:
        with self.lock:
            self._kept.pop(name, None)

    def _bytes_to_draw(self) -> float:
        """A picture or a measurement works on a few copies of the run's records, or on trials."""
        copies = (max(3 * run.nbytes, TRIAL_COPIES * run.plan.start.nbytes) for run in self.runs)
        return 2_000_000 + sum(copies)

    def each_frame(
        self, name: Hashable, steps: Array, thetas: Array, measure: Callable[[Array], Array]
    ) -> Array:
        """`measure` for every frame, in blocks. A growing run measures only those with new frames.

        The blocks are always the same, so the result does not depend on how the run arrived.
        """
        known = self._by_frame.setdefault(name, {})
        at_once = int(np.clip(50_000 // thetas.shape[-1], 1, 60))
        for first in range(0, len(steps), at_once):
            part = slice(first, first + at_once)
            if all(step in known for step in steps[part].tolist()):
                continue
            TURNS.give_way(is_long=self.spent > SHORT)
            with np.errstate(all="ignore"):
                known.update(zip(steps[part].tolist(), measure(thetas[part]), strict=True))
        if self.done:
            self._by_frame.pop(name, None)
        return np.array([known[step] for step in steps.tolist()])

    def share(self) -> None:
        """Enter the job in the cache at its present size."""
        if self.source is None:
            fits = self.nbytes < CACHE_BYTES / 2
            with _shared_lock:
                _shared.pop(self.asked, None)
                if fits:
                    _shared[self.asked] = self
            BUDGET.spare["jobs"] = _empty_cache

    @property
    def nbytes(self) -> int:
        with self.lock:
            return 50_000 + _bytes([self.result, *self.runs, *self._kept.values()])


def _needs(run: Run) -> tuple[float, float]:
    """The bytes that a run's records will yet take, and those that one step takes."""
    plan = run.plan
    size = plan.start.nbytes
    points = plan.steps if plan.marks is None else len(plan.marks)
    records = min(points * (size + 200), PATH_BYTES) + min(100 * size, SNAPSHOT_BYTES) + 6 * size
    step = size * (70 if plan.optimizer.searches else 16)
    if isinstance(objective := plan.objective, Supervised):
        rows = min(plan.batch_size, objective.rows) or len(objective.full_batch().x)
        units = sum(objective.network.sizes[1:]) * size // objective.network.size
        step += 3 * rows * units
    return max(records - run.nbytes, 0), step


def _bytes(value: Any) -> int:
    if hasattr(value, "nbytes") or hasattr(value, "run"):
        return getattr(value, "nbytes", 0) + getattr(getattr(value, "run", None), "nbytes", 0)
    return sum(map(_bytes, value)) if isinstance(value, tuple | list) else 100


_shared: LRUCache[Settings[Any], Job[Any]] = LRUCache(CACHE_BYTES, lambda job: job.nbytes)
_shared_lock = threading.Lock()
# However large, a job that someone is looking at is the one that the next visitor gets.
_in_use: WeakValueDictionary[Settings[Any], Job[Any]] = WeakValueDictionary()
_preparing: WeakValueDictionary[Settings[Any], Any] = WeakValueDictionary()


def job_for[R: Result[Any]](asked: Settings[R], source: Source | None = None) -> Job[R]:
    """A job on built-in data is prepared once, for all visitors. One on an upload is hers alone."""
    if source is not None:
        return Job(asked, source)
    with _shared_lock:
        preparing = _preparing.setdefault(asked, threading.RLock())
    with TURNS.holding(preparing):
        if (job := _in_use.get(asked)) is None:
            job = _in_use[asked] = Job(asked)
    job.share()
    return job


def _empty_cache() -> None:
    with _shared_lock:
        _shared.clear()
