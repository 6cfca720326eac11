"""A visitor's own table. It lives in their session, and nowhere else."""

import hashlib
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from gd.experiments.source import Source
from gd.tables import read_table, sheet_names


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
    sheets: tuple[str, ...] = ()

    @classmethod
    def read(cls, name: str, data: bytes, options: dict[str, Any]) -> "OwnFile":
        basics = name[-200:], data, digest_of(data), options
        try:
            table, sheets = read_table(data, **options), tuple(sheet_names(data))
        except ValueError as error:
            return cls(*basics, problem=error.with_traceback(None))
        return cls(*basics, Source(table), sheets=sheets)

    @property
    def columns(self) -> list[str]:
        return list(self.source.table.columns) if self.source else []

    def settings(self) -> dict[str, str]:
        return {"file": self.name, "digest": self.digest, "reading": urlencode(self.options)}
