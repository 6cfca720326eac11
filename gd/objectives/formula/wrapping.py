"""Breaks a long line of LaTeX between its terms, as KaTeX will not inside an aligned block."""

import re

OPENS_OR_CLOSES = r"(\\left\||[{%s])|(\\right\||[}%s])"
# Between terms first. A term that is too long by itself is then cut inside its round brackets.
BETWEEN_TERMS = re.compile(OPENS_OR_CLOSES % ("(", ")") + r"|(?<=\S) (?=[-+=] )")
INSIDE_A_TERM = re.compile(OPENS_OR_CLOSES % ("", "") + r"|(?<=\S) (?=[-+] |\\cdot)")
FRACTION = re.compile(r"\\t?frac\{([^{}]*)\}\{([^{}]*)\}")
GROUP = re.compile(r"(?<!frac)(?<!\})([_^]?)\{([^{}]*)\}")


def wrapped(left: str, right: str, width: int) -> str:
    """One or more rows of an aligned block, each at most about `width` digits wide."""
    terms = []
    for term in _pieces(right, BETWEEN_TERMS):
        if _width(rf"{left} \quad {term}") > width:
            terms += _pieces(re.sub(r"\\(?:left|right)(?=[()])", "", term), INSIDE_A_TERM)
        else:
            terms.append(term)
    rows = [""]
    for term in terms:
        if rows[-1] and _width(f"{left} {rows[-1]} {term}") > width:
            rows.append("" if term[0] == "=" else r"\quad {}")
        rows[-1] += f" {term}"
    return left + r" \\ ".join(f" &{row}" for row in rows)


def _pieces(latex: str, marks: re.Pattern[str]) -> list[str]:
    cuts, depth = [0], 0
    for match in marks.finditer(latex):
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
