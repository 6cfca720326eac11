"""Each activation, loss and normalisation of gd.models, in NumPy's words and in PyTorch's.

The NumPy lines do the arithmetic of gd.models in its order, so that they round as it does.
"""

from typing import NamedTuple

from gd.models import losses, modules

HELPERS = {
    "sigmoid": """
        def sigmoid(h):
            return 0.5 + 0.5 * np.tanh(0.5 * h)  # 1 / (1 + exp(-h)), but it cannot overflow
        """,
    "softmax": """
        def softmax(h):
            grown = np.exp(h - h.max(axis=0))  # the shift cancels out, and exp cannot overflow
            return grown / grown.sum(axis=0)
        """,
    "leaky_relu": """
        def leaky_relu(h):
            return np.maximum(h, 0.01 * h)
        """,
    "gelu": """
        def gate(h):
            return sigmoid(2 * 0.7978845608028654 * h * (1 + 0.044715 * h * h))

        def gelu(h):
            return h * gate(h)

        def gelu_slope(h):
            s = gate(h)
            return s + 2 * h * s * (1 - s) * 0.7978845608028654 * (1 + 3 * 0.044715 * h * h)
        """,
}


class Bend(NamedTuple):
    """An activation. Its input is {h}, and its output {a}."""

    value: str
    slope: str
    torch: str
    maths: str


BENDS = {
    modules.Tanh: Bend(
        "np.tanh({h})", "(1 - {a}**2)", "nn.Tanh()", r"$f = \tanh$, and its slope is $1 - a^2$"
    ),
    modules.ReLU: Bend(
        "np.maximum({h}, 0)",
        "({a} > 0)",
        "nn.ReLU()",
        r"$f(h) = \max(h, 0)$, and its slope is 1 where $a > 0$, and else 0",
    ),
    modules.LeakyReLU: Bend(
        "leaky_relu({h})",
        "np.where({a} > 0, 1, np.float32(0.01))",
        "nn.LeakyReLU()",
        "$f$ is `leaky_relu`, and its slope is 1 where $a > 0$, and else 0.01",
    ),
    modules.GELU: Bend(
        "gelu({h})",
        "gelu_slope({h})",
        'nn.GELU(approximate="tanh")',
        "$f$ is `gelu`, and its slope is `gelu_slope(h)`",
    ),
    modules.Sigmoid: Bend(
        "sigmoid({h})",
        "({a} * (1 - {a}))",
        "nn.Sigmoid()",
        "$f$ is `sigmoid`, and its slope is $a(1 - a)$",
    ),
    modules.Activation: Bend("{h}", "", "", "$f(h) = h$, and its slope is 1"),
}


class Wrongness(NamedTuple):
    """A loss, of the outputs `out` and the targets `y`."""

    each: str  # for each example
    slope: str  # of that, for `out`
    torch: str  # the mean
    maths: str
    slope_maths: str
    before_each: str = ""
    before_slope: str = ""


def wrongness(loss: losses.Loss, outputs: int) -> Wrongness:
    return (ONE_OUTPUT if outputs == 1 else SEVERAL_OUTPUTS)[type(loss)]


ONE_OUTPUT = {
    losses.SquaredError: Wrongness(
        "(out - y) ** 2 / 2",
        "(out - y)",
        "F.mse_loss(out, y) / 2",
        r"half the squared error, $\tfrac12 (out - y)^2$",
        "$out - y$",
    ),
    losses.AbsoluteError: Wrongness(
        "np.abs(out - y)",
        "np.sign(out - y)",
        "F.l1_loss(out, y)",
        "the absolute error, $|out - y|$",
        "the sign of $out - y$",
    ),
    losses.Huber: Wrongness(
        "np.where(error <= 1, error**2 / 2, error - 0.5)",
        "np.clip(out - y, -1, 1)",
        "F.huber_loss(out, y)",
        r"Huber's: $\tfrac12 e^2$ for an error $e$ up to 1, and $e - \tfrac12$ beyond",
        "$out - y$, cut off at $-1$ and 1",
        before_each="error = np.abs(out - y)",
    ),
    losses.CrossEntropy: Wrongness(
        "np.logaddexp(0, (1 - 2 * y) * out)",
        "(sigmoid(out) - y)",
        "F.binary_cross_entropy_with_logits(out, y)",
        r"the cross-entropy, $-\log p$, where $p$ is the probability given to the right class: "
        r"$\sigma(out)$ if $y = 1$, and $1 - \sigma(out)$ if $y = 0$",
        r"$\sigma(out) - y$",
    ),
    losses.SquaredProbability: Wrongness(
        "(sigmoid(out) - y) ** 2 / 2",
        "(p - y) * p * (1 - p)",
        "F.mse_loss(out.sigmoid(), y) / 2",
        r"half the squared error of the probability $p = \sigma(out)$",
        r"$(p - y)\,p\,(1 - p)$",
        before_slope="p = sigmoid(out)",
    ),
}

SEVERAL_OUTPUTS = {
    losses.CrossEntropy: Wrongness(
        "np.log(np.exp(out).sum(axis=0)) - (y * out).sum(axis=0)",
        "(softmax(out) - y)",
        "F.cross_entropy(out, y)",
        r"the cross-entropy, $-\log p$, where $p$ is the softmax of `out` at the right class. "
        "`y` is 1 there, and 0 elsewhere",
        r"$\operatorname{softmax}(out) - y$",
        before_each="out = out - out.max(axis=0)  # the same probabilities, and no overflow",
    ),
    losses.SquaredProbability: Wrongness(
        "((softmax(out) - y) ** 2).sum(axis=0) / 2",
        "p * (p - y - (p * (p - y)).sum(axis=0))",
        "((out.softmax(dim=1) - y) ** 2).sum(dim=1).mean() / 2",
        r"half the squared error of $p = \operatorname{softmax}(out)$, summed over the classes",
        r"$p\,(p - y - \sum_k p_k (p_k - y_k))$",
        before_slope="p = softmax(out)",
    ),
}

NORMALISE = '''
    def normalise(h{measured}):
        """{doc}"""
        spread = np.sqrt({rows}.var(axis={axis}, keepdims=True) + 1e-5)
        return (h - {rows}.mean(axis={axis}, keepdims=True)) / spread, spread

    def normalise_backward(dn, n, spread):
        """h reaches the loss three ways: directly, through the mean, and through the spread."""
        through_mean = dn.mean(axis={axis}, keepdims=True)
        through_spread = n * (dn * n).mean(axis={axis}, keepdims=True)
        return (dn - through_mean - through_spread) / spread
    '''
NORMALISED = {
    "batch": (1, "Batch norm: each unit gets a mean of 0 and a variance of 1, over the examples."),
    "layer": (0, "Layer norm: each example gets a mean of 0 and a variance of 1, over the units."),
}

DROPOUT = '''
    def dropout(a, random):
        """In training, a mask that silences some units at random, and scales up the rest."""
        if random is None:
            return 1
        return (random.random(a.shape, np.float32) >= {share}) / np.float32(1 - {share})
    '''
