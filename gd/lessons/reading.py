"""From a lesson's file to a Lesson. Each field is checked, and a mistake names it."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from gd.experiments.settings import Settings
from gd.experiments.sharing import from_query
from gd.lessons.answers import hint, read_answer
from gd.lessons.lesson import Lesson, LessonError, blaming
from gd.lessons.series import SERIES

VERSION = 1
MOST_BYTES = 64_000
MOST_RUNS, MOST_GUESSES, MOST_PICTURES = 8, 8, 12
SHORT, LONG = 200, 5000  # characters of a name, and of a paragraph
SHARED_PICTURES = ("paths", "curves")
VIEWS_OF_A_RUN = ("loss", "contours", "network", "error", "checks", "singular_values", "threshold")
FIELDS: dict[str, type] = {
    "version": int,
    "number": int,
    "track": str,
    "title": str,
    "question": str,
    "guesses": list,
    "right": str,
    "answer": str,
    "try": str,
    "pictures": list,
    "cover": str,
    "plot": str,
    "log": bool,
    "dashed": str,
    "runs": dict,
    "labels": dict,
}
AS_GIVEN = ("number", "track", "cover", "plot", "log", "dashed")
_IN_WORDS = {
    int: "a whole number",
    str: "text in quotes",
    list: 'a list, such as ["one", "two"]',
    bool: "true or false",
    dict: "a table: its name in square brackets, and then a line for each run",
}
# Between double quotes, \beta, \frac, \rho, \theta and \nabla begin with a control character.
_SPOILED_LATEX = re.compile(r"[\b\f\r]|\t(?:heta|imes|ext|a[un]|o\b|op|ilde)|\n(?:abla|eq\b)")


def read_lesson(key: str, data: bytes | str) -> Lesson:
    """The lesson in a file called `key`.toml. Anything wrong with it is a LessonError."""
    file = f"{key}.toml"
    with blaming(file, ""):
        given = _parsed(data)
    if given.get("version", VERSION) != VERSION:
        raise LessonError(file, "version", f"This GD Lab reads lessons of version {VERSION}.")
    for field, value in given.items():
        with blaming(file, field[:60]):
            given[field] = _checked(field, value)
    if not given.get("title"):
        raise LessonError(file, "title", "Every lesson needs one.")
    runs = _runs(file, given.get("runs", {}))
    labels = _labels(file, given.get("labels", {}), runs)
    guesses, right = _choices(file, given)
    with blaming(file, "answer"):
        answer = read_answer(file, given.get("answer", ""), runs)
    with blaming(file, "pictures"):
        pictures = _pictures(given.get("pictures", []), runs)
    for field, known in ("plot", SERIES), ("dashed", runs), ("cover", pictures or runs):
        if field in given and given[field] not in known:
            raise LessonError(file, field, f"It must be one of {', '.join(known)}.")
    return Lesson(
        key,
        given["title"],
        given.get("question", ""),
        guesses,
        right,
        dict(zip(labels, runs.values(), strict=True)),
        answer,
        names=tuple(runs),
        pictures=pictures,
        try_next=given.get("try", ""),
        **{k: given[k] for k in AS_GIVEN if k in given},
    )


def experiment_in(link: str, pages: Collection[str] = Settings.by_page) -> Settings[Any]:
    """What one of the app's links runs. The server's name may be there or not."""
    parts = urlsplit(link.strip())
    page = unquote(parts.path).rstrip("/").rpartition("/")[2]
    if page not in pages:
        named = ", ".join(f"/{page}" for page in sorted(pages))
        raise ValueError(f"It must be a link to one of {named}. Copy it from Share.")
    kind = Settings.by_page[page]
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    values, complaints = from_query(kind, query)
    if complaints:
        raise ValueError(" ".join(complaints).replace(" was left out.", " cannot be used."))
    if values.get("dataset") == "upload":
        raise ValueError("A link never holds an uploaded file. Use a built-in dataset.")
    return kind(**(values or kind.opening))


def _parsed(data: bytes | str) -> dict[str, Any]:
    if len(data) > MOST_BYTES:
        raise ValueError(f"A lesson may have {MOST_BYTES // 1000} kB at most.")
    try:
        return tomllib.loads(data if isinstance(data, str) else data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("It is not UTF-8 text. Save it again with that encoding.") from None
    except RecursionError:
        raise ValueError("Its brackets are nested too deeply.") from None
    except tomllib.TOMLDecodeError as error:
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        raise ValueError(_where(str(error), text)) from None


def _where(problem: str, text: str) -> str:
    """TOML names the line; name its field too."""
    line = re.search(r"at line (\d+)", problem)
    above = "\n".join(text.split("\n")[: int(line[1])]) if line else text
    fields = re.findall(r"^[ \t]*([\w-]+)[ \t]*=", above, re.MULTILINE)
    latex = " Put text with LaTeX between 'single quotes'." * ("\\" in problem or "hex" in problem)
    return (
        f"It is not TOML{f', at or after {fields[-1][:60]}' if fields else ''}. {problem}.{latex}"
    )


def _checked(field: str, value: Any) -> Any:
    if field not in FIELDS:
        raise ValueError(f"A lesson has no such field.{hint(field, FIELDS)}")
    if FIELDS[field] is str:
        return _text(value, LONG if field in ("question", "answer", "try") else SHORT)
    if type(value) is not FIELDS[field]:
        raise ValueError(f"It must be {_IN_WORDS[FIELDS[field]]}.")
    return [_text(entry, SHORT) for entry in value] if isinstance(value, list) else value


def _text(value: Any, longest: int) -> str:
    """A number will do, as in guesses = [0.5, 0.9]."""
    if type(value) not in (str, int, float):
        raise ValueError(f"It must be {_IN_WORDS[str]}.")
    if len(text := str(value)) > longest:
        raise ValueError(f"It may have {longest:,} characters at most.")
    if _SPOILED_LATEX.search(text):
        raise ValueError("Double quotes spoil LaTeX's backslashes. Use 'single quotes'.")
    return text.strip()


def _runs(file: str, links: Mapping[str, Any]) -> dict[str, Settings[Any]]:
    if not 1 <= len(links) <= MOST_RUNS:
        raise LessonError(file, "runs", f"Give 1 to {MOST_RUNS} links under [runs].")
    runs = {}
    for name, link in links.items():
        with blaming(file, f"runs.{name[:60]}"):
            if name in FIELDS and not str(link).count("/"):
                raise ValueError(f"All below [runs] is a run, so move {name} above it.")
            if name in SHARED_PICTURES or not re.fullmatch(r"[^{}.\\]{1,60}", name):
                raise ValueError("Choose another name, short and with no dot. See [labels].")
            runs[name] = experiment_in(_text(link, MOST_BYTES))
    return runs


def _labels(file: str, given: Mapping[str, Any], runs: Mapping[str, Any]) -> list[str]:
    labels = {name: name for name in runs}
    for name, label in given.items():
        with blaming(file, f"labels.{name[:60]}"):
            if name not in runs:
                raise ValueError(f"There is no such run.{hint(name, runs)}")
            labels[name] = _text(label, SHORT) or name
    if len(set(labels.values())) < len(labels):
        raise LessonError(file, "labels", "Two runs have the same label.")
    return list(labels.values())


def _choices(file: str, given: Mapping[str, Any]) -> tuple[tuple[str, ...], int | None]:
    guesses = tuple(given.get("guesses", ()))
    if guesses and not given.get("question"):
        raise LessonError(file, "question", "There are guesses, so there must be a question.")
    if guesses and not (2 <= len(set(guesses)) == len(guesses) <= MOST_GUESSES and all(guesses)):
        raise LessonError(file, "guesses", f"Give 2 to {MOST_GUESSES} different ones.")
    if "right" in given and given["right"] not in guesses:
        problem = (
            f"It must be one of the guesses, letter for letter.{hint(given['right'], guesses)}"
        )
        raise LessonError(file, "right", problem)
    return guesses, guesses.index(given["right"]) if "right" in given else None


def _pictures(names: list[str], runs: Mapping[str, Any]) -> tuple[str, ...]:
    known = [*SHARED_PICTURES, *runs, *(f"{run}.{view}" for run in runs for view in VIEWS_OF_A_RUN)]
    if len(names) > MOST_PICTURES:
        raise ValueError(f"Name {MOST_PICTURES} at most.")
    for name in names:
        if name not in known:
            raise ValueError(f"There is no picture called {name!r}.{hint(name, known)}")
    return tuple(dict.fromkeys(names))
