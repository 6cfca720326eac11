"""The training loop. Functions, lines and networks, one run or a whole sweep, all go through it.

The monitor keeps the records and says when to stop. Read past it to see gradient descent.
"""

from typing import Any, NamedTuple

from gd.arrays import Array
from gd.optimizers.base import Here, State
from gd.training.batches import batches
from gd.training.clipping import clip_factor
from gd.training.monitor import Monitor
from gd.training.plan import Plan


class Update(NamedTuple):
    """The arithmetic of one step."""

    theta: Array
    gradient: Array  # as the optimizer got it: after clipping and weight decay
    lr: Any
    before: State
    after: State
    move: Array
    kept_share: Any = 1.0  # what clipping multiplied the gradient by


def descend(
    plan: Plan, step: int, theta: Array, state: State, monitor: Monitor
) -> tuple[int, Update]:
    """Go on until the monitor says stop. Returns that step, worked out but not taken."""
    objective, optimizer, exact = plan.objective, plan.optimizer_at(step), plan.exact
    stream = batches(objective, plan.batch_size, plan.seed, step, plan.with_replacement)
    loss: Array | None = None  # one batch's would say little, so the monitor measures its own
    kept_share: Any = 1.0
    for batch in stream:
        if step in plan.changes:
            optimizer, state = plan.handover(step, theta, state)

        if exact:
            loss, gradient = objective.evaluate(theta, batch)
        else:
            gradient = objective.gradient(theta, batch)
        theta = monitor.observe(step, theta, state, loss)

        g = gradient
        if plan.clip:
            g = g * (kept_share := clip_factor(g, plan.clip))
        g = optimizer.decayed(g, theta)
        here = Here(theta, plan.rate_at(step, monitor.rate_factor), objective, batch, loss)
        move, new_state = optimizer.update(g, state, here)

        if monitor.says_stop(step, optimizer, gradient, kept_share, move, here):
            break
        if not monitor.referee.all_active:  # a sweep, of which some runs have ended
            move = monitor.frozen(move)
        theta = theta + move
        step, state = step + 1, new_state
    return step, Update(theta, g, here.lr, state, new_state, move, kept_share)
