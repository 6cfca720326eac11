"""An experiment as a link and as a file. Both carry a format version and every setting."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from gd.experiments.settings import Settings
from gd.kinds import SettingError

VERSION = 1
MAX_FILE_BYTES = 1_000_000
MOST_COMPLAINTS = 8


class Loaded(NamedTuple):
    values: dict[str, Any]  # the settings that were given and are good
    complaints: list[str]  # one for each that was left out


def to_query(experiment: Settings) -> dict[str, str]:
    """Stable keys and values; never labels, and never data."""
    query = {"v": str(VERSION)}
    for key, declared in experiment.declared().items():
        if (value := getattr(experiment, key)) is not None:
            query[key] = declared.kind.text(value)
    return query


def from_query(kind: type[Settings], query: Mapping[str, Any]) -> Loaded:
    """Take what is good, and name what is not. A link may give only some of the keys."""
    loaded = Loaded({}, [])
    if str(query.get("v", VERSION)) != str(VERSION):
        loaded.complaints.append(
            f"This is format {str(query['v'])[:20]}, and this version of GD Lab knows format "
            f"{VERSION}. The numbers may differ."
        )
    for key, value in query.items():
        try:
            if key != "v":
                loaded.values[key] = kind.check(key, value)
        except SettingError as error:
            if len(loaded.complaints) < MOST_COMPLAINTS:
                loaded.complaints.append(str(error))
    return loaded


def to_json(experiment: Settings) -> str:
    saved = {"format": "gd-lab", "version": VERSION, "page": experiment.page}
    return json.dumps(saved | {"settings": vars(experiment)}, indent=2, ensure_ascii=False) + "\n"


def from_json(data: str | bytes) -> tuple[type[Settings], Loaded]:
    """The kind of experiment in a saved file, and its settings."""
    if len(data) > MAX_FILE_BYTES:
        raise ValueError("This is not a saved experiment: those are under 1 MB.")
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"This is not a saved experiment: it is not JSON ({error}).") from None
    if not (isinstance(saved, dict) and saved.get("format") == "gd-lab"):
        raise ValueError("This is JSON, but not an experiment saved by GD Lab.")
    kind, settings = Settings.by_page.get(str(saved.get("page"))), saved.get("settings")
    if kind is None or not isinstance(settings, dict):
        raise ValueError("This saved experiment has no settings, or names no known page.")
    return kind, from_query(kind, settings | {"v": saved.get("version")})


def load_experiment(data: str | bytes) -> Any:
    """The experiment in a saved file's text. Anything wrong with it is an error."""
    kind, (values, complaints) = from_json(data)
    if complaints:
        raise ValueError(" ".join(complaints))
    return kind(**values)
