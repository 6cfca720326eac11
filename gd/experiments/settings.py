"""A frozen set of settings, each checked against its kind as the set is made."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import pandas as pd

from gd.experiments.source import Source
from gd.kinds import Kind, SettingError, Text
from gd.training.run import Run

# `int | Automatic` is None until the experiment is prepared, and an int from then on.
# mypy checks the int, and does not ask at every use whether it is still None.
type Automatic = Any
type Table = pd.DataFrame | Source | None

FORMULA_TEXT = Text(math.inf)  # the parser has the limit, and says where it was passed


class Result[Chosen](Protocol):
    """What preparing an experiment gives."""

    @property
    def experiment(self) -> Chosen:
        """The settings, with every automatic choice made."""

    @property
    def runs(self) -> Mapping[str, Run]:
        """By optimizer; the experiment's own comes first."""


class Setting(NamedTuple):
    default: Any  # None is automatic: the experiment chooses as it is prepared
    kind: Kind
    label: str
    help: str
    per: tuple[str, ...] = ()  # a page keeps one value for each choice of these other settings
    needs: Mapping[str, Collection[Any]] = {}  # it matters only while those have these values
    of_table: bool = False  # on the visitor's own table, every page has the same value
    gathers: str = ""  # it lists that setting's other values, as rivals' rates do


def setting(*declaration: Any, **dependencies: Any) -> Any:
    """Declare a field, as a `Setting`. Its name is its key in links, so it never changes."""
    declared = Setting(*declaration, **dependencies)
    return field(default=declared.default, metadata={"setting": declared})


@dataclass(frozen=True, kw_only=True)
class Settings[R: Result[Any]]:
    page: ClassVar[str]  # the last part of its page's address
    by_page: ClassVar[dict[str, type[Settings[Any]]]] = {}
    opening: ClassVar[Mapping[str, Any]] = {}  # what its page opens on, unless a link says more
    usual: ClassVar[Mapping[str, Any]] = {}  # what automatic means, where others depend on it

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "page" in vars(cls):
            Settings.by_page[cls.page] = cls

    @classmethod
    @cache
    def declared(cls) -> dict[str, Setting]:
        return {field.name: field.metadata["setting"] for field in fields(cls)}

    @classmethod
    def check(cls, key: str, value: Any) -> Any:
        """One value in its proper type, or a SettingError that says what is allowed."""
        declared = cls.declared().get(key)
        if declared is None:
            close = get_close_matches(key[:60], cls.declared(), 1)
            hint = f" Did you mean {close[0]}?" if close else ""
            raise SettingError(key, f"There is no setting called {key[:60]!r} here.{hint}")
        return declared.default if value is None else declared.kind.check(key, value)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Like the constructor, but an unknown name is bad input and not a TypeError."""
        return cls(**{key: cls.check(key, value) for key, value in values.items()})

    def changed(self, **values: Any) -> Self:
        return self.of(**vars(self) | values)

    def filled(self, **values: Any) -> Self:
        """With these values wherever the choice was left open."""
        return replace(self, **{k: v for k, v in values.items() if getattr(self, k) is None})

    def prepare(self, table: Table = None) -> R:
        """What the page shows, with its runs ready to train."""
        raise NotImplementedError

    def run(self, table: Table = None) -> R:
        """Prepare the experiment, and train to the end."""
        result = self.prepare(table)
        for run in result.runs.values():
            run.finish()
        return result

    def __post_init__(self) -> None:
        for key, declared in self.declared().items():
            if (value := getattr(self, key)) is not declared.default:
                object.__setattr__(self, key, self.check(key, value))
