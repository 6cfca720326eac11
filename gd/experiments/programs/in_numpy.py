"""The NumPy program, in pieces: the script joins them, and the exercise makes each a cell."""

from itertools import pairwise

from gd.experiments.programs import exercises, loop
from gd.experiments.programs.itinerary import Itinerary, Stretch
from gd.experiments.programs.listing import Piece, function, indented, listed, number, paragraphs
from gd.experiments.programs.model import ModelToWrite
from gd.experiments.programs.passes import PassWriter
from gd.experiments.programs.surface import Walk
from gd.experiments.programs.updates import UpdateRule, update_rules
from gd.optimizers import Muon


def on_data(model: ModelToWrite) -> list[Piece]:
    trip, passes = model.trip, PassWriter(model)
    given = model.given('data["X"]', 'data["Y"]', "column")
    given += ['theta = data["theta"]  # the first weights and biases, all in one vector']
    tools = [passes.helpers(), passes.unpack()]
    if any(isinstance(stretch.optimizer, Muon) for stretch in trip.stretches):
        weights = [*passes.unpacked, *listed("return ", passes.weights, brackets="[]")]
        tools.append(function("matrices", ["theta"], weights))
    batch = "X[:, rows], Y[:, rows]" if trip.batched else "X, Y"
    reported = "X[:, sample], Y[:, sample]" if model.sampled else "X, Y"
    watched = "validation_loss(theta)" if trip.stops_early else "loss(theta, X, Y)"
    dialect = loop.Dialect(f"loss(theta, {reported})", watched)
    return [
        Piece(paragraphs(["import numpy as np"], given, *tools)),
        *exercises.of_passes(passes),
        *_training(trip, dialect, f"theta, {batch}", passes.validation_loss() * trip.stops_early),
    ]


def on_a_surface(walk: Walk) -> list[Piece]:
    given = paragraphs(["import numpy as np"], walk.given(False), walk.loss(False))
    training = _training(walk.trip, loop.Dialect("loss(theta)"), "theta", [])
    return [Piece(given), exercises.of_walk(walk), *training]


def _training(trip: Itinerary, dialect: loop.Dialect, at: str, more: list[str]) -> list[Piece]:
    rules = update_rules(trip)
    distinct = list(dict.fromkeys(rules.values()))
    helpers = dict.fromkeys(tuple(rule.helper("np")) for rule in distinct)
    step = [f"g = gradient({at}{trip.noise_argument})"]
    if clip := trip.plan.clip:
        step += [f"g = g * min(1, {number(clip)} / (np.linalg.norm(g) + 1e-6))  # clipping"]
    before = _fresh_memory(rules, 1)
    if len(rules) == 1:
        step += _step(trip, *next(iter(rules.items())))
    else:
        for stretch in trip.stretches[1:]:
            if stretch.first == stretch.memory_from and (
                new := _fresh_memory(rules, stretch.first)
            ):
                step += [f"if t == {stretch.first}:", *indented(new)]
        for i, (stretch, following) in enumerate(pairwise(trip.stretches)):
            step += [f"{'elif' if i else 'if'} t < {following.first}:"]
            step += indented(_step(trip, stretch, rules[stretch]))
        step += ["else:", *indented(_step(trip, trip.stretches[-1], rules[trip.stretches[-1]]))]
    tools = more, loop.batches(trip), loop.schedule(trip)
    return [
        Piece(paragraphs(*helpers)),
        *map(exercises.of_update, distinct),
        Piece(paragraphs(*tools, loop.loop(trip, dialect, before, step)), "Training"),
    ]


def _fresh_memory(rules: dict[Stretch, UpdateRule], first: int) -> list[str]:
    sharing = [rule for stretch, rule in rules.items() if stretch.memory_from == first]
    if sharing[0].optimizer.searches:
        return ["memory = {}"]
    names = dict.fromkeys(name for rule in sharing for name in rule.memory)
    if len(names) > 2:
        return [f"{name} = np.zeros_like(theta)" for name in names]
    return [f"{', '.join(names)} = {', '.join(['np.zeros_like(theta)'] * len(names))}"] * bool(
        names
    )


def _step(trip: Itinerary, stretch: Stretch, rule: UpdateRule) -> list[str]:
    since = 0 if rule.optimizer.searches else stretch.memory_from - 1
    lr = loop.rate(trip, number(stretch.optimizer.lr))
    call = rule.call(f"lr={lr}", f"t=t - {since}" if since else "t=t")
    return [f"{', '.join(['theta', *rule.memory])} = {call}"]
