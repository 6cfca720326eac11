"""Lessons on losses and networks."""

from dataclasses import replace

import numpy as np

from gd.arrays import Array
from gd.diagnosis import layer_health
from gd.experiments import Fit, NetworkExperiment
from gd.lessons.lesson import Lesson, Plot
from gd.models.initialisation import initial_weights
from gd.training.run import Run


def accuracy(fit: Fit, theta: Array | None = None) -> Array:
    """The share of training rows that are right, along the path or for these parameters."""
    x, y, _ = fit.objective.data
    outputs = fit.objective.outputs(fit.run.path if theta is None else theta, x)
    return (fit.problem.answers(outputs) == y[:, 0]).mean(-1)


def steps_to_learn(fit: Fit) -> int | None:
    learned = np.flatnonzero(accuracy(fit) >= 0.95)
    return int(fit.run.path_steps[learned[0]]) if len(learned) else None


def weight_sizes(fit: Fit) -> Array:
    """The length of the weight vector halfway through the run, and at its end."""
    halfway = fit.run.path[np.searchsorted(fit.run.path_steps, fit.run.steps / 2)]
    return np.linalg.norm([halfway, fit.run.theta] * fit.objective.network.is_weight, axis=-1)


# This seed draws first weights that put both blobs firmly in the wrong class.
_WRONG_START = NetworkExperiment(
    dataset="blobs",
    noise=0,
    size=100,
    hidden=(),
    initialisation="large",
    seed=47,
    optimizer="sgd",
    lr=0.3,
    batch_size=0,
    epochs=1000,
    validation=0,
)


def _cross_entropy(entropy: Fit, squared: Fit, held: Fit) -> str:
    logit, label = np.array([[6.0]]), np.array([[0.0]])
    strong, weak = (
        fit.objective.criterion.gradient(logit, label).item() for fit in (entropy, squared)
    )
    slow = steps_to_learn(squared)
    free, bounded = weight_sizes(entropy), weight_sizes(held)
    return (
        f"Cross-entropy has the classes right after {steps_to_learn(entropy)} steps; squared error "
        f"{f'needs {slow:,}' if slow else 'does not get there'}. At a confidently wrong logit of "
        f"{logit.item():g}, the sigmoid is so flat that squared error's gradient is "
        f"{strong / weak:.0f} times smaller. But cross-entropy is never content: on classes that "
        f"separate, the weights keep growing (from {free[0]:.2f} to {free[1]:.2f} in the second "
        f"half), unless an L2 penalty holds them ({bounded[0]:.2f} and {bounded[1]:.2f})."
    )


CROSS_ENTROPY = Lesson(
    "cross_entropy",
    "Why cross-entropy",
    "This model starts out sure of itself, and wrong. Which loss corrects it sooner?",
    ("Cross-entropy", "Squared error", "They take about as long"),
    0,
    {
        "Cross-entropy": _WRONG_START,
        "Squared error": _WRONG_START.changed(loss="squared"),
        "With L2": _WRONG_START.changed(l2=0.02),
    },
    _cross_entropy,
    pictured=2,
    dashed="With L2",
    plot=Plot("Share of rows right", accuracy, log=False),
)

_XOR = NetworkExperiment(dataset="xor4", optimizer="adam", lr=0.05, epochs=400)
TRIES = 50


def seeds_solved(units: int) -> int:
    """How many of many seeds learn XOR with this many units. They all train as one run."""
    fit = _XOR.changed(hidden=(units,)).prepare()
    network, scheme = fit.objective.network, fit.experiment.initialisation
    starts = np.array([initial_weights(network, scheme, seed) for seed in range(TRIES)], np.float32)
    ends = Run(replace(fit.run.plan, start=starts)).finish().theta
    return int((accuracy(fit, ends) == 1).sum())


def unit_gap(fit: Fit) -> float:
    """The largest difference between any two hidden units' weights."""
    return float(np.ptp(fit.weights["W1"], axis=0).max())


