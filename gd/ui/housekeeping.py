"""Keeps a long-running server's memory level, at little cost to each page."""

import ctypes
import gc
import platform
import time
from functools import cache

import pyarrow as pa
from threadpoolctl import threadpool_limits

SECONDS_BETWEEN_COLLECTIONS = 5

M_ARENA_MAX = -8  # from malloc.h

_last_collection = 0.0

# Every script run is a new thread, and glibc would let each hoard freed memory in its own arena.
if platform.libc_ver()[0] == "glibc":
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def tidy_up(page: str) -> None:
    """Call after a page has run. Streamlit's own collection, after every run, is turned off."""
    global _last_collection
    _settle_in(page)
    if time.monotonic() > _last_collection + SECONDS_BETWEEN_COLLECTIONS:
        gc.collect()
        pa.system_memory_pool().release_unused()  # hands freed memory back to the system
        _last_collection = time.monotonic()


@cache
def _settle_in(page: str) -> None:
    """Once for each page, after it has first run and so has imported all that it needs."""
    threadpool_limits(1)  # one visitor's matrix must not take both cores from the others
    pa.set_memory_pool(pa.system_memory_pool())  # Arrow's own pool hoards memory for each thread
    gc.collect()
    gc.freeze()  # spare later collections the imported modules
