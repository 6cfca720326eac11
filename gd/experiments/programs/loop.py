"""The lines round a step that NumPy and PyTorch programs share: batches, schedule and patience."""

from typing import NamedTuple

from gd.experiments.programs.itinerary import Itinerary
from gd.experiments.programs.listing import function, indented, lines_of, number
from gd.training.schedules import Schedule

SHARES = {
    "step": "{end} ** (min(int(4 * passed), 3) / 3)",
    "exponential": "{end} ** passed",
    "inverse": "1 / (1 + (1 / {end} - 1) * passed)",
    "cosine": "{end} + (1 - {end}) * (1 + float(np.cos(np.pi * min(passed, 1)))) / 2",
}


class Dialect(NamedTuple):
    """How a program says what the shared lines need."""

    loss: str  # the training loss, as the run reports it
    watched: str = ""  # the loss that patience watches
    copy: str = "theta.copy()"  # the parameters, to keep
    restore: str = "theta = best"
    slope: str = "np.abs(g).max()"


def batches(trip: Itinerary) -> list[str]:
    if not trip.batched:
        return []
    plan, rows = trip.plan, trip.plan.objective.rows
    draw = f"integers({rows}, size={rows})" if plan.with_replacement else f"permutation({rows})"
    how = "draws the examples at random" if plan.with_replacement else "shuffles the examples"
    body = f"""
        for epoch in range({-(-trip.steps // plan.steps_per_epoch)}):  # each epoch {how}
            order = np.random.default_rng([{plan.seed}, epoch, 2]).{draw}
            for start in range(0, {rows}, {plan.batch_size}):
                yield order[start : start + {plan.batch_size}]
        """
    return function("batches", [], lines_of(body))


def schedule(trip: Itinerary) -> list[str]:
    if not isinstance(plan := trip.plan.schedule, Schedule):
        return []
    body, since = [], f"(step - {plan.warmup})" if plan.warmup else "step"
    if plan.warmup:
        body += [f"if step < {plan.warmup}:  # warm-up", f"    return (step + 1) / {plan.warmup}"]
    if plan.shape == "constant":
        body += ["return 1.0"]
    else:
        body += [f"passed = {since} / {max(plan.steps - plan.warmup, 1)}"]
        body += ["return " + SHARES[plan.shape].format(end=number(plan.final))]
    return function("schedule", ["step"], body, "The share of the rate left after so many steps.")


def rate(trip: Itinerary, lr: str) -> str:
    """The rate of step t."""
    patience = trip.plan.patience
    lr += " * schedule(t - 1)" * bool(trip.plan.schedule)
    return lr + (f" * {patience.shrink}**misses" if patience and trip.shrinks_rate else "")


def loop(trip: Itinerary, dialect: Dialect, before: list[str], step: list[str]) -> list[str]:
    """The loop round `step`, and what is printed after it."""
    if trip.plan.patience:
        before = [*before, f"best, best_t, misses = {dialect.copy}, 0, 0"]
        before += [f"lowest = {dialect.watched}"]
        step = [*step, *_review(trip, dialect)]
    if trip.to_the_bottom:
        step = [*step, f"if {dialect.slope} < 1e-8:", "    break"]
    return [*before, _heading(trip), *indented(step), *_report(trip, dialect)]


def _heading(trip: Itinerary) -> str:
    if trip.to_the_bottom:
        return "for t in range(1, 5001):  # GD Lab whitens so long a table first, to need fewer"
    counted = f"range(1, {trip.steps + 1})"
    why = "  # as many steps as the run took" * (trip.steps < trip.plan.steps)
    if not trip.batched:
        return f"for t in {counted}:{why}"
    if trip.steps % trip.plan.steps_per_epoch:
        return f"for t, rows in zip({counted}, batches()):{why}"
    return "for t, rows in enumerate(batches(), start=1):"


def _review(trip: Itinerary, dialect: Dialect) -> list[str]:
    assert trip.plan.patience
    review = lines_of(f"""
        now, misses = {dialect.watched}, misses + 1
        if now < lowest:
            best, best_t, misses, lowest = {dialect.copy}, t, 0, now
        if misses == {trip.plan.patience.epochs}:  # so many epochs with no new best
            break
        """)
    after_an_epoch = f"if t % {trip.plan.steps_per_epoch} == 0:  # the end of an epoch"
    return [after_an_epoch, *indented(review)] if trip.batched else review


def _report(trip: Itinerary, dialect: Dialect) -> list[str]:
    scale, lines = trip.plan.loss_scale, []
    factor = "" if scale == 1 else "units * " if trip.on_data else "-"
    loss = f"{factor}float({dialect.loss})"
    if factor and trip.on_data:
        lines = [f"units = {number(scale)}  # Y was standardised: this undoes that in the loss"]
    if not trip.plan.patience:
        name = "training loss" if trip.on_data else "value" if factor else "loss"
        ended = [] if trip.on_data else ['print("Final point:", *theta.tolist())']
        return [*lines, *ended, f'print("Final {name}:", {loss})']
    lines += [f"last_loss = {loss}", f"{dialect.restore}  # go back to the best epoch"]
    lines += [f'print(f"Kept step {{best_t}}: training loss", {loss})']
    if trip.stops_early:
        lines += [f'print(f"Kept step {{best_t}}: validation loss", {factor}float(lowest))']
    return [*lines, 'print(f"Last step {t}: training loss", last_loss)']
