"""An answer's text, with its quotes such as {bold.steps}. A quote is looked up, and never run."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from gd.diagnosis.verdict import number
from gd.experiments import BackpropExperiment, Fit, GradientsExperiment, Race, SurfaceExperiment
from gd.experiments.backprop.experiment import Backprop, WorkedExpression
from gd.experiments.gradients.ball import Ball
from gd.experiments.gradients.experiment import Descent, Graph, Plane
from gd.experiments.settings import Settings
from gd.lessons.lesson import blaming
from gd.lessons.measures import MEASURES, Share

MOST_QUOTES = 60
_CODE_OR_MATHS = re.compile(r"(`[^`]*`|\\\$|\$\$.+?\$\$|\$[^$]+\$)", re.DOTALL)
_BRACED = re.compile(r"\{\s*([^{}.\\]+?)\.([^\W\d][^{}]*?)\s*\}")
_AFTER_THE_RUN = re.compile(r"(?:(\w+)\.)?(\w+)(?:\(([^()]*)\))?(?::(.*))?")
_FORMAT = re.compile(r",?(\.\d{1,2})?[efg%]?")
_MARKUP = re.compile(r"[][\\`*_<>#$~|&{}]")


class Quote(NamedTuple):
    text: str
    run: int
    rival: str | None
    name: str  # of a measurement or, failing that, of a setting
    arguments: tuple[Any, ...]
    form: str
    in_maths: bool

    def taken(self, result: Any) -> Any:
        if self.rival:
            runs = {self.rival: result.runs[self.rival]}
            lr = runs[self.rival].plan.optimizer.lr
            rival = result.experiment.changed(optimizer=self.rival, lr=lr, tuning=())
            result = replace(result, experiment=rival, runs=runs)
        if (measure := MEASURES.get(self.name)) and isinstance(result, measure.of):
            with np.errstate(all="ignore"):
                return measure.take(result, *self.arguments)
        setting, value = (
            result.experiment.declared()[self.name],
            getattr(result.experiment, self.name),
        )
        if isinstance(value, Real) and not isinstance(value, bool):
            return value if self.form or isinstance(value, int) else f"{value:g}"
        return "none" if value in (None, (), "") else setting.kind.text(value)

    def written(self, result: Any) -> str:
        try:
            value = self.taken(result)
        except ValueError as error:
            raise ValueError(f"{self.text} cannot be measured. {error}") from None
        text = spelled(value, self.form)
        if not self.in_maths:
            return _MARKUP.sub(r"\\\g<0>", text)
        if isinstance(value, str | None) and not re.fullmatch(r"[-+\d., e]*", text):
            return rf"{{\text{{{_MARKUP.sub(' ', text)}}}}}"
        text = re.sub(r"e\+?(-?)0*(\d+)", r"\\times 10^{\1\2}", text)
        return "{" + re.sub(r",(?=\d)", "{,}", text).replace("%", r"\%") + "}"


def spelled(value: Any, form: str = "") -> str:
    """
    >>> spelled(4035), spelled(0.013862), spelled(Share(0.917)), spelled(np.array([1.0, -0.5]))
    ('4,035', '0.01386', '92%', '(1, -0.5)')
    """
    if isinstance(value, str | None):
        return "never" if value is None else value
    if isinstance(value, np.ndarray) and value.ndim:
        entries = ", ".join(spelled(entry, form) for entry in value.tolist())
        return f"({entries})" if len(value) > 1 else entries
    if not np.isfinite(float(value)):
        return "undefined" if np.isnan(value) else "∞" if value > 0 else "-∞"
    if form == "," or (isinstance(value, Integral) and not form):
        return f"{round(value):,}"
    if form:
        return format(float(value), f"z{form}")
    return f"{value:.0%}" if isinstance(value, Share) else number(float(value), 4)


@dataclass(frozen=True)
class Answer:
    file: str
    parts: tuple[str | Quote, ...]

    def __call__(self, *results: Any) -> str:
        with blaming(self.file, "answer"):
            quotes = dict.fromkeys(part for part in self.parts if isinstance(part, Quote))
            written = {quote: quote.written(results[quote.run]) for quote in quotes}
        return "".join(part if isinstance(part, str) else written[part] for part in self.parts)


def read_answer(file: str, text: str, runs: Mapping[str, Settings[Any]]) -> Answer:
    """Braces that name neither a run nor a measurement are text, or LaTeX's own."""
    parts: list[str | Quote] = []
    for stretch in _CODE_OR_MATHS.split(text):
        in_maths, done = bool(re.fullmatch(r"\$.+\$", stretch, re.DOTALL)), 0
        for braced in () if stretch.startswith("`") else _BRACED.finditer(stretch):
            if braced[1] in runs or re.split(r"[(:]", braced[2])[0] in MEASURES:
                parts += [stretch[done : braced.start()], _quote(braced, runs, in_maths)]
                done = braced.end()
        parts.append(stretch[done:])
    if sum(isinstance(part, Quote) for part in parts) > MOST_QUOTES:
        raise ValueError(f"It may quote {MOST_QUOTES} measurements at most.")
    return Answer(file, tuple(parts))


def _quote(braced: re.Match[str], runs: Mapping[str, Settings[Any]], in_maths: bool) -> Quote:
    text, run = braced[0][:80], braced[1]
    if run not in runs:
        raise ValueError(f"{text} names no run. The runs are {', '.join(runs)}.")
    if not (read := _AFTER_THE_RUN.fullmatch(braced[2])):
        raise ValueError(f"{text} is not a quote such as {{{run}.steps}} or {{{run}.loss:.2f}}.")
    (rival, name, argument, form), experiment = read.groups(), runs[run]
    if rival and rival not in _racers(experiment):
        raise ValueError(f"{text}: no optimizer called {rival!r} races in {run}.")
    offered = {key: m.argument for key, m in MEASURES.items() if result_of(experiment) in m.of}
    offered = dict.fromkeys(experiment.declared()) | offered
    if name not in offered:
        raise ValueError(f"{text}: {run} has no measurement {name[:40]!r}.{hint(name, offered)}")
    if not _FORMAT.fullmatch(form or ""):
        raise ValueError(f"{text}: after the colon comes a format such as .3g, .2f or .1%.")
    kind = offered[name]
    if (kind is None) != (argument is None):
        needs = "needs a value in brackets" if kind else "takes no brackets"
        raise ValueError(f"{text}: {name} {needs}.")
    try:
        arguments = (kind(argument.strip()),) if kind else ()
    except ValueError:
        raise ValueError(f"{text}: {name} needs a {'whole ' * (kind is int)}number.") from None
    return Quote(text, list(runs).index(run), rival, name, arguments, form or "", in_maths)


def _racers(experiment: Settings[Any]) -> tuple[str, ...]:
    if not isinstance(experiment, SurfaceExperiment):
        return ()
    return experiment.optimizer or experiment.usual["optimizer"], *experiment.rivals


def result_of(experiment: Settings[Any]) -> type:
    """What preparing it will give, so that a quote can be checked before anything runs."""
    if isinstance(experiment, GradientsExperiment):
        return {"ball": Ball, "plane": Plane, "line": Descent}.get(experiment.part, Graph)
    if isinstance(experiment, BackpropExperiment):
        return WorkedExpression if experiment.part == "graph" else Backprop
    return Race if isinstance(experiment, SurfaceExperiment) else Fit


def hint(word: str, known: Iterable[str]) -> str:
    close = get_close_matches(word[:60], list(known), 1)
    return f" Did you mean {close[0]}?" if close else ""
