"""The scripts that components share to draw grids of numbers on a canvas."""

from pathlib import Path

SHADING_SCRIPT = "".join(
    (Path(__file__).parent / name).read_text(encoding="utf-8")
    for name in ("packing.js", "shading.js")
)
