"""What Share offers."""

import pytest


def downloads(app):
    return {button.proto.label: button.proto for button in app.get("download_button")}


@pytest.mark.parametrize("page", ["Optimizers", "Regression"])
def test_real_code_is_offered_unless_a_setting_is_named(page, visit):
    assert not downloads(visit(page))["Real code"].disabled
    app = visit(page, optimizer="newton")
    assert [label for label, button in downloads(app).items() if button.disabled] == ["Real code"]
    assert any("Newton's method (optimizer) cannot be" in caption.value for caption in app.caption)
