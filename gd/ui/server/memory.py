"""Keeps a long-running server's memory level, at little cost to each page."""

import ctypes
import gc
import platform
import time
from functools import cache

import pyarrow as pa
from threadpoolctl import threadpool_limits

from gd.models.shortcuts import drop_workspaces

SECONDS_BETWEEN_COLLECTIONS, SECONDS_BETWEEN_THAWS = 5, 60
M_ARENA_MAX = -8  # from malloc.h

_last_collection = _last_thaw = 0.0


@cache
def prepare_process() -> None:
    """Call before the first run: the number of threads also changes the round-off."""
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own pool hoards memory for each thread
    threadpool_limits(1)  # one visitor's matrix must not take both cores from the others
    # Every script run is a new thread, and glibc would let each hoard freed memory in an arena.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def tidy_up(page: str) -> None:
    """Call after a page has run. Streamlit's own collection, after every run, is turned off."""
    global _last_collection
    _settle_in(page)
    if time.monotonic() > _last_thaw + SECONDS_BETWEEN_THAWS:
        _collect_everything()
    elif time.monotonic() > _last_collection + SECONDS_BETWEEN_COLLECTIONS:
        gc.collect()
        pa.system_memory_pool().release_unused()  # hands freed memory back to the system
        _last_collection = time.monotonic()


def hand_back() -> None:
    """Free all that can be freed, and give it back to the system."""
    drop_workspaces()
    _collect_everything()
    pa.system_memory_pool().release_unused()


def _collect_everything() -> None:
    """Freezing spares later collections the imported modules.

    It catches visitors' sessions too, uploads and all, so it must be undone now and then.
    """
    global _last_thaw
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    _last_thaw = time.monotonic()


@cache
def _settle_in(page: str) -> None:
    """Once for each page, after it has first run and so has imported all that it needs."""
    _collect_everything()
