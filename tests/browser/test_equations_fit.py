"""No digit of an equation is cut off on a small laptop."""

import pytest

OVERFLOWS = """() => [...document.querySelectorAll('.katex-display')]
    .filter(block => block.checkVisibility())
    .map(block => [...block.querySelectorAll('.katex-html .base')]
        .reduce((width, part) => width + part.getBoundingClientRect().width, 0)
        - block.closest('[data-testid=stElementContainer]').getBoundingClientRect().width)"""


@pytest.mark.parametrize("optimizer", ["adamw", "nesterov"])
def test_a_steps_arithmetic_fits_its_column(optimizer, server, open_page, settle):
    address = f"{server}/Optimizers?optimizer={optimizer}&rivals="
    page = open_page(address, viewport={"width": 1280, "height": 720})
    page.get_by_role("button", name="Pause").first.click()
    step = page.get_by_role("spinbutton", name="From step")
    for number in "3", "200":
        step.fill(number)
        step.press("Enter")
        page.wait_for_timeout(500)
        settle(page)
        overflows = page.evaluate(OVERFLOWS)
        assert len(overflows) >= 2 and max(overflows) <= 0
