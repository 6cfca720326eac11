"""A network with its parameters: all that a prediction needs, and its form as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gd.arrays import Array
from gd.models.backpropagation import forward
from gd.models.modules import ACTIVATIONS, Activation, Context, Module, Own, Statistics
from gd.models.network import Network
from gd.models.normalisation import NORMALISATIONS, BatchNorm
from gd.models.residual import Fork, Join
from gd.models.shortcuts import workspace_holding

CHUNK = 1 << 18  # numbers in a layer at once: enough for BLAS, and few enough to stay in cache


@dataclass(frozen=True, eq=False)
class TrainedNetwork:
    """Leading axes of theta, such as frames, are kept. Inputs x are (rows, inputs)."""

    network: Network
    theta: Array
    statistics: Statistics  # fixed, so that no row's answer depends on another row

    def outputs(self, x: Array) -> Array:
        """The outputs (..., outputs, rows)."""
        ready, context = _ready(self.network, self.theta), Context(statistics=self.statistics)
        parts = [_last_value(*ready, part, context) for part in self._in_parts(x)]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)

    def layer_outputs(self, x: Array) -> list[Array]:
        """What each layer hands on, (..., units, rows); the last is the network's outputs."""
        ready, context = _ready(self.network, self.theta), Context(statistics=self.statistics)
        passes = (forward(*ready, part, context) for part in self._in_parts(x))
        parts = [[values[layer.output] for layer in self.network.layers] for values in passes]
        return [np.concatenate(layer, axis=-1) for layer in zip(*parts, strict=True)]

    def _in_parts(self, x: Array) -> list[Array]:
        """As columns, a few at a time to bound memory."""
        runs = self.theta.size // self.network.size
        rows = max(CHUNK // (max(self.network.sizes) * runs), 64)
        return [x[first : first + rows].T for first in range(0, len(x) or 1, rows)]

    def arrays(self) -> dict[str, Array]:
        """One run's W1, b1, …, and with normalisation gamma1, beta1, mean1, variance1, …"""
        named = {}
        for block in self.network.blocks:
            named[block.name] = block.of(self.theta) if block.is_matrix else self.theta[block.part]
        for depth, norm in enumerate(_batch_norms(self.network), 1):
            mean, variance = self.statistics[norm]
            named |= {f"mean{depth}": mean.ravel(), f"variance{depth}": variance.ravel()}
        return {name: array.copy() for name, array in named.items()}

    def to_data(self) -> dict[str, Any]:
        """Only what JSON can hold."""
        network = self.network
        return {
            "sizes": [int(size) for size in network.sizes],
            "activation": _key(network.activation),
            "output": _key(network.output),
            "normalisation": network.normalisation,
            "residual": network.residual,
            "precision": self.theta.dtype.name,
            "arrays": {name: array.tolist() for name, array in self.arrays().items()},
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """The reverse of `to_data`. Anything else raises a ValueError."""
        try:
            return cls._rebuilt(data)
        except KeyError as error:
            raise ValueError(f"The saved network lacks, or cannot use, {error}.") from None
        except TypeError, AttributeError, OverflowError:
            raise ValueError("The saved network is not laid out as one.") from None

    @classmethod
    def _rebuilt(cls, data: Mapping[str, Any]) -> Self:
        dtype = {"float32": np.float32, "float64": np.float64}[data["precision"]]
        sizes, normalisation = data["sizes"], data["normalisation"]

        def array(name: str, *shape: int) -> Array:
            values = np.array(data["arrays"][name], dtype)
            if values.shape != shape or not np.isfinite(values).all():
                size = " × ".join(map(str, shape))
                raise ValueError(f"The saved network's {name} must be {size} numbers.")
            return values

        if len(sizes) < 2 or any(type(size) is not int or size < 1 for size in sizes):
            raise ValueError("The saved network's sizes must be two or more whole numbers.")
        if normalisation not in NORMALISATIONS:
            raise KeyError(normalisation)
        for depth in range(1, len(sizes)):  # before any memory is set aside for such sizes
            array(f"W{depth}", sizes[depth], sizes[depth - 1])
        activation, output = (data[k] and ACTIVATIONS[data[k]] for k in ("activation", "output"))
        network = Network(sizes, activation, output, 0.0, normalisation, bool(data["residual"]))
        parts = [array(b.name, *b.shape[: 1 + b.is_matrix]) for b in network.blocks]
        statistics: Statistics = {}
        for depth, norm in enumerate(_batch_norms(network), 1):
            mean, variance = (array(f"{name}{depth}", norm.units) for name in ("mean", "variance"))
            if (variance < 0).any():
                raise ValueError(f"The saved network's variance{depth} cannot be negative.")
            statistics[norm] = mean[:, None], variance[:, None]
        return cls(network, np.concatenate(parts, axis=None), statistics)


def as_one_batch(network: Network, theta: Array, x: Array) -> tuple[Array, Statistics]:
    """The outputs when these rows are batch-normalised together, and the statistics of that."""
    runs, outputs, measured = theta.reshape(-1, network.size), [], []
    at_once = max(CHUNK // (max(network.sizes) * len(x)), 1)
    for first in range(0, len(runs), at_once):
        parameters, context = network.parameters(runs[first : first + at_once]), Context()
        outputs.append(_last_value(network.modules, parameters, x.T, context))
        measured.append(context.statistics)

    def joined(parts: list[Array]) -> Array:
        return np.concatenate(parts).reshape(theta.shape[:-1] + parts[0].shape[1:])

    return joined(outputs), {
        norm: (joined([m[norm][0] for m in measured]), joined([m[norm][1] for m in measured]))
        for norm in measured[0]
    }


def _ready(network: Network, theta: Array) -> tuple[list[Module], list[Own]]:
    if theta.ndim > 1:  # a stack of frames is too large to keep room for
        return network.modules, network.parameters(theta)
    space = workspace_holding(theta, network)
    return space.modules, space.parameters


def _last_value(modules: list[Module], parameters: list[Own], x: Array, context: Context) -> Array:
    """A forward pass that keeps nothing for a backward one."""
    for module, own in zip(modules, parameters, strict=True):
        x = module.forward(x, own, context)
        if context.notes and not isinstance(module, Fork):
            context.notes.pop(module.fork if isinstance(module, Join) else module, None)
    return x


def _batch_norms(network: Network) -> list[BatchNorm]:
    return [module for module in network.modules if isinstance(module, BatchNorm)]


def _key(activation: Activation | None) -> str | None:
    return next((k for k, known in ACTIVATIONS.items() if type(known) is type(activation)), None)
