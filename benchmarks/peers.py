"""The same training in other libraries: tanh, Adam at 0.001, no penalty, no early stop.

Each takes standardised rows, and returns a function from rows to predicted classes.
"""

import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from gd.arrays import Array

Predict = Callable[[Array], Array]
RATE = 0.001


def scikit_learn(x: Array, y: Array, hidden: tuple[int, ...], batch: int, epochs: int) -> Predict:
    model = MLPClassifier(hidden, "tanh", alpha=0, batch_size=batch, learning_rate_init=RATE)
    model.set_params(max_iter=epochs, n_iter_no_change=epochs, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(x, y).predict


def pytorch(x: Array, y: Array, hidden: tuple[int, ...], batch: int, epochs: int) -> Predict:
    torch.manual_seed(0)
    layers = [torch.nn.Linear(*pair) for pair in pairwise([x.shape[1], *hidden, y.max() + 1])]
    model = torch.nn.Sequential(*[m for layer in layers for m in (layer, torch.nn.Tanh())][:-1])
    optimizer = torch.optim.Adam(model.parameters(), RATE, fused=True)
    rows, labels = torch.tensor(x, dtype=torch.float32), torch.tensor(y)
    for _ in range(epochs):
        for part in torch.randperm(len(x)).split(batch):
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(rows[part]), labels[part]).backward()
            optimizer.step()
    return lambda x: model(torch.tensor(x, dtype=torch.float32)).argmax(1).numpy()


def _forward(layers: Any, x: Any) -> Any:
    for weights, bias in layers[:-1]:
        x = jnp.tanh(x @ weights + bias)
    return x @ layers[-1][0] + layers[-1][1]


@jax.jit
def _epoch(state: Any, xs: Any, ys: Any) -> Any:
    def loss(layers: Any, x: Any, y: Any) -> Any:
        return -jax.nn.log_softmax(_forward(layers, x))[jnp.arange(len(y)), y].mean()

    def step(state: Any, batch: Any) -> Any:
        layers, m, v, t = state
        g, t = jax.grad(loss)(layers, *batch), t + 1
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, g)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, g)
        rate = RATE * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        layers = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), layers, m, v)
        return (layers, m, v, t), None

    return jax.lax.scan(step, state, (xs, ys))[0]


def jax_compiled(x: Array, y: Array, hidden: tuple[int, ...], batch: int, epochs: int) -> Predict:
    """A whole epoch is one compiled call, so the last, short batch is left out."""
    random = np.random.default_rng(0)
    layers = [
        (jnp.array(random.normal(0, (2 / (a + b)) ** 0.5, (a, b))), jnp.zeros(b))
        for a, b in pairwise([x.shape[1], *hidden, y.max() + 1])
    ]
    zeros = jax.tree.map(jnp.zeros_like, layers)
    state, rows = (layers, zeros, zeros, jnp.zeros(())), x.astype(np.float32)
    for _ in range(epochs):
        order = random.permutation(len(x))[: len(x) // batch * batch].reshape(-1, batch)
        state = _epoch(state, rows[order], y[order])
    jax.block_until_ready(state)
    return lambda x: np.asarray(_forward(state[0], x).argmax(1))


def jax_compiling(*arguments: Any) -> Predict:
    jax.clear_caches()
    return jax_compiled(*arguments)
