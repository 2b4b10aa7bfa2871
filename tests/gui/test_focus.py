"""Keys reach the window's commands, whatever was typed in before."""

from PySide6.QtWidgets import QApplication


def test_the_viewport_takes_the_focus_that_a_field_gives_up(user):
    user.window.open_demo()
    user.settle()
    user.fill(user.window.transport.time, "30")
    user.press("Return", "Ctrl+K", "Escape")
    assert user.session.playhead == 30
    assert QApplication.focusWidget() is user.window.viewport.view
