"""Numbers that move, as few bytes. gd/ui/widgets/canvas/packing.js reads them back."""

import json
from typing import Any

import numpy as np

from gd.arrays import Array


def pack(parts: Any) -> bytes:
    """Lists and dictionaries as JSON, followed by the bytes of the arrays in them."""
    arrays = bytearray()

    def set_aside(array: Array) -> dict[str, Any]:
        place = {"array": array.dtype.name, "shape": array.shape, "from": len(arrays)}
        arrays.extend(array.astype(array.dtype.newbyteorder("<")).tobytes())
        return place | {"to": len(arrays)}

    text = json.dumps(parts, default=set_aside).encode()
    return len(text).to_bytes(4, "little") + text + arrays


def unpack(packed: bytes) -> Any:
    """The reverse of `pack`, for seeing what a browser is sent.

    >>> unpack(pack({"name": "a", "values": np.array([1.5, 2])}))
    {'name': 'a', 'values': array([1.5, 2. ])}
    """
    end = 4 + int.from_bytes(packed[:4], "little")

    def fetch(part: dict[str, Any]) -> Any:
        if "array" not in part:
            return part
        content = packed[end + part["from"] : end + part["to"]]
        return np.frombuffer(content, part["array"]).reshape(part["shape"])

    return json.loads(packed[4:end], object_hook=fetch)


def track(values: Array, levels: int, cap: float = 1e30) -> dict[str, Array]:
    """Values (frames, groups, ...) as whole numbers from −levels to levels, and their scales.

    Each group has its own scale at each frame, its largest size, so a faint picture keeps its
    detail. What is sent is the change from the frame before, which is mostly 0 and compresses well.

    >>> sent = track(np.array([[[0.5, -2.0]], [[1.0, -2.0]]]), levels=100)
    >>> sent["changes"].tolist(), sent["scales"].tolist()
    ([[[25, -100]], [[25, 0]]], [[2.0], [2.0]])
    """
    flat = values.reshape(*values.shape[:2], -1).clip(-cap, cap).astype(np.float32, copy=False)
    flat[np.isnan(flat)] = 0
    scales = np.abs(flat).max(-1)
    flat *= (levels / scales.clip(1e-30))[..., None]
    whole = np.rint(flat).astype(np.int8 if levels < 128 else np.int16)
    changes = np.diff(whole, axis=0, prepend=np.zeros_like(whole[:1]))  # wraps round, and back
    return {
        "changes": changes.reshape(values.shape),
        "scales": scales,
        "levels": np.array([levels], np.int16),
    }
