"""Each function of the NumPy program as an exercise: what to know, and how it is checked.

What a check expects is worked out by gd itself, and never by running the program.
"""

import numpy as np

from gd.arrays import Array
from gd.experiments.programs.listing import Piece
from gd.experiments.programs.passes import PassWriter
from gd.experiments.programs.surface import Walk
from gd.experiments.programs.updates import UpdateRule, label
from gd.models.backpropagation import forward
from gd.models.modules import Context
from gd.models.supervised import Supervised
from gd.objectives.formula.writing import lines_as_latex
from gd.objectives.objective import Batch
from gd.optimizers import Rule
from gd.optimizers.base import Here
from gd.optimizers.lbfgs import LBFGS
from gd.optimizers.maths import read_maths

TRIED_ROWS, TRIED_STEP = 16, 3


def trial_point(start: Array) -> Array:
    """Near the start. At the start itself, weights of zero would hide a slip."""
    return start + np.random.default_rng(0).normal(0, 0.1, start.shape).astype(start.dtype)


def of_passes(passes: PassWriter) -> list[Piece]:
    model, network, trip = passes.model, passes.model.network, passes.model.trip
    theta, rows = trial_point(trip.plan.start), model.objective.data
    batch = Batch(rows.x[:TRIED_ROWS], rows.y[:TRIED_ROWS], (trip.plan.seed, 0))
    objective = Supervised(network, model.objective.criterion, rows)
    objective.l1, objective.l2 = model.objective.l1, model.objective.l2
    values = forward(network.modules, network.parameters(theta), batch.x.T, Context())
    made = {f"a{k}": values[passes.layers[k].before_activation + 1] for k in passes.hidden}
    made["out"] = values[-1]
    gradient = objective.gradient(theta, batch)
    blocks = dict(zip(model.names, network.blocks, strict=True))
    x, y = f"X[:, :{TRIED_ROWS}]", f"Y[:, :{TRIED_ROWS}]"

    layers = "Each example is a column, so one product `W @ x` serves them all."
    back = (
        "For $h = Wx + b$, the gradient $dh$ gives $dW = dh\\,x^T$, and $db$ is $dh$ summed over "
    )
    back += "the examples."
    if passes.hidden:
        layers += f" A layer makes $h = Wx + b$, and then $a = f(h)$. Here {model.bend.maths}."
        layers += " The last layer has no $f$."
        back += " The layer below gets $W^T dh$, and multiplies that by its activation's slope."
    return [
        Piece(
            passes.forward(),
            "The forward pass",
            layers,
            f"dict(zip({passes.kept}, forward(point, {x})))"
            if passes.hidden
            else f"dict(out=forward(point, {x}))",
            made,
        ),
        Piece(
            passes.loss(),
            "The loss",
            f"An example's loss is {model.wrongness.maths}.",
            f"dict(loss=loss(point, {x}, {y}))",
            {"loss": objective.loss(theta, Batch(batch.x, batch.y))},
        ),
        Piece(
            passes.gradient(),
            "The backward pass",
            f"The slope of one example's loss is {model.wrongness.slope_maths}, and the mean "
            f"divides it by the number of examples. {back}",
            f"dict(zip({[f'd{name}' for name in blocks]}, "
            f"unpack(gradient(point, {x}, {y}{', 1' * trip.random}))))",
            {f"d{name}": blocks[name].of(gradient) for name in reversed(blocks)},
        ),
    ]


def of_walk(walk: Walk) -> Piece:
    plan = walk.trip.plan
    gradient = plan.objective.gradient(plan.start, Batch(draw=(plan.seed, 0)))
    lesson = (
        "Nudge each coordinate by $h$, and divide the change in the loss by $h$."
        if walk.terrain.nudge
        else "The chain rule: a value's gradient is that of what is made from it, times the local "
        "slope. Where a value is used more than once, add up the shares."
    )
    check = f"dict(g=gradient(point{', 1' * walk.trip.random}))"
    return Piece(walk.gradient(), "The gradient", lesson, check, {"g": gradient})


def of_update(rule: UpdateRule) -> Piece:
    """It is tried for a few steps, since on the first, memory is zero and hides a slip."""
    optimizer, plan = rule.optimizer, rule.trip.plan
    if isinstance(optimizer, LBFGS):
        optimizer = LBFGS(history_size=optimizer.history_size)
    lesson = "The step is made from the gradient `g`."
    if text := optimizer.maths():
        lesson = f"$${lines_as_latex(read_maths(text).lines)}$$"
    lr = 1.0 if optimizer.searches else 0.1
    theta = point = trial_point(plan.start) if rule.trip.on_data else plan.start
    state, lines = optimizer.start(theta), rule.definition("np")
    if optimizer.searches:  # it looks at the loss, so it is given the true gradient
        batch = Batch(*plan.objective.data[:2], (plan.seed, 0))
        g = plan.objective.gradient(theta, batch)
        move, _ = optimizer.update(g, state, Here(theta, lr, plan.objective, batch))
        step = ", 1" * rule.trip.random
        check = (
            f"dict(move={rule.name}(point.copy(), gradient(point{step}), {{}}, {lr}{step}) - point)"
        )
        return Piece(lines, label(optimizer), lesson, check, {"move": move})
    for t in range(1, TRIED_STEP + 1):
        g = optimizer.decayed(np.cos(t * point + 1), theta)
        move, state = optimizer.update(g, state, Here(theta, lr, plan.objective, Batch()))
        theta = theta + move
    names = {} if isinstance(optimizer, Rule) else optimizer.memory_names
    names = names | ({} if text else {"u": "adam_m", "v": "adam_v"})
    pairs = zip(rule.memory, rule.remembered, strict=True)
    expected = {shown: state[names.get(name, name)] for shown, name in pairs}
    check = f"three_steps({rule.name}, {rule.memory}, counts={rule.counts})"
    return Piece(lines, label(optimizer), lesson, check, expected | {"move": theta - point})
