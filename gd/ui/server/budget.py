"""One memory budget for the server and its workers.

What is in use is measured, so nothing escapes the count. Work that is about to take more claims
it first. If it does not fit, caches and idle visitors make room; if it still does not, it is
refused.
"""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol
from weakref import WeakSet

import psutil

from gd.ui.server.memory import hand_back
from gd.ui.server.turns import TURNS

MEGABYTE = 1_000_000
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
# Kept free for what nobody claims: pages being drawn, and uploads on their way in.
MARGIN = 0.1
SMALL = 8 * MEGABYTE  # so little may come out of the margin
ROOMY, STILL_TRUE = 10 * SMALL, 0.25  # with so much free, a measurement holds for so many seconds
# Seconds since a visitor was last seen.
IN_USE, LEFT, IDLE, FORGOTTEN = 20, 45, 20 * 60, 2 * 60 * 60
LONGEST_WAIT = 40  # seconds: long enough for a visitor who was at work to count as idle


class NoRoom(ValueError):
    """Work that would take the server past its memory budget."""


class Tenant(Protocol):
    """A visitor, as far as the budget is concerned."""

    last_seen: float
    is_resting: bool  # her page has yet to let go of what she has vacated

    @property
    def is_drawing(self) -> bool: ...

    @property
    def is_connected(self) -> bool: ...

    def vacate(self, with_file: bool, is_urgent: bool) -> bool:
        """Start to let go of what can be made again. Returns whether there was anything."""


def allowed_bytes() -> float:
    """`GD_LAB_MEMORY_MB`, or else what the container allows, or three quarters of the machine."""
    if asked := os.environ.get("GD_LAB_MEMORY_MB"):
        with suppress(ValueError):
            if float(asked) >= 300:
                return float(asked) * MEGABYTE
        raise ValueError(f"GD_LAB_MEMORY_MB must be a number of at least 300, not {asked!r}.")
    limits = [0.75 * psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # it says "max" where there is no limit
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _too_large(wanted: float, room: float, advice: str) -> NoRoom:
    return NoRoom(
        f"This would take about {wanted / MEGABYTE:,.0f} MB of memory, and this server "
        f"has {max(room, 0) / MEGABYTE:,.0f} MB to give. {advice}"
    )


def _until_let_go(tenants: list[Tenant]) -> None:
    deadline = time.monotonic() + 5
    while any(tenant.is_resting for tenant in tenants) and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(0.2)  # for the page to end


class Budget:
    def __init__(self) -> None:
        self.tenants: WeakSet[Tenant] = WeakSet()
        self.spare: dict[str, Callable[[], object]] = {}  # each gives up what only saves time
        self._claims: dict[int, float] = {}  # by thread, until its page has been drawn
        self._floor = 0
        self._roomy_until = 0.0  # till then, small claims need no new measurement
        self._lock = threading.Lock()

    @cached_property
    def limit(self) -> float:
        return allowed_bytes()

    def used(self) -> float:
        total = psutil.Process().memory_info().rss
        for worker in multiprocessing.active_children():
            with suppress(psutil.Error):
                total += psutil.Process(worker.pid).memory_info().rss
        return total

    def free(self) -> float:
        return self._room(MARGIN)

    def _room(self, margin: float) -> float:
        return (1 - margin) * self.limit - self.used() - sum(self._claims.copy().values())

    @property
    def most(self) -> float:
        """What all visitors together can have."""
        return (1 - MARGIN) * self.limit - self._floor

    def claim(self, nbytes: float, advice: str) -> None:
        """Call before taking memory. It replaces this thread's last claim, which is now in use."""
        self.release()
        if nbytes > max(self.most, SMALL):
            raise _too_large(nbytes, self.most, advice)
        if self._take(nbytes) or nbytes <= min(SMALL, self._room(MARGIN / 2)):
            return
        with TURNS.aside():
            for _ in self._making_room():
                hand_back()
                if self._take(nbytes):
                    return
        if not self._others_are_at_work():
            raise _too_large(nbytes, self.free(), advice)
        raise NoRoom(f"The server is short of memory just now. Try again in a minute. {advice}")

    def release(self) -> None:
        with self._lock:
            self._claims.pop(threading.get_ident(), None)

    def _take(self, nbytes: float) -> bool:
        with self._lock:
            now = time.monotonic()
            if nbytes > SMALL or now >= self._roomy_until:
                left = self.free() - nbytes
                self._roomy_until = now + STILL_TRUE if left > ROOMY else now
                if left < 0:
                    return False
            self._claims[threading.get_ident()] = nbytes
            return True

    def _making_room(self) -> Iterable[None]:
        """One measure after another, the mildest first."""
        yield
        for _, give_up in sorted(self.spare.items()):
            give_up()
            yield
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            is_quiet = max(self._claims.copy().values(), default=0) <= SMALL
            # A file cannot be made again, so it goes only if no work is about to give some back.
            for with_file, since in [(False, IN_USE), *[(True, IDLE)] * is_quiet]:
                for tenant in self._away_for(since, or_gone=True):
                    if tenant.vacate(with_file, is_urgent=True):
                        _until_let_go([tenant])
                        yield
            if not self._others_are_at_work():
                return
            time.sleep(1)
            yield

    def _others_are_at_work(self) -> bool:
        """Whether waiting could free anything. The one who asks is drawing her page."""
        with self._lock:
            now, everyone = time.monotonic(), list(self.tenants)
        drawing = sum(one.is_drawing for one in everyone)
        reading = (one for one in everyone if one.is_connected and not one.is_drawing)
        is_busy = drawing > 1 or bool(self._claims)
        return is_busy or any(now - one.last_seen <= IN_USE for one in reading)

    def _away_for(self, seconds: float, or_gone: bool = False) -> list[Tenant]:
        """Those who have left come first, and then those who were seen longest ago."""
        with self._lock:
            now, everyone = time.monotonic(), list(self.tenants)
        away = [
            tenant
            for tenant in everyone
            if not tenant.is_drawing
            if now - tenant.last_seen > seconds or (or_gone and not tenant.is_connected)
        ]
        return sorted(away, key=lambda tenant: (tenant.is_connected, tenant.last_seen))

    def sweep(self) -> None:
        """Take back what idle and departed visitors hold, whether or not anyone needs it."""
        now, vacated = time.monotonic(), []
        for tenant in self._away_for(LEFT):
            away = now - tenant.last_seen
            if away > IDLE or not tenant.is_connected:
                with_file = away > (FORGOTTEN if tenant.is_connected else IDLE)
                vacated += [tenant] * tenant.vacate(with_file, is_urgent=False)
        if vacated:
            _until_let_go(vacated)
            hand_back()

    def _sweep_for_ever(self) -> None:
        while True:
            time.sleep(15)
            self.sweep()

    def enrol(self, tenant: Tenant) -> None:
        """The first visitor starts the sweeps, and shows what the server takes with nobody on."""
        with self._lock:
            if not self._floor:
                self._floor = psutil.Process().memory_info().rss
                threading.Thread(target=self._sweep_for_ever, daemon=True).start()
            self.tenants.add(tenant)


BUDGET = Budget()
