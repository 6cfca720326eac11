"""The optimizers that are more than a few lines of maths.

The searches use only `@` and arithmetic, so the same lines serve arrays and tensors.
"""

from gd.experiments.programs.listing import lines_of, number
from gd.optimizers import LBFGS, Backtracking, Muon, Optimizer, StepSearch

BACKTRACK = '''
    def backtrack(theta, g, direction, size{t}, shrink=0.5):
        """Shrink a step until the loss falls by a fair share of what the slope promises."""
        here, slope, eps = loss(theta), g @ direction, {eps}
        blur = eps**0.5 * (abs(here) + abs(g) @ abs(theta))
        for _ in range(200):
            landing = theta + size * direction
            change = loss(landing) - here
            if -blur <= change <= 16 * eps * abs(here):  # lost in round-off, but the slope tells
                if gradient(landing{t}) @ direction <= -0.9 * slope:
                    return size
            elif change <= 1e-4 * size * slope:
                return size
            size = size * shrink
        return 0.0
    '''

BEST_OF = '''
    def {name}(theta, g, memory, lr{t}):
        """Try each step size, and take the one that lands lowest."""
        lowest, best = loss(theta), 0
        for size in {sizes}:
            there = loss(theta - lr * size * g)
            if there < lowest:
                lowest, best = there, lr * size
        theta = theta - best * g  #? from theta, g and best
        return theta
    '''

BACKTRACKING = '''
    def {name}(theta, g, memory, lr{t}):
        """Steepest descent. It tries twice the last step size first."""
        first = min(2 * memory["size"], 1e30) if memory else lr
        size = memory["size"] = backtrack(theta, g, -g, first{t}, shrink={shrink})
        theta = theta - size * g  #? from theta, g and size
        return theta
    '''

L_BFGS = '''
    def {name}(theta, g, memory, lr{t}):
        """L-BFGS: learn the curvature from how recent moves s changed the gradient, by y."""
        if not g @ g > 0:
            return theta
        pairs, scale = memory.get("pairs", []), 1 / {np}.sqrt(g @ g)
        if memory:
            s, y = memory["s"], g - memory["g"]
            if s @ y > 1e-10 * {np}.sqrt(s @ s) * {np}.sqrt(y @ y):  # it bends up, as a bowl does
                pairs, scale = [*pairs, (s, y, 1 / (s @ y))][-{history}:], (s @ y) / (y @ y)
            else:
                pairs, scale = [], 2 * {np}.sqrt(s @ s) / {np}.sqrt(g @ g)
        direction = -g  #? downhill; the two loops then multiply it by the inverse curvature
        weights = []
        for s, y, rho in reversed(pairs):
            weights.append(rho * (s @ direction))
            direction = direction - weights[-1] * y
        direction = scale * direction
        for (s, y, rho), weight in zip(pairs, reversed(weights)):
            direction = direction + (weight - rho * (y @ direction)) * s
        direction = {np}.where({np}.isfinite(direction), direction, 0)  # 1 / (s @ y) can overflow
        size = backtrack(theta, g, direction, lr{t})
        # The slopes here and on landing say where the slope would reach zero: try that far.
        fall = (g - gradient(theta + size * direction{t})) @ direction
        stretch = min(max(g @ direction / fall, 0.1), 1e3) if fall < 0 else 2
        size = backtrack(theta, g, direction, size * stretch{t})
        memory.update(pairs=pairs, s=size * direction, g=g)
        theta = theta + size * direction  #? from theta, direction and size
        return theta
    '''

ORTHOGONALISE = '''
    def orthogonalise(M):
        """Newton-Schulz: keep a matrix's directions, and push its singular values towards 1."""
        if M.shape[0] > M.shape[1]:
            return orthogonalise(M.T).T
        M = M / ({library}.linalg.norm(M, axis=(0, 1)) + {eps})
        for _ in range({rounds}):
            square = M @ M.T
            M = 3.4445 * M + (-4.775 * square + 2.0315 * square @ square) @ M
        return M
    '''


def search(optimizer: Optimizer, name: str, library: str, t: str) -> list[str]:
    if isinstance(optimizer, LBFGS):
        return lines_of(L_BFGS.format(name=name, t=t, history=optimizer.history_size, np=library))
    if isinstance(optimizer, StepSearch):
        return lines_of(BEST_OF.format(name=name, t=t, sizes=list(map(float, optimizer.sizes))))
    assert isinstance(optimizer, Backtracking)
    return lines_of(BACKTRACKING.format(name=name, t=t, shrink=number(optimizer.shrink)))


def helper(optimizer: Optimizer, library: str, t: str) -> list[str]:
    """The function that this optimizer's own one calls, if any."""
    if isinstance(optimizer, Muon):
        eps, rounds = number(optimizer.eps), optimizer.ns_steps
        return lines_of(ORTHOGONALISE.format(library=library, eps=eps, rounds=rounds))
    if isinstance(optimizer, LBFGS | Backtracking):
        return lines_of(BACKTRACK.format(t=t, eps=f"{library}.finfo(g.dtype).eps"))
    return []


def muon_lines(muon: Muon, in_torch: bool) -> list[str]:
    """In NumPy theta is all the parameters, and in PyTorch one tensor of them."""

    def corrected(m: str, beta: str) -> str:
        ahead = f"{beta} / (1 - {beta} ** (t + 1)) * {m} + (1 - {beta}) / (1 - {beta}**t) * g"
        return ahead if muon.nesterov else f"{m} / (1 - {beta}**t)"

    def decay(share: float, of: str) -> str:
        return f" + {number(share)} * {of}" * bool(share)

    numbers = ", ".join(map(number, [muon.momentum, *muon.adam_betas, muon.eps]))
    step = "max(1, M.shape[0] / M.shape[1]) ** 0.5 * orthogonalise(M)"
    root = f"{'torch' if in_torch else 'np'}.sqrt(v / (1 - beta2**t))"
    lines = lines_of(f"""
        beta, beta1, beta2, eps = {numbers}
        # Biases take Adam's step.
        u = beta1 * u + (1 - beta1) * g
        v = beta2 * v + (1 - beta2) * g**2
        u_hat = {corrected("u", "beta1")}
        direction = u_hat / ({root} + eps){decay(muon.adam_weight_decay, "theta")}
        # Weight matrices take the momentum, with its singular values evened out.
        m = beta * m + (1 - beta) * g  #? the moving average of g, which fades by beta
        {"M" if in_torch else "m_hat"} = {corrected("m", "beta")}
        """)
    if in_torch:
        lines += [
            "if theta.ndim == 2:",
            f"    direction = {step}{decay(muon.weight_decay, 'theta')}",
        ]
    else:
        lines += ["for D, M, W in zip(matrices(direction), matrices(m_hat), matrices(theta)):"]
        lines += [f"    D[:] = {step}{decay(muon.weight_decay, 'W')}"]
    return [*lines, "theta = theta - lr * direction  #? from theta, direction and lr"]
