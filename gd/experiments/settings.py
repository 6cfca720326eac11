"""A frozen set of settings, each checked against its kind as the set is made."""

from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

from gd.kinds import Kind, SettingError


class Setting(NamedTuple):
    default: Any  # None leaves the choice to the data, until the experiment is prepared
    kind: Kind
    label: str
    help: str


def setting(default: Any, kind: Kind, label: str, help: str) -> Any:
    """Declare a field. Its name is its key in links and saved files, so it never changes."""
    return field(default=default, metadata={"setting": Setting(default, kind, label, help)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    page: ClassVar[str]  # the last part of its page's address
    by_page: ClassVar[dict[str, type["Settings"]]] = {}

    def __init_subclass__(cls) -> None:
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

    def prepare(self, table: Any = None) -> Any:
        """What the page shows. It has an `experiment`: these settings with nothing left open."""
        raise NotImplementedError

    def __post_init__(self) -> None:
        for key, declared in self.declared().items():
            if (value := getattr(self, key)) is not declared.default:
                object.__setattr__(self, key, self.check(key, value))
