"""Films the app for the README: `python -m benchmarks.animation` writes docs/animation.gif."""

import io
from collections.abc import Iterator
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import visit, visitor
from benchmarks.harness import ROOT
from gd.experiments.sharing import to_query
from gd.ui.views.home.page import RACE

WIDTH, COLOURS = 900, 200
Shot = tuple[Image.Image, int]  # and its milliseconds


def shot(page: Page, milliseconds: int) -> Shot:
    image = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    size = WIDTH, image.height * WIDTH // image.width
    return image.resize(size, Image.Resampling.LANCZOS), milliseconds


def race(page: Page, address: str) -> Iterator[Shot]:
    """The clock is set by hand, since a screenshot takes longer than a frame."""
    visit(page, f"{address}/Optimizers?{urlencode(to_query(RACE) | {'view': '3d'})}")
    page.get_by_label("Speed").select_option("0.1")
    page.get_by_label("Restart").click()
    page.mouse.move(0, 0)
    for frame in [*range(24), *range(24, 90, 2)]:
        page.locator(".bar").evaluate("(bar, at) => bar.getRootNode().clock.at = at", frame)
        yield shot(page, 70)


def drag(page: Page, address: str) -> Iterator[Shot]:
    visit(page, f"{address}/Optimizers?rivals=&steps=120")
    page.wait_for_function("window.gdPreviews?.lr")
    box = page.get_by_role("slider", name="Drag the rate").bounding_box()
    assert box
    for i, stop in enumerate([*range(22, 48), 46, 45]):
        page.mouse.move(box["x"] + 10 + (box["width"] - 20) * stop / 80, box["y"] + 15)
        if i == 0:
            page.mouse.down()
        yield shot(page, 110 if stop < 44 else 450)


def main() -> None:
    frames, durations = [], []
    with visitor() as (page, address, _):
        for scene in race, drag:
            images, times = zip(*scene(page, address), strict=True)
            # With one palette a scene, a frame stores only the pixels that have changed.
            palette = images[-1].quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=2)
            frames += [
                image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images
            ]
            durations += [*times[:-1], 1200]
    file = ROOT / "docs" / "animation.gif"
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, loop=0)


if __name__ == "__main__":
    main()
