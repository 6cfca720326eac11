"""An experiment as a link and as a file. Both carry a format version and every setting."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from gd.experiments.settings import Settings
from gd.kinds import SettingError

VERSION = 1
MAX_FILE_BYTES = 1_000_000
MOST_COMPLAINTS = 8
# What a link may say about the page and the visitor. None of it changes the run.
BESIDE_THE_SETTINGS = {"v", "auto", "kept", "columns", "present", "view", "room"}


class Loaded(NamedTuple):
    values: dict[str, Any]  # the settings that were given and are good
    complaints: list[str]  # one for each that was left out


def to_query(experiment: Settings[Any], asked: Settings[Any] | None = None) -> dict[str, str]:
    """Stable keys and values; never labels, and never data.

    Given the settings that were `asked` for, it also says which values were chosen for them.
    """
    automatic = [k for k, v in vars(asked or experiment).items() if v != getattr(experiment, k)]
    return spelled(type(experiment), vars(experiment), automatic)


def spelled(
    kind: type[Settings[Any]], values: Mapping[str, Any], automatic: Sequence[str] = ()
) -> dict[str, str]:
    query = {"v": str(VERSION)}
    for key, declared in kind.declared().items():
        if (value := values.get(key)) is not None:
            query[key] = declared.kind.text(value)
    return query | ({"auto": ",".join(automatic)} if automatic else {})


def packed(query: Mapping[str, str]) -> dict[str, str]:
    """The same query in one key, for a link that would be too long."""
    squeezed = zlib.compress(json.dumps(query, ensure_ascii=False).encode(errors="replace"), 9)
    return {"v": str(VERSION), "z": base64.urlsafe_b64encode(squeezed).decode().rstrip("=")}


def unpacked(query: Mapping[str, Any]) -> dict[str, Any]:
    if "z" not in query:
        return dict(query)
    try:
        squeezed = base64.urlsafe_b64decode(f"{query['z']}==")
        inner = json.loads(zlib.decompressobj().decompress(squeezed, MAX_FILE_BYTES))
        return {**inner, **{key: value for key, value in query.items() if key != "z"}}
    except ValueError, TypeError, RecursionError, zlib.error:
        return dict(query)  # `from_query` says so


def from_query(kind: type[Settings[Any]], query: Mapping[str, Any]) -> Loaded:
    """Take what is good, and name what is not. A link may give only some of the keys."""
    loaded, query = Loaded({}, []), unpacked(query)
    if query.pop("z", None) is not None:
        loaded.complaints.append("This link was cut short or changed, and cannot be read.")
    if str(query.get("v", VERSION)) != str(VERSION):
        loaded.complaints.append(
            f"This is format {str(query['v'])[:20]}, and this version of GD Lab knows format "
            f"{VERSION}. The numbers may differ."
        )
    for key, value in query.items():
        try:
            if key not in BESIDE_THE_SETTINGS:
                loaded.values[key] = kind.check(key, value)
        except SettingError as error:
            if len(loaded.complaints) < MOST_COMPLAINTS:
                loaded.complaints.append(left_out(kind, error, value))
    return loaded


def left_out(kind: type[Settings[Any]], error: SettingError, value: Any) -> str:
    """Why a value from outside was not used, by its control's name and by its key."""
    if (declared := kind.declared().get(error.key)) is None:
        return str(error)
    text = value if isinstance(value, str) or error.rule else declared.kind.text(value)
    shown = f"{error.key}={str(text)[:40]}" + "…" * (len(str(text)) > 40)
    reason = f"It {error.rule.removeprefix('it ')}." if error.rule else error
    return f"{declared.label} ({shown}) was left out. {reason}"


def to_json(experiment: Settings[Any], automatic: str = "") -> str:
    """`automatic` is as a link's `auto`."""
    saved: dict[str, Any] = {"format": "gd-lab", "version": VERSION, "page": experiment.page}
    saved |= {"settings": vars(experiment)} | ({"auto": automatic} if automatic else {})
    return json.dumps(saved, indent=2, ensure_ascii=False) + "\n"


def from_json(data: str | bytes) -> tuple[type[Settings[Any]], dict[str, Any]]:
    """The kind of experiment in a saved file, and its settings as a link's query."""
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
    return kind, settings | {"v": saved.get("version"), "auto": saved.get("auto", "")}


def load_experiment(data: str | bytes) -> Any:
    """The experiment in a saved file's text. Anything wrong with it is an error."""
    kind, query = from_json(data)
    values, complaints = from_query(kind, query)
    if complaints:
        raise ValueError(" ".join(complaints))
    return kind(**values)
