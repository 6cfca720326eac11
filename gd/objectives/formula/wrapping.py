"""Breaks a long line of LaTeX between its terms, as KaTeX will not inside an aligned block."""

import re

BRACKET_OR_BREAK = re.compile(r"(\\left\b|[({])|(\\right\b.|[)}])|(?<=\S) (?=[-+=] )")
FRACTION = re.compile(r"\\t?frac\{([^{}]*)\}\{([^{}]*)\}")
GROUP = re.compile(r"(?<!frac)(?<!\})([_^]?)\{([^{}]*)\}")


def wrapped(left: str, right: str, width: int) -> str:
    """One or more rows of an aligned block, each at most about `width` digits wide."""
    rows = [""]
    for term in _terms(right):
        if rows[-1] and _width(f"{left} {rows[-1]} {term}") > width:
            rows.append("" if term[0] == "=" else r"\quad {}")
        rows[-1] += f" {term}"
    return left + r" \\ ".join(f" &{row}" for row in rows)


def _terms(latex: str) -> list[str]:
    cuts, depth = [0], 0
    for match in BRACKET_OR_BREAK.finditer(latex.replace(r"\left(", r"\left ")):
        depth += bool(match[1]) - bool(match[2])
        if match[0] == " " and not depth and not latex[: match.start()].endswith("arrow"):
            cuts.append(match.end())
    return [latex[start:end].strip() for start, end in zip(cuts, [*cuts[1:], None], strict=True)]


def _width(latex: str) -> float:
    """A rough count: a sign takes two digits' room, and a fraction that of its longer part."""
    text = re.sub(r"\\(left|right|hat|mathrm|operatorname|text)\b|\\,", "", latex)
    text = re.sub(r"\\(leftarrow|quad)", "000", text)
    text = re.sub(r"\\(times|cdot|sqrt)|[-+=]", "00", text)
    text = re.sub(r"\\(?!t?frac)[a-zA-Z]+", "0", text).replace(" ", "")
    while True:
        shorter = FRACTION.sub(lambda parts: max(parts[1], parts[2], key=len), text)
        shorter = GROUP.sub(lambda group: group[2][: -1 if group[1] else None] or "0", shorter)
        if shorter == text:
            return len(re.sub(r"[{}^_.]", "", text)) + text.count(".") / 2
        text = shorter
