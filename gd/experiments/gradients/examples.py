"""Worked examples for the Gradients page, each named for what it shows."""

from gd.experiments.presets import Examples

EXAMPLES: Examples = {
    "Too large a rate bounces out of a bowl": {
        "part": "ball",
        "curve": "x^2",
        "drop": -1.5,
        "lr": 1.05,
        "ball_steps": 14,
    },
    "Stuck in the higher valley": {"part": "ball", "drop": 5.8},
    "Momentum carries the ball over the hill": {
        "part": "ball",
        "drop": 5.8,
        "momentum": 0.7,
        "ball_steps": 130,
    },
    "The slope of x² is 2x": {
        "part": "derivative",
        "function": "x^2",
        "x": 0,
        "half_width": 10,
    },
    "A gradient points straight uphill": {
        "part": "plane",
        "formula": "x^2 + y^2",
        "start": (-4, 3),
        "half_width": 8,
    },
    "Fitting a line, all the way to the best": {
        "part": "line",
        "intercept": 1,
        "slope": 1,
        "steps": 5000,
    },
    "Round-off wins: eˣ at 1, with h = 1e-12": {
        "part": "slope",
        "function": "exp(x)",
        "x": 1,
        "h": 1e-12,
        "half_width": 1.5,
        "quotient": "central",
    },
    "Hills and hollows": {"part": "plane", "formula": "sin(x) cos(y)", "start": (-0.6, 0.6)},
}
