"""Each usual slip is named, and a right answer written another way passes."""

import math

import numpy as np
import pytest

import gd

X = np.random.default_rng(0).normal(size=(7, 3))
Y = X @ [1, -2, 0.5] + 1
AT = [0.3, 0.1, -0.4]


def mse(w):
    return np.mean((X @ w - Y) ** 2)


def slope(w):
    return 2 * X.T @ (X @ w - Y) / 7


@pytest.mark.parametrize(
    ("f", "grad", "at"),
    [
        (mse, slope, AT),
        (mse, lambda w: [np.mean(2 * (X @ w - Y) * column) for column in X.T], AT),
        (mse, lambda w: slope(w).astype(np.float32)[:, None], AT),
        (math.log, lambda x: 1 / x, 1e-9),
        (lambda v: 1e9 + v @ v, lambda v: 2 * v, [1, 2]),
        (lambda w: np.sum(np.tanh(X @ w)), lambda w: X.T @ np.cosh(X @ w) ** -2, np.eye(3, 2)),
        (lambda v: np.maximum(v, 0).sum(), lambda v: v > 0, [0, 1, -1]),
    ],
)
def test_a_right_gradient_passes(f, grad, at):
    assert gd.check_gradient(f, grad, at).ok


@pytest.mark.parametrize(
    ("grad", "words"),
    [
        (lambda w: -slope(w), "The sign is wrong."),
        (lambda w: slope(w) * [1, -1, 1], "Entry 1 differs.*sign is wrong. 1 of the 3"),
        (lambda w: slope(w) / 2, "factor of two is missing"),
        (lambda w: slope(w) * 2, "factor of two too many"),
        (lambda w: slope(w) / -2, "sign is wrong. A factor of two"),
        (lambda w: slope(w) * 7, "a sum over 7 rows, where f takes their mean"),
        (lambda w: slope(w) / 7, "a mean over 7 rows"),
        (lambda w: slope(w) * 3.5, "3.5 times too large"),
        (lambda w: slope(w)[::-1], "wrong order"),
        (lambda w: slope(w) * [1, 1, 0], "Entry 2.*left out"),
        (lambda w: slope(w) + 0.001, r"the slope of f is -?[\d.]+\.$"),
        (lambda w: slope(w) * np.nan, "not a finite number"),
        (lambda w: slope(w)[:2], r"shape \(2,\)"),
    ],
)
def test_a_slip_in_a_gradient_is_named(grad, words):
    assert_names(gd.check_gradient(mse, grad, AT), words)


def assert_names(marking, words):
    assert not marking.ok
    with pytest.raises(AssertionError, match=words):
        raise AssertionError(str(marking))


def test_both_numbers_are_given_and_a_level_point_proves_little():
    assert "gives 12, but the slope of f is 27" in str(
        gd.check_gradient(lambda x: x**3, lambda x: 4 * x, 3)
    )
    assert "Try another point" in str(gd.check_gradient(lambda x: x * x, lambda x: -x, 0))


