"""Exported files, into a folder or a zip."""

import io
import zipfile
from collections.abc import Mapping
from hashlib import sha256
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

DIGESTS = ".exported"  # of the files as they were written, to tell which have been edited since


def npz(arrays: Mapping[str, Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, **arrays)
    return file.getvalue()


def zipped(files: Mapping[str, bytes]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def write(files: Mapping[str, bytes], folder: str | PathLike[str]) -> list[Path]:
    """An earlier export is replaced. A file with a person's own work in it gets another name."""
    folder = Path(folder).expanduser()
    digests, record = [_digest(content) for content in files.values()], folder / DIGESTS
    try:
        folder.mkdir(parents=True, exist_ok=True)
        untouched = digests + (record.read_bytes().split() if record.exists() else [])
        for name, content in files.items():
            path = folder / name
            if path.is_file() and _digest(path.read_bytes()) not in untouched:
                spare = (path.with_stem(f"{path.stem}_yours{i}") for i in count(1))
                path.rename(next(other for other in spare if not other.exists()))
            path.write_bytes(content)
        record.write_bytes(b"\n".join(digests))
    except OSError as error:
        raise ValueError(f"Cannot write in {str(folder)!r}: {error.strerror}.") from error
    return [folder / name for name in files]


def _digest(content: bytes) -> bytes:
    return sha256(content).hexdigest().encode()