def _xor(line: Fit, random: Fit, equal: Fit) -> str:
    line_right, random_right, equal_right = (
        round(accuracy(fit)[-1] * fit.rows) for fit in (line, random, equal)
    )
    return (
        f"The line gets {line_right} of {line.rows} right, and no line can get them all. Random "
        f"units get {random_right}. Equal units get {equal_right}: they receive equal gradients, "
        f"so they end {unit_gap(equal):g} apart, as four copies of one unit. Two random units are "
        f"enough with luck, on {seeds_solved(2)} of {TRIES} seeds; four manage it on "
        f"{seeds_solved(4)}."
    )


XOR = Lesson(
    "xor",
    "XOR and symmetry",
    "Opposite corners belong together. Which of these can learn that: a line, four hidden units "
    "with random weights, or four that all start equal?",
    ("All three", "Both networks", "Only the random one"),
    2,
    {
        "A line": _XOR.changed(hidden=()),
        "Four random units": _XOR.changed(hidden=(4,)),
        "Four equal units": _XOR.changed(hidden=(4,), initialisation="constant"),
    },
    _xor,
    log=False,
)

_DEEP = NetworkExperiment(hidden=(32,) * 10, optimizer="sgd", lr=0.05, size=200, epochs=40)


def signal_left(fit: Fit) -> float:
    """The backward signal at the first hidden layer over that at the last, before training."""
    signal = layer_health(fit.objective, fit.run.plan.start).signal
    return float(signal[0] / signal[-2])


def dead_units(fit: Fit) -> int:
    share = layer_health(fit.objective, fit.run.theta).inactive[-1]
    return round(float(share) * fit.experiment.hidden[-1])


def _vanishing(sigmoid: Fit, relu: Fit, blasted: Fit) -> str:
    return (
        f"Each sigmoid passes back a quarter of the gradient at most. After ten layers, "
        f"{signal_left(sigmoid):.1g} of it is left, and the network gets "
        f"{sigmoid.accuracy:.0%} right. With ReLU and He's weights the factor is "
        f"{signal_left(relu):.2g}, and it gets {relu.accuracy:.0%}. ReLU has its own way to fail: "
        f"rate {blasted.experiment.lr:g} left {dead_units(blasted)} of "
        f"{blasted.experiment.hidden[-1]} units in a layer off for every row, and so beyond help."
    )


VANISHING = Lesson(
    "vanishing",
    "Gradients vanish, units die",
    "Two networks have ten layers each, one of sigmoids and one of ReLUs. "
    "Which will learn the moons?",
    ("Both", "Only the sigmoids", "Only the ReLUs"),
    2,
    {
        "Ten sigmoid layers": _DEEP.changed(activation="sigmoid"),
        "Ten ReLU layers": _DEEP.changed(activation="relu"),
        "ReLU at a huge rate": _DEEP.changed(activation="relu", hidden=(16, 16), lr=5),
    },
    _vanishing,
    plot=Plot("Share of rows right", accuracy, log=False),
)


def _overfitting(fit: Fit) -> str:
    losses = fit.validation_loss(fit.run.path)
    return (
        f"The network gets {fit.accuracy:.0%} of its {fit.objective.rows} training points right, "
        f"wrong labels and all. But its validation loss was lowest at step "
        f"{fit.run.path_steps[losses.argmin()]}, at {losses.min():.2f}, and then rose to "
        f"{losses[-1]:.2f}. From there on it was learning the noise. Early stopping keeps the "
        "weights from that best moment."
    )


OVERFITTING = Lesson(
    "overfitting",
    "Fitting is not generalising",
    "A large network gets a few points, some with the wrong label. As its training loss falls, "
    "what does its loss on the hollow, unseen points do?",
    ("It keeps falling too", "It falls, then levels off", "It falls, then climbs"),
    2,
    {
        "32 units": NetworkExperiment(
            size=80,
            flipped=0.15,
            validation=0.5,
            hidden=(32,),
            lr=0.02,
            batch_size=0,
            epochs=1500,
            seed=6,
        )
    },
    _overfitting,
    log=False,
)
