"""Python source, as lists of lines.

A key line ends in `#? a hint`, which only the exercise shows, or in `#! a hint`, which the script
keeps as its comment. The exercise leaves such a line blank.
"""

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from gd.arrays import Array

WIDTH = 100
KEY_LINE = re.compile(r"( *[\w, ]+ = )(.*?)  #([?!]) (.*)")


@dataclass
class Piece:
    """Some definitions. If they have key lines, they are an exercise, and `check` tries it."""

    lines: list[str]
    title: str = ""
    lesson: str = ""  # Markdown, and never a user's words
    check: str = ""  # a call of the function that they define
    expected: dict[str, Array] = field(default_factory=dict)  # what that returns, as the run has it


def lines_of(text: str) -> list[str]:
    return textwrap.dedent(text).strip("\n").split("\n")


def indented(lines: Iterable[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


def function(name: str, arguments: Iterable[str], body: Iterable[str], doc: str = "") -> list[str]:
    said = [f'"""{doc}"""'] if doc else []
    return [f"def {name}({', '.join(arguments)}):", *indented([*said, *body])]


def paragraphs(*blocks: Sequence[str]) -> list[str]:
    """The blocks that have any lines, with a blank line between them."""
    return [line for block in blocks if block for line in ("", *block)][1:]


def listed(before: str, names: Sequence[str], after: str = "", brackets: str = "") -> list[str]:
    """Names with commas, on one line if they fit, or else wrapped in brackets."""
    joined = ", ".join(names)
    if len(line := f"{before}{brackets[:1]}{joined}{brackets[1:]}{after}") <= WIDTH - 8:
        return [line]
    opening, closing = tuple(brackets or "()")
    return [before + opening, *indented(textwrap.wrap(joined, WIDTH - 12)), closing + after]


def number(value: Any) -> str:
    """
    >>> number(1e-08), number(3.0), number(0.1)
    ('1e-8', '3.0', '0.1')
    """
    return repr(float(value)).replace("e-0", "e-")


def words(names: Sequence[object], most: int = 8) -> str:
    """A user's words, for a comment. As literals they cannot end the line, or mark a key one."""
    shown = [repr(" ".join(str(name)[:40].split())) for name in names[:most]]
    return ", ".join(shown + ["…"] * (len(names) > most))


def solved(lines: Iterable[str]) -> str:
    def whole(key: re.Match[str]) -> str:
        return key[1] + key[2] + f"  # {key[4]}" * (key[3] == "!")

    return "\n".join(whole(key) if (key := KEY_LINE.fullmatch(line)) else line for line in lines)


def blanked(lines: Iterable[str]) -> str:
    return "\n".join(
        f"{key[1]}...  # {key[4]}" if (key := KEY_LINE.fullmatch(line)) else line for line in lines
    )
