"""A predictor as versioned JSON. Loading checks every part, and runs nothing that it reads."""

import json
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd

from gd.arrays import Array
from gd.experiments.predictor import Predictor
from gd.kinds import Number
from gd.models.trained import TrainedNetwork
from gd.tables import Encoding
from gd.tables.columns import Style
from gd.tables.features import Feature
from gd.tables.read import content_of
from gd.tables.scaling import Features, Scaler, Term

FORMAT, VERSION = "gd-lab-model", 1
MOST_FACTORS = 12  # in one term


def to_json(predictor: Predictor) -> str:
    if not np.isfinite(predictor.network.theta).all():
        raise ValueError("This run diverged, so there is no model to save.")
    encoding, scaling = predictor.encoding, predictor.scaling
    saved = {
        "format": FORMAT,
        "version": VERSION,
        "target": encoding.target,
        "classes": encoding.classes,
        "threshold": predictor.threshold,
        "columns": encoding.offered,
        "features": [_feature_data(part) for part in encoding.parts],
        "column_scaling": _scaler_data(scaling.before) if scaling.before else None,
        "terms": scaling.terms and [term._asdict() for term in scaling.terms],
        "input_scaling": _scaler_data(scaling.after),
        "target_scaling": _scaler_data(predictor.target_scaling),
        "network": predictor.network.to_data(),
    }
    lines = (f" {_dumped(key)}: {_dumped(value)}" for key, value in saved.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


def _feature_data(part: Feature) -> dict[str, Any]:
    if part.levels:
        return {"column": part.column, "levels": part.levels, "unused": sorted(part.dropped)}
    data = {"column": part.column, "range": part.extent, "units": part.units} | vars(part.style)
    return data if part.origin is None else data | {"days_since": part.origin.isoformat()}


def _scaler_data(scaler: Scaler) -> dict[str, list[float]]:
    return {"mean": scaler.mean.tolist(), "spread": scaler.spread.tolist()}


def load_model(source: str | PathLike[str] | bytes | IO[bytes] | IO[str]) -> Predictor:
    """The model that `fit.save` wrote, from a path, bytes or an open file."""
    content = content_of(source)
    try:
        saved = json.loads(content)
    except ValueError, RecursionError:
        raise ValueError("This is not a saved model: it is not JSON, or is cut short.") from None
    found = saved.get("format") if isinstance(saved, dict) else None
    if found != FORMAT:
        what = "a saved experiment, which holds settings and" if found == "gd-lab" else "JSON, but"
        raise ValueError(f"This is {what} not a model saved by GD Lab.")
    if saved.get("version") != VERSION:
        raise ValueError(
            f"This model is in format {str(saved.get('version'))[:20]}, and this version of "
            f"GD Lab knows format {VERSION}."
        )
    try:
        return _predictor(saved)
    except KeyError as error:
        raise ValueError(f"This saved model is damaged: it lacks {error}.") from None
    except (TypeError, AttributeError, OverflowError, ValueError) as error:
        raise ValueError(f"This saved model is damaged: {str(error)[:200].rstrip('.')}.") from None


def _predictor(saved: dict[str, Any]) -> Predictor:
    classes = saved["classes"]
    if classes is not None:
        classes = _distinct(classes, "classes", (str, int, float), fewest=2)
    parts = tuple(map(_feature, saved["features"]))
    _distinct([saved["target"], *(part.column for part in parts)], "target and features", fewest=2)
    encoding = Encoding(saved["target"], classes, parts, _distinct(saved["columns"], "columns"))

    width = len(encoding.names)
    terms = tuple(_term(term, width) for term in saved["terms"]) if saved["terms"] else None
    before = _scaler(saved, "column_scaling", width) if saved["column_scaling"] else None
    after = _scaler(saved, "input_scaling", len(terms) if terms else width)
    network = TrainedNetwork.from_data(saved["network"])
    sizes, outputs = network.network.sizes, len(classes) if classes and len(classes) > 2 else 1
    _need(
        (sizes[0], sizes[-1]) == (len(after.mean), outputs), "its network does not fit its columns"
    )
    threshold = Number(0, 1).check("threshold", saved["threshold"])
    target_scaling = _scaler(saved, "target_scaling", 1)
    return Predictor(encoding, Features(terms, before, after), network, target_scaling, threshold)


def _feature(data: dict[str, Any]) -> Feature:
    if "levels" in data:
        levels = _distinct(data["levels"], "levels", fewest=2)
        unused = frozenset(_distinct(data["unused"], "unused", fewest=0))
        return Feature(data["column"], Style(), levels=levels, dropped=unused)
    style = Style(data["decimal"], data["day_first"])
    _need(style.decimal in (None, ".", ","), "decimal must be a point or a comma")
    _need(style.day_first in (None, True, False), "day_first must be true or false")
    origin = pd.Timestamp(str(data["days_since"])) if "days_since" in data else None
    _need(origin is None or (pd.notna(origin) and not origin.tz), "days_since must be a date")
    low, high = _numbers(data["range"], "range", 2).tolist()
    _need(low <= high, "range must run upwards")
    _need(origin is None or high < 4e6 - low, "range must be in days")
    units = _distinct(data.get("units", []), "units", fewest=0)
    return Feature(data["column"], style, origin, extent=(low, high), units=units)


def _term(data: dict[str, Any], width: int) -> Term:
    columns = tuple(data["columns"])
    are_known = all(type(column) is int and 0 <= column < width for column in columns)
    _need(are_known and 0 < len(columns) <= MOST_FACTORS, "a term names no known column")
    return Term(columns, bool(data["sine"]))


def _scaler(saved: dict[str, Any], key: str, count: int) -> Scaler:
    mean, spread = (_numbers(saved[key][part], key, count) for part in Scaler._fields)
    _need((spread > 0).all(), f"{key} must have spreads above 0")
    return Scaler(mean, spread)


def _numbers(values: Any, name: str, count: int) -> Array:
    numbers = np.array(values, float)
    _need(numbers.shape == (count,) and np.isfinite(numbers).all(), f"{name} needs {count} numbers")
    return numbers


def _distinct(
    values: Any, name: str, kinds: tuple[type, ...] = (str,), fewest: int = 1
) -> tuple[Any, ...]:
    are_labels = isinstance(values, list) and all(isinstance(value, kinds) for value in values)
    _need(
        are_labels and fewest <= len(set(values)) == len(values), f"{name} must be distinct names"
    )
    return tuple(values)


def _need(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
