"""Timing, a server to time, and the table that the benchmarks print."""

import contextlib
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
FROM_CHECKOUT = (sys.executable, "-c", "from gd.cli import main; main()")
Row = tuple[str, ...]


def fastest(work: dict[str, Callable[[], object]], repeats: int = 5) -> dict[str, float]:
    """Each one's best time in seconds. They take turns, so that a slow spell hits all alike."""
    best = dict.fromkeys(work, float("inf"))
    for _ in range(repeats):
        for name, job in work.items():
            began = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - began)
    return best


@contextlib.contextmanager
def server(
    command: Sequence[str] = FROM_CHECKOUT, folder: Path = ROOT, port: int = 0, warm: bool = False
) -> Iterator[tuple[str, int]]:
    """The app on a free port of this machine: its address and its process number."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    flags = ["--server.port", str(port), "--server.headless=true", "--logger.level=warning"]
    flags += [] if warm else ["--no-warm-up"]
    with subprocess.Popen([*command, *flags], cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            while warm and not (line := process.stdout.readline()).startswith(b"Warmed up"):
                assert line, "The server ended."
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


def with_workers(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def print_table(rows: Iterator[Row]) -> None:
    """In Markdown. The first row is the heading."""
    heading = next(rows)
    print("\n| " + " | ".join(heading) + " |\n" + "|---" * len(heading) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
