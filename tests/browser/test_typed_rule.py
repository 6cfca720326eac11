"""A student types an update rule, asks whether it is Adam, and mends it."""

from playwright.sync_api import expect

MEANS = "m = 0.9*m + 0.1*g\nv = 0.999*v + 0.001*g**2\n"
UNCORRECTED = MEANS + "theta -= lr * m / (np.sqrt(v) + 1e-8)"
ADAM = MEANS + "theta -= lr * m / (1 - 0.9^t) / (sqrt(v / (1 - 0.999^t)) + 1e-8)"


def test_a_typed_rule_is_compared_with_adam(server, open_page, new_run):
    page = open_page(f"{server}/Optimizers?optimizer=rule&rivals=&steps=20")
    sidebar = page.get_by_test_id("stSidebar")
    for rule, answer in [(UNCORRECTED, "bias correction is missing"), (ADAM, "same 40 steps")]:
        with new_run(page):
            box = sidebar.get_by_role("textbox", name="Your update rule")
            box.fill(rule)
            box.press("Control+Enter")
        sidebar.get_by_role("button", name="Is this").locator("visible=true").click()
        page.get_by_text("Is this Adam?").click()
        expect(sidebar).to_contain_text(answer)
