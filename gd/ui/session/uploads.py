"""A visitor's own table. It lives in their session, and nowhere else."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gd.experiments.source import Source
from gd.tables import Reading, ReadingOptions, read_file
from gd.tables.decoding import ENCODINGS, spellings
from gd.tables.read import CellSource, glance


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@dataclass(frozen=True, eq=False)
class OwnFile:
    """A file read one way. It has a table, or the reason why it has none."""

    name: str
    data: bytes = field(repr=False)
    digest: str
    options: dict[str, Any]  # for `read_table`
    source: Source | None = None
    problem: ValueError | None = None
    reading: Reading | None = None
    origin: CellSource = field(default_factory=CellSource)
    start: tuple[str, ...] = ()  # its first lines, if it has no table

    @classmethod
    def read(cls, name: str, data: bytes, options: dict[str, Any]) -> OwnFile:
        basics, chosen = (name[-200:], data, digest_of(data), options), ReadingOptions(**options)
        try:
            reading = read_file(data, chosen)
        except ValueError as error:
            problem = error.with_traceback(None)
        else:
            return cls(*basics, Source(reading.table), reading=reading, origin=reading.origin)
        origin, start = glance(data, chosen)
        return cls(*basics, problem=problem, origin=origin, start=tuple(start))

    @cached_property
    def encodings(self) -> dict[str, str]:
        """Those to choose from, each shown by the file's own words if it makes a difference."""
        if self.data.isascii() or self.origin.encoding == "utf-16":
            return ENCODINGS
        return {key: f"{words} · {ENCODINGS[key]}" for key, words in spellings(self.data).items()}

    @property
    def columns(self) -> list[str]:
        return list(self.source.table.columns) if self.source else []

    def settings(self) -> dict[str, str]:
        reading = ReadingOptions(**self.options).text()
        return {"file": self.name, "digest": self.digest, "reading": reading}
