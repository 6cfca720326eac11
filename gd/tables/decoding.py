"""From the bytes of a text file to its text. No detector is sure of a small table."""

import codecs
import json
import re
from itertools import islice

import chardetng_py  # type: ignore[import-untyped]

# Python's name for each, and the one that people know.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1253": "Greek (Windows-1253)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-u": "Cyrillic (KOI8)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "cp1258": "Vietnamese (Windows-1258)",
    "gb18030": "Simplified Chinese (GB18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "euc_jp": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
}
# The detector speaks the web's names, which mean Windows' larger versions of these.
_WEB_NAMES = {"Shift_JIS": "cp932", "EUC-KR": "cp949", "Big5": "cp950", "windows-874": "cp874"}
# A lone byte past ASCII, as in µg or £5, is no word of another script, and only misleads it.
_FOREIGN_WORDS = re.compile(rb"[\x80-\xff][^\n]?[\x80-\xff][^\n]*")


def guess_encoding(data: bytes) -> str:
    unicode = json.detect_encoding(data)  # it knows the marks and zeros of UTF-16 and UTF-32
    if unicode != "utf-8" or data.isascii():
        return unicode.removesuffix("-sig")
    starts = (found.span() for found in islice(_FOREIGN_WORDS.finditer(data), 300))
    lines = [data[data.rfind(b"\n", 0, start) + 1 : stop] for start, stop in starts]
    sample = b"\n".join(lines)
    # The domain tells the detector to prefer Western to other Latin alphabets.
    name = chardetng_py.detect(sample, allow_utf8=bool(lines), tld=b"fr")
    return codecs.lookup(_WEB_NAMES.get(name, name)).name


def decode(data: bytes, encoding: str) -> str:
    start = data[:2000].decode(encoding, "ignore")
    if len(re.findall("[\x01-\x08\x0e-\x19]", start)) > len(start) / 100:
        raise ValueError("The file is binary, not text. Save it as CSV (UTF-8) or xlsx.")
    try:
        return data.decode(encoding)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise ValueError(
            f"Line {line} is not {ENCODINGS.get(encoding, encoding)} text: the file is binary, or "
            "in another encoding. Choose one, or save the file as CSV (UTF-8)."
        ) from None


def spellings(data: bytes) -> dict[str, str]:
    """The file's first words that are not ASCII, in each encoding that can read them."""
    found = re.search(rb"[\x80-\xff]", data)
    start = data.rfind(b"\n", 0, found.start()) + 1 if found else 0
    line = data[start : start + 100_000].partition(b"\n")[0]
    shown = {}
    for encoding in ENCODINGS:
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(line)
        except UnicodeError:
            continue
        first = next((place for place, letter in enumerate(text) if not letter.isascii()), 0)
        shown[encoding] = " ".join(text[max(first - 8, 0) :][:28].strip("\ufeff").split())
    return shown
