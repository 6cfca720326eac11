"""Each feature on a small and a large input: through Python, and through its page's server."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pandas as pd

import gd
from benchmarks.harness import Row, fastest, server
from benchmarks.training import wide_table
from benchmarks.viewer import viewer

Jobs = dict[str, Callable[[], object]]
ADAM = gd.Adam(0.01)
LARGE_NETWORK = "dataset=digits&hidden=64,64,64&epochs=20"


def chain(terms: int) -> str:
    return " + ".join(f"tanh({i + 1}x * y)" for i in range(terms))


def on_a_table(table: pd.DataFrame, folder: Path) -> Jobs:
    table.round(4).to_csv(file := folder / f"{len(table)}.csv", index=False)
    logistic = partial(gd.fit, table, "y", model="logistic")
    network = partial(gd.fit, table, "y", model="mlp", hidden=(16, 16), epochs=3)
    fit, one_row = logistic(), table.iloc[:1]
    return {
        "`read_table`": partial(gd.read_table, file),
        "A logistic fit": logistic,
        "The same, with `quality`": lambda: logistic().quality,
        "The same, with its verdict": lambda: logistic().verdict,
        "One epoch at one row a step": partial(logistic, batch_size=1, epochs=1),
        "`predict`, one row": partial(fit.predict, one_row),
        "`predict`, every row": partial(fit.predict, table),
        "`save`, then `load_model`": lambda: (
            fit.save(folder / "model.json"),
            gd.load_model(folder / "model.json"),
        ),
        "`export`": partial(fit.export, folder / "code"),
        "Three epochs of 16-16 with Adam": partial(network, optimizer=ADAM),
        "The same, as a typed rule": partial(network, optimizer=gd.Rule(ADAM.maths(), 0.01)),
        "The same, with batch normalisation": partial(
            network, optimizer=ADAM, normalisation="batch"
        ),
        "The same, with Muon": partial(network, optimizer=gd.Muon(0.02)),
    }


def on_a_function(size: int) -> Jobs:
    start = np.linspace(1, 2, size)
    return {
        "`check_gradient`, 2 and 1,000 entries": partial(
            gd.check_gradient, lambda w: (w**4).sum(), lambda w: 4 * w**3, start
        ),
        "`graph`, 6 and 41 nodes": partial(gd.graph, chain(min(size - 1, 8)), x=0.1, y=0.2),
    }


def in_python() -> Iterator[Row]:
    yield "In Python", "500 × 5", "100,000 × 20"
    with tempfile.TemporaryDirectory() as folder:
        small = on_a_table(wide_table(500, 5), Path(folder)) | on_a_function(2)
        large = on_a_table(wide_table(100_000, 20), Path(folder)) | on_a_function(1000)
        for name in small:
            seconds = fastest({"small": small[name], "large": large[name]}, 2)
            yield name, *(f"{1e3 * each:,.1f} ms" for each in seconds.values())


def _graph(terms: int) -> str:
    return urlencode({"part": "graph", "expression": chain(terms)})


PAGES = {  # the page, and its query for a small and a large input
    "A network": ("Neural_network", "seed=1", LARGE_NETWORK),
    "A diverged network, with its fixes tried": (
        "Neural_network",
        *(f"{size}&optimizer=sgd&activation=relu&lr=90" for size in ("seed=2", LARGE_NETWORK)),
    ),
    "A network's landscape": (
        "Neural_network",
        *(f"{size}&view=3d" for size in ("seed=3", f"{LARGE_NETWORK}&seed=3")),
    ),
    "A typed rule": (
        "Neural_network",
        *(f"{size}&optimizer=rule" for size in ("seed=4", LARGE_NETWORK)),
    ),
    "A race in 3-D": ("Optimizers", "view=3d&lr=0.011", "view=3d&surface=rosenbrock&steps=10000"),
    "A graph": ("Backpropagation", _graph(1), _graph(8)),
}


def on_a_page() -> Iterator[Row]:
    async def seconds(address: str, page: str, query: str) -> str:
        async with viewer(address) as visitor:
            return f"{await visitor.open(page, query):.2f} s"

    yield "Until the whole page has arrived", "Small", "Large"
    with server(warm=True) as (address, _):
        for name, (page, *queries) in PAGES.items():
            yield name, *(asyncio.run(seconds(address, page, query)) for query in queries)
