"""Muon: momentum, with the singular values of each layer's step evened out."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gd.arrays import Array
from gd.kinds import COUNT, POSITIVE, require
from gd.objectives.objective import Block, Objective
from gd.optimizers.base import BELOW_ONE, DECAY, Here, Knob, Optimizer, State


def orthogonalise(matrix: Array, rounds: int = 5, eps: float = 1e-8) -> Array:
    """Newton-Schulz: keep a matrix's directions, and push its singular values towards 1.

    >>> orthogonalise(np.diag([30.0, 1.0])).diagonal().round(1)
    array([0.7, 1.1])
    """
    if matrix.shape[-2] > matrix.shape[-1]:  # the same answer, from smaller products
        return orthogonalise(matrix.mT, rounds, eps).mT
    x = matrix / (np.linalg.norm(matrix, axis=(-2, -1), keepdims=True) + eps)
    for _ in range(rounds):
        square = x @ x.mT
        x = 3.4445 * x + (-4.775 * square + 2.0315 * square @ square) @ x
    return x


class SingularValues(NamedTuple):
    """Of one layer's step, largest first."""

    before: Array  # the momentum's, which is scaled to a total size of 1
    after: Array


@dataclass(frozen=True)
class Muon(Optimizer):
    """Weight matrices take the evened-out step. Biases and the like take AdamW's."""

    lr: Any = 0.02
    momentum: Any = 0.95
    _: KW_ONLY
    weight_decay: float = 0.0  # of the matrices
    nesterov: bool = True
    ns_steps: int = 5
    eps: float = 1e-8
    adam_betas: tuple[float, float] = (0.9, 0.999)
    adam_weight_decay: float = 0.0

    source = "Jordan and others (2024)"
    legend = "ortho evens out the singular values of a layer's m̂. Biases take AdamW's step."
    knobs: ClassVar = {
        "momentum": Knob("Momentum β", BELOW_ONE, "How slowly old gradients fade."),
        "weight_decay": DECAY,
    }
    couples_decay = False

    def start(self, theta: Array) -> State:
        return {"t": 0} | {name: np.zeros_like(theta) for name in ("m", "adam_m", "adam_v")}

    def update(self, g: Array, state: State, here: Here) -> tuple[Array, State]:
        t, (beta1, beta2) = state["t"] + 1, self.adam_betas
        adam_m, adam_m_hat = self._average(state["adam_m"], g, beta1, t)
        adam_v = beta2 * state["adam_v"] + (1 - beta2) * (g * g)
        direction = adam_m_hat / (np.sqrt(adam_v / (1 - beta2**t)) + self.eps)
        direction += self.adam_weight_decay * here.theta

        m, m_hat = self._average(state["m"], g, self.momentum, t)
        for block in _matrices(here.objective):
            outputs, inputs = block.shape
            even = orthogonalise(block.of(m_hat), self.ns_steps, self.eps)
            step = max(1, outputs / inputs) ** 0.5 * even + self.weight_decay * block.of(here.theta)
            block.of(direction)[...] = step

        memory = {"t": t, "m": m, "adam_m": adam_m, "adam_v": adam_v}
        return -here.lr * direction, memory | {"m_hat": m_hat, "direction": direction}

    def _average(self, m: Array, g: Array, beta: Any, t: int) -> tuple[Array, Array]:
        """The gradient's moving average, and the same corrected for starting at zero."""
        m = beta * m + (1 - beta) * g
        if not self.nesterov:
            return m, m / (1 - beta**t)
        return m, beta / (1 - beta ** (t + 1)) * m + (1 - beta) / (1 - beta**t) * g

    def singular_values(self, after: State, objective: Objective) -> dict[str, SingularValues]:
        """By layer, for the step that left this state: `run.update_at(step).after`."""
        found = {}
        for block in _matrices(objective):
            momentum = block.of(after["m_hat"]).astype(float)
            if np.isfinite(momentum).all():
                before = np.linalg.svdvals(momentum) / (np.linalg.norm(momentum) + self.eps)
                even = orthogonalise(momentum, self.ns_steps, self.eps)
                found[block.name] = SingularValues(before, np.linalg.svdvals(even))
        return found

    def equations(self) -> dict[str, str]:
        m_hat = r"\frac{<m>}{1 - <momentum>^{<t>}}"
        if self.nesterov:
            m_hat = r"\frac{<momentum> \cdot <m>}{1 - <momentum>^{<t> + 1}}"
            m_hat += r" + \frac{(1 - <momentum>) \cdot <g>}{1 - <momentum>^{<t>}}"
        step = r"\sqrt{\max(1, \tfrac{\text{out}}{\text{in}})} \operatorname{ortho}(\hat{M})"
        return {
            "m": r"<momentum> \cdot <m-> + (1 - <momentum>) \cdot <g>",
            "m_hat": m_hat,
            "direction": step + r" + \lambda \theta" * bool(self.weight_decay),
            "move": r"-<lr> \cdot <direction>",
        }

    def refusal(self, objective: Objective, parameters: int) -> str:
        if any(min(block.shape) > 1 for block in _matrices(objective)):
            return ""
        return "Muon works on a network's weight matrices, and there is none here. Try AdamW."

    def __post_init__(self) -> None:
        super().__post_init__()
        require("ns_steps", self.ns_steps, COUNT)
        require("eps", self.eps, POSITIVE)
        require("adam_betas", self.adam_betas, BELOW_ONE)
        require("adam_weight_decay", self.adam_weight_decay, POSITIVE)
        if np.shape(self.adam_betas) != (2,):
            raise ValueError("adam_betas must be two numbers, such as (0.9, 0.999).")


def _matrices(objective: Objective) -> list[Block]:
    return [block for block in objective.blocks if block.is_matrix]
