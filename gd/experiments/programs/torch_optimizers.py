"""A run's optimizers in PyTorch: torch.optim's own where it has them, and else written out."""

from dataclasses import fields
from typing import Any

from gd.experiments.programs import loop
from gd.experiments.programs.itinerary import Itinerary, Stretch
from gd.experiments.programs.listing import indented, lines_of, number, paragraphs
from gd.experiments.programs.updates import UpdateRule, update_rules
from gd.optimizers import SGD, Adadelta, Adagrad, Adam, AdamW, Muon, RMSprop

IN_TORCH = SGD, Adagrad, RMSprop, Adadelta, Adam, AdamW  # with the same names and defaults

OWN = """
    class {name}(torch.optim.Optimizer):
        def __init__(self, parameters, lr):
            super().__init__(parameters, {{"lr": lr}})

        @torch.no_grad()
        def step(self):
            [group] = self.param_groups
    """


class TorchOptimizers:
    def __init__(self, trip: Itinerary, parameters: str) -> None:
        self.trip, self.parameters, self.rules = trip, parameters, update_rules(trip)
        self.varies = len(self.rules) > 1 or trip.shrinks_rate  # more than a scheduler knows of

    def definitions(self) -> list[str]:
        own = [rule for rule in dict.fromkeys(self.rules.values()) if not _is_in_torch(rule)]
        helpers = dict.fromkeys(tuple(rule.helper("torch")) for rule in own)
        classes = [paragraphs(rule.definition("torch"), self._class(rule)) for rule in own]
        return paragraphs(*helpers, *classes)

    def _class(self, rule: UpdateRule) -> list[str]:
        lines = lines_of(OWN.format(name=_class_name(rule)))
        if rule.optimizer.searches:
            call = rule.call('group["lr"]', theta="theta", g="g")
            step = lines_of(f"""
                memory = group.setdefault("memory", {{}})
                theta = nn.utils.parameters_to_vector(group["params"])
                g = nn.utils.parameters_to_vector([p.grad for p in group["params"]])
                nn.utils.vector_to_parameters({call}, group["params"])
                """)
            why = "A search looks at the loss, of all the parameters as one vector."
        else:
            call = rule.call('group["lr"]', 'group["t"]', "p.clone()", "p.grad")
            kept = "".join(f', state["{name}"]' for name in rule.memory)
            each = ["state = self.state[p]"] * bool(kept)
            each += [f'{m} = state.get("{m}", torch.zeros_like(p))' for m in rule.memory]
            step = ['group["t"] = group.get("t", 0) + 1'] * rule.counts
            step += ['for p in group["params"]:', *indented([*each, f"p[:]{kept} = {call}"])]
            why = "torch.optim does not have this rule."
            if isinstance(rule.optimizer, Muon):
                why = "torch.optim.Muon rounds to bfloat16 and takes no biases. This is optax's."
        return [lines[0], f'    """{why}"""', "", *lines[1:], *indented(indented(step))]

    def _made(self, stretch: Stretch) -> str:
        rule = self.rules[stretch]
        name = f"torch.optim.{type(rule.optimizer).__name__}"
        if not _is_in_torch(rule):
            name = _class_name(rule)
        return f"optimizer = {name}({self.parameters}, {_options(stretch, rule)})"

    def before(self) -> list[str]:
        lines = [self._made(self.trip.stretches[0])]
        if self.varies:
            return [*lines, f"lr = {number(self.trip.stretches[0].optimizer.lr)}"]
        scheduler = "scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule)"
        return lines + [scheduler] * bool(self.trip.plan.schedule)

    def changes(self) -> list[str]:
        lines = []
        for stretch in self.trip.stretches[1:]:
            optimizer, new = stretch.optimizer, [f"lr = {number(stretch.optimizer.lr)}"]
            if stretch.first == stretch.memory_from:
                new += [self._made(stretch)]
            elif _is_in_torch(self.rules[stretch]) and (tuning := _tuning(optimizer, True)):
                new += [f"optimizer.param_groups[0].update({', '.join(tuning)})"]
            lines += [f"if t == {stretch.first}:", *indented(new)]
        rate = f'optimizer.param_groups[0]["lr"] = {loop.rate(self.trip, "lr")}'
        return lines + [rate] * self.varies

    def step(self) -> list[str]:
        clip, lines = self.trip.plan.clip, []
        if clip:
            lines += [f"nn.utils.clip_grad_norm_({self.parameters}, {number(clip)})"]
        scheduled = bool(self.trip.plan.schedule) and not self.varies
        return [*lines, "optimizer.step()", *["scheduler.step()"] * scheduled]


def _class_name(rule: UpdateRule) -> str:
    return rule.name.title().replace("_", "").replace("Lbfgs", "LBFGS")


def _is_in_torch(rule: UpdateRule) -> bool:
    return type(rule.optimizer) in IN_TORCH


def _options(stretch: Stretch, rule: UpdateRule) -> str:
    tuning = _tuning(stretch.optimizer) if _is_in_torch(rule) else []
    return ", ".join([f"lr={number(stretch.optimizer.lr)}", *tuning])


def _tuning(optimizer: Any, whole: bool = False) -> list[str]:
    """Its settings beside the rate: all of them, or those that are not the default."""
    values = {field: getattr(optimizer, field.name) for field in fields(optimizer)}
    plain = isinstance(optimizer, SGD) and not optimizer.momentum  # PyTorch would refuse Nesterov
    return [
        f"{field.name}={_literal(value and not plain if field.name == 'nesterov' else value)}"
        for field, value in values.items()
        if field.name != "lr" and (whole or value != field.default)
    ]


def _literal(value: Any) -> str:
    if isinstance(value, tuple | list):
        return f"({', '.join(map(number, value))})"
    return str(value) if isinstance(value, bool) else number(value)