def adam(sign=-1, corrected=(1, 1), inside=False, kept="mvt", share=0.1, first=1):
    def step(theta, g, state):
        t = state.get("t", first - 1) + 1
        m = 0.9 * state.get("m", 0) + share * g
        v = 0.999 * state.get("v", 0) + 0.001 * g**2
        state.update(
            {name: value for name, value in zip("mvt", (m, v, t), strict=True) if name in kept}
        )
        m, v = m / (1 - corrected[0] * 0.9**t), v / (1 - corrected[1] * 0.999**t)
        return theta + sign * 0.1 * m / (np.sqrt(v + 1e-8) if inside else np.sqrt(v) + 1e-8)

    return step


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (adam(sign=1), "Step 1.*goes to 1.1, but Adam takes it to 0.9. The sign is wrong.$"),
        (adam(sign=-2), "factor of two"),
        (adam(corrected=(0, 0)), "The bias correction is missing.$"),
        (adam(corrected=(1, 0)), "bias correction of v is missing"),
        (adam(inside=True), "ε is inside the root"),
        (adam(inside=True, corrected=(0, 0), sign=1), "correction is missing. ε is inside.*sign"),
        (adam(kept=""), "Step 2.*memory is not kept"),
        (adam(kept="vt"), "memory m is not kept"),
        (adam(kept="mv"), "is t kept"),
        (adam(share=1), "a sum where the rule keeps a mean"),
        (gd.Adam(0.03), "3.3333 times too small. Is the rate 0.1"),
        (lambda theta, g, state: theta, "never moves"),
        (lambda theta, g, state: adam()(theta, g, state) - theta, "gives the move"),
        (adam(first=0), "t counts from 1"),
        (gd.Adam(0.1, eps=1e-7), "look at ε"),
        (gd.Rule("m = 0.9 m + g; theta = theta - lr m", 0.1), "steps of Momentum"),
        (gd.Adam(0.1, (0.9, 0.99)), "Step 2 differs"),
        (gd.AdamW(0.1), "steps of AdamW"),
        (gd.Adam(0.1, amsgrad=True), "differs"),
    ],
)
def test_a_slip_in_adam_is_named(step, words):
    assert_names(gd.check_optimizer(step, like=gd.Adam(lr=0.1)), words)


@pytest.mark.parametrize(
    ("text", "like", "words"),
    [
        ("m = .9 m + .1 g; theta -= lr m", gd.SGD(0.1, 0.9), "a mean where the rule keeps a sum"),
        ("theta -= lr g", gd.SGD(0.1, 0.9), "memory is not kept"),
        ("s = .99 s + .01 g^2; theta -= lr g / sqrt(s + 1e-8)", gd.RMSprop(0.1), "inside the root"),
        ("s = .99 s + g^2; theta -= lr g / (sqrt(s) + 1e-8)", gd.RMSprop(0.1), "a sum where"),
        ("s += g^2; theta -= lr g / sqrt(s + 1e-10)", gd.Adagrad(0.1), "inside the root"),
    ],
)
def test_a_slip_in_a_typed_rule_is_named(text, like, words):
    assert_names(gd.check_optimizer(gd.Rule(text, 0.1), like), words)


def heavy_ball(theta, g, state):
    last, state["last"] = state.get("last", theta), theta
    return list(theta - 0.1 * g + 0.9 * (theta - last))


@pytest.mark.parametrize(
    ("step", "like"),
    [
        (adam(), gd.Adam(0.1)),
        (heavy_ball, gd.SGD(0.1, 0.9)),
        (gd.Rule("v = 0.9 v - lr g; theta += v", 0.1), gd.SGD(0.1, 0.9)),
        (
            gd.Rule("u = v; v = .9 v - lr g; theta += 1.9 v - .9 u", 0.1),
            gd.SGD(0.1, 0.9, nesterov=True),
        ),
        (
            gd.Rule(
                "m += .1 (g - m); v += .001 (g g - v); a = lr sqrt(1 - .999^t) / (1 - .9^t)\n"
                "theta -= a m / (sqrt(v) + 1e-8)",
                0.001,
            ),
            gd.Adam(),
        ),
    ],
)
def test_a_right_rule_written_another_way_passes(step, like):
    assert gd.check_optimizer(step, like).ok


def test_each_built_in_rule_passes_typed_and_fails_at_twice_the_rate(writable):
    assert gd.check_optimizer(gd.Rule(writable.maths(), writable.lr), like=writable)
    assert_names(gd.check_optimizer(writable.changed(lr=2 * writable.lr), writable), "of two")
    assert not gd.check_optimizer(gd.Rule("theta = theta - g^3"), like=writable)


def test_what_cannot_be_compared_is_refused():
    for like in gd.LBFGS(), gd.Muon(), "adam":
        with pytest.raises(ValueError, match="needs only gradients"):
            gd.check_optimizer(adam(), like)


def test_a_right_rule_at_another_rate_is_not_only_blamed_for_a_slip_that_looks_the_same():
    sentence = gd.check_optimizer(adam(), like=gd.Adam(0.01)).sentence
    assert sentence.endswith("Or is its rate 0.1, and not 0.01?")
