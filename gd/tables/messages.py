"""The question that an ambiguous file raises, and the phrases that notes are made of."""

from collections.abc import Iterable, Mapping


class AmbiguousTable(ValueError):
    """A file can be read in more than one way, and only its owner knows which is meant.

    `option` is the keyword of `read_table` that settles it, and `choices` maps a plain
    description of each reading to the value to pass. `problem` is the message without the fix.
    """

    def __init__(self, problem: str, option: str, choices: Mapping[str, str | bool]) -> None:
        super().__init__(problem, option, choices)
        self.problem = problem
        self.option = option
        self.choices = dict(choices)

    def __str__(self) -> str:
        fixes = (f"{self.option}={value!r} ({label})" for label, value in self.choices.items())
        return f"{self.problem} Choose {' or '.join(fixes)}."


def quoted(value: object) -> str:
    """A cell or a name, on one line and short enough to stand in a sentence."""
    text = " ".join(str(value)[:200].split())
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(phrases: Iterable[object], most: int = 8) -> str:
    """
    >>> listed("abc"), listed("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    every = list(phrases)
    items = [str(phrase) for phrase in every[:most]]
    if len(every) > most:
        items.append(f"{len(every) - most:,} more")
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
