"""Faults are planted in a slot, a paint event and threads."""

import sys
import threading
from importlib.metadata import version
from pathlib import Path

import pytest
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication, QWidget

from mocap_studio.errors import MocapError
from mocap_studio.gui.shell import error_guard
from mocap_studio.gui.shell.error_guard import ErrorGuard
from mocap_studio.model.selection import Selection
from mocap_studio.operations.core.registry import operations
from mocap_studio.user.error_log import error_log

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture
def guard(user, monkeypatch):
    """Of a window with an edit that no recovery holds yet."""
    for owner, hook in ((sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook")):
        monkeypatch.setattr(owner, hook, getattr(owner, hook))
    user.window.menus.settings.set("recovery delay", 60)
    user.window.open_demo()
    user.window.files.autosave.queue.finish()
    user.window.files.autosave.write()
    user.window.files.autosave.queue.finish()
    user.window.editor.perform(operations()["transform"](y=3), Selection())
    user.settle()
    made = ErrorGuard(user.window)
    made.install()
    return made


def in_the_event_loop(*actions):
    loop = QEventLoop()
    for action in (*actions, loop.quit):
        QTimer.singleShot(0, action)
    loop.exec()


def recovered(user):
    user.settle()
    user.window.files.autosave.queue.finish()
    listing = user.window.files.autosave.recovery.listing
    return listing.read_bytes() if listing.exists() else b""


def fail(*_):
    raise KeyError("<b>planted</b>")


def test_an_error_in_a_slot_is_logged_and_shown_and_costs_no_work(user, guard):
    before, take = recovered(user), user.take
    user.press("S")
    user.window.editor.drag(operations()["transform"](y=9), Selection())
    in_the_event_loop(fail)
    assert recovered(user) != before and user.take is take and user.session.shown is take
    assert not user.window.editor.dragging and not user.window.operation.is_open
    assert guard.dialog.isVisible() and not guard.dialog.isModal() and "<b>planted</b>" in guard.dialog.cause.text()
    user.click(guard.dialog.log_button)
    shown = user.window.menus.help.log.text.toPlainText()
    assert f"Mocap Studio {version('mocap-studio')}" in shown and "Traceback" in shown and "in fail" in shown


def test_an_error_on_every_paint_is_told_once(user, guard, monkeypatch):
    class Broken(QWidget):
        paints = 0

        def paintEvent(self, event):
            self.paints += 1
            painter = QPainter(self)
            fail(painter)

    monkeypatch.setattr(error_guard, "QUIET_SECONDS", 1000)
    said, broken = [], Broken(user.window)
    user.session.message.connect(lambda text, level: said.append(text))
    broken.show()
    in_the_event_loop(broken.update)
    user.qtbot.waitUntil(guard.dialog.isVisible)
    guard.dialog.accept()
    while broken.paints < 10:
        in_the_event_loop(broken.update)
    broken.hide()
    user.settle()
    assert not guard.dialog.isVisible() and not said and error_log().read_text().count("Traceback") == 1


def test_errors_in_threads_and_expected_errors(user, guard):
    def refuse():
        raise MocapError("No.")

    before, problems = recovered(user), []
    in_the_event_loop(refuse)
    user.settle()
    assert user.window.notice.text.text() == "No." and not error_log().exists()
    user.session.queue.submit("", fail, print, problems.append)
    assert recovered(user) != before and "Error log" in problems[0] and not guard.dialog.isVisible()
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()
    user.settle()
    assert guard.dialog.isVisible() and error_log().read_text().count("Traceback") == 2


def test_every_painter_ends_when_painting_fails():
    """An error that leaves a widget's painter open can crash Qt before any guard hears of it."""
    sources = Path(error_guard.__file__).parents[1].rglob("*.py")
    lines = [(path.name, line) for path in sources for line in path.read_text(encoding="utf-8").splitlines()]
    assert not [(name, line) for name, line in lines if "QPainter(self" in line and "with " not in line]


def test_a_window_that_cannot_start_says_why(qtbot):
    seen = []
    QTimer.singleShot(0, lambda: seen.append((box := QApplication.activeModalWidget()).text()) or box.accept())
    error_guard.explain_failed_start(ValueError("planted"))
    assert "planted" in seen[0] and str(error_log()) in seen[0]
