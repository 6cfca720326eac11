"""What an experiment leaves with its run, so that the run's verdict can try other settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from gd.experiments.data import DataExperiment
from gd.experiments.limits import step_seconds
from gd.experiments.settings import Settings
from gd.experiments.source import Source
from gd.optimizers import Optimizer
from gd.training.plan import Plan
from gd.training.run import Run

NAMES_AN_OPTIMIZER = "optimizer", "lr", "tuning", "rule"
ONLOOKERS = {"rivals", "rival_rates"}  # they do not bear on the run, so a trial goes without them


@dataclass(frozen=True, eq=False)
class Recipe:
    asked: Settings[Any]
    chosen: Settings[Any]  # the same, with every automatic choice made
    source: Source | None = None  # a table of the user's own
    always: Mapping[str, Any] = field(default_factory=dict)  # makes a rival the main run

    @classmethod
    def of_fit(
        cls,
        asked: DataExperiment[Any],
        chosen: DataExperiment[Any],
        source: Source,
        given: Optimizer | None,
        for_playback: bool,
    ) -> Self:
        """What `prepare` was told beside the settings is written into them."""
        if given:
            asked = asked.changed(**{key: getattr(chosen, key) for key in NAMES_AN_OPTIMIZER})
        if not for_playback:
            asked = asked.filled(epochs=chosen.epochs)
        return cls(asked, chosen, source if chosen.dataset == "upload" else None)

    @property
    def settings(self) -> dict[str, Any]:
        values = vars(self.chosen) | dict(self.always)
        return {key: value for key, value in values.items() if key not in ONLOOKERS}

    def again(self, changes: Mapping[str, Any]) -> Run:
        alone = {key: () for key in ONLOOKERS if key in self.asked.declared()}
        experiment = self.asked.changed(**{**self.always, **changes, **alone})
        [run] = experiment.prepare(self.source).runs.values()
        return run

    def spelled_out(self, changes: Mapping[str, Any], trial: Run) -> dict[str, Any]:
        """These give the trial's run whether they are applied to `asked` or to `chosen`."""
        assert trial.origin
        asked, chosen, changes = vars(self.asked), vars(self.chosen), {**self.always, **changes}
        moved = {key for key, value in trial.origin.settings.items() if value != chosen[key]}
        followers = {key: asked[key] for key in sorted(moved - changes.keys())}
        needed = moved | {
            key for key in changes if self.asked.check(key, changes[key]) != asked[key]
        }
        return {key: value for key, value in changes.items() if key in needed} | followers

    def step_seconds(self, plan: Plan) -> float:
        return step_seconds(plan)

    def __reduce__(self) -> tuple[Any, ...]:
        """A source's caches cannot be pickled, so it is made afresh."""
        table = self.source and (self.source.table, self.source.limited)
        return _unpickled, (self.asked, self.chosen, table, self.always)


def _unpickled(asked: Any, chosen: Any, table: Any, always: Mapping[str, Any]) -> Recipe:
    return Recipe(asked, chosen, None if table is None else Source(*table), always)
